-- Changes worth making
-- Findings that one change would answer, added up, largest first, each with its largest example.
-- Ten minutes rank as a dollar, and no wait counts for longer.
with {chosen},
changes as (
  -- The other columns come from the row that has the max.
  select kind, iif(kind = 'hidden_failure', null, subject) as about, count(*) as times,
    count(distinct session || ' ' || task) as tasks, sum(cost) as total_cost,
    sum(min(ms, 600000)) as total_ms, sum({weight}) as weight, max({weight}), session, task, step
  -- A miss with no known reason leaves nothing to change.
  from findings where {is_chosen} and (subject is not null or kind <> 'cache_broken')
  group by kind, about
)
select kind, title, about as subject, times, tasks, round(total_cost, 4) as cost, total_ms as ms,
  advice,
  (select rule from approvals where kind = 'approval_wait'
    and (session, task, step) = (changes.session, changes.task, changes.step)) as rule,
  session, task, step as step_id
from changes join finding_kinds using (kind)
order by weight desc, times desc, kind, about {limit}
