-- Failures by tool
-- How often each tool's calls failed, were refused or never ended. Invalid calls are those of the
-- refused that the client itself rejected.
with {chosen},
-- A session's totals spare reading its steps, unless only some of its tasks are chosen.
whole (session) as (
  select session from chosen group by session
  having count(*) = (select count(*) from tasks where session = chosen.session)
),
counts (name, calls, failed, refused, unfinished, ms, invalid) as (
  select name, calls, failed_calls, refused_calls, unfinished_calls, ms, invalid_calls
  from tool_totals where {unfiltered} or session in whole
  union all
  select name, 1, outcome is 'failed', outcome is 'refused', ended is null, ms, code is 'host'
  from chosen cross join steps using (session, task)
  where not {unfiltered} and chosen.session not in whole and step = 'tool'
)
select name, sum(calls) as calls, sum(failed) as failed_calls, sum(refused) as refused_calls,
  sum(unfinished) as unfinished_calls,
  round(100.0 * sum(failed) / sum(calls), 1) as percent_failed, coalesce(sum(ms), 0) as ms,
  sum(invalid) as invalid_calls
from counts group by name order by failed_calls desc, calls desc, name
