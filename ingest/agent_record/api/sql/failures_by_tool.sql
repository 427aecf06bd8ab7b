-- Failures by tool
-- How often each tool's calls failed, were refused or never ended.
with {chosen},
counts (name, calls, failed, refused, unfinished, ms) as (
  select name, calls, failed_calls, refused_calls, unfinished_calls, ms
  from tool_totals where :since || :until = ''
    and ({unfiltered} or session in (select session from chosen))
  union all
  select name, 1, outcome is 'failed', outcome is 'refused', ended is null, ms
  from chosen cross join steps using (session, task) where :since || :until <> '' and step = 'tool'
)
select name, sum(calls) as calls, sum(failed) as failed_calls, sum(refused) as refused_calls,
  sum(unfinished) as unfinished_calls,
  round(100.0 * sum(failed) / sum(calls), 1) as percent_failed, coalesce(sum(ms), 0) as ms
from counts group by name order by failed_calls desc, calls desc, name
