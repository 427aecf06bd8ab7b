-- Files changed
-- The files that edits changed, most tasks first. A path is from the top of its repository, so it
-- is one file in every checkout. Give text to see only the paths that hold it.
with {chosen}
select path, repository, count(distinct tasks.rowid) as tasks, count(*) as edits,
  max(changes.at) as latest
from tasks cross join changes using (session, task)
where {is_chosen} and (:q = '' or instr(lower(path), lower(:q)))
group by repository, path order by tasks desc, edits desc, path {limit}
