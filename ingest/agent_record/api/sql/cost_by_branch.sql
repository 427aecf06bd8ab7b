-- Cost by branch
-- Tasks and their cost for each branch of each repository, costliest first. Cost is an estimate in
-- US dollars at list prices.
with {chosen}
select branch, repository, count(*) as tasks, count(distinct session) as sessions,
  round(sum(cost), 4) as cost, max(cost_is_floor) as cost_is_floor,
  sum(ms - waiting_ms) as active_ms, min(at) as earliest, max(ended) as latest
from tasks where {is_chosen}
group by repository, branch order by sum(cost) desc, repository, branch {limit}
