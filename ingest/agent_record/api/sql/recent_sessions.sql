-- Sessions
-- Top-level sessions, latest first, with the totals of their tasks. Cost is an estimate in US
-- dollars at list prices.
with {chosen},
totals as (
  select session, min(at) as at, max(ended) as ended, count(*) as tasks, sum(calls) as calls,
    sum(failed_calls) as failed_calls, sum(subagents) as subagents, {totals}
  from tasks where {is_chosen} group by session
)
select totals.*, client, project, {title} as title
from totals join sessions on id = session order by totals.ended desc, session {limit}
