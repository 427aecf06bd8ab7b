-- History of a file
-- Each edit to a path, as "Files changed" gives it, latest first. With no path, to any file.
with {chosen}
select session, subagent, task, step as step_id, changes.at, path, repository, branch,
  substr(prompt, 1, 200) as prompt
from changes join tasks using (session, task) where :path in ('', path) and {is_chosen}
order by changes.at desc, step {limit}
