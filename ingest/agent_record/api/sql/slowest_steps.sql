-- Slowest steps
-- Tool calls by duration, which includes any wait at a permission prompt.
with {chosen}
select session, subagent, task, id as step_id, at, ms, name, outcome,
  substr(coalesce(detail, target), 1, 200) as detail
from steps where step = 'tool' and ms is not null and helper is null and {is_chosen}
order by ms desc, id {limit}
