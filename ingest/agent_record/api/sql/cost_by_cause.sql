-- Where the money went
-- Cost by what it paid for. Every response pays for its whole context, so text costs for as long
-- as it stays there.
with {chosen},
totals as (
  select cause, sum(cost) as cost, sum(iif(subagent is null, 0, cost)) as below
  from costs where {is_chosen} group by cause
)
select cause, title, round(cost, 4) as cost, round(100 * cost / sum(cost) over (), 1) as percent,
  round(below, 4) as subagent_cost, meaning
from totals join cost_causes using (cause) order by totals.cost desc, cause
