-- Slowest steps
-- Tool calls by duration, less any wait at a permission prompt that the transcript shows.
with {chosen},
own as (
  select * from steps where {unfiltered}
  union all
  select steps.* from chosen cross join steps using (session, task) where not {unfiltered}
)
select session, subagent, task, id as step_id, at, ms - coalesce(approval_ms, 0) as ms, name,
  outcome, substr(coalesce(detail, target), 1, 200) as detail, approval_ms
from own where step = 'tool' and ms is not null and helper is null
order by 6 desc, id {limit}
