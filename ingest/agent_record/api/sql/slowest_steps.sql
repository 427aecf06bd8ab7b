-- Slowest steps
-- Tool calls by duration, less any wait at a permission prompt that the transcript shows.
with {chosen}
select session, subagent, task, id as step_id, at, ms - coalesce(approval_ms, 0) as ms, name,
  outcome, substr(coalesce(detail, target), 1, 200) as detail, approval_ms
from steps where step = 'tool' and ms is not null and helper is null and {is_chosen}
order by 6 desc, id {limit}
