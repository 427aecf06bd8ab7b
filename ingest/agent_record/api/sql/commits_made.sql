-- Commits
-- The commits that agents made, latest first, with the hash where git printed one. Give the start
-- of a hash to find it.
with {chosen}
select session, subagent, task, step as step_id, commits.at, hash, repository, branch,
  (select substr(detail, 1, 200) from steps where id = commits.step) as command,
  substr(prompt, 1, 200) as prompt
from commits join tasks using (session, task)
where (:q = '' or instr(hash, lower(:q)) = 1 or instr(lower(:q), hash) = 1) and {is_chosen}
order by commits.at desc, step {limit}
