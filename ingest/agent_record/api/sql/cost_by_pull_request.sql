-- Cost by pull request
-- The tasks that opened or named a pull request, or ended on its branch, and their cost, dearest
-- first. A task that served several counts in each. The row names the task that opened it, else the
-- first.
with {chosen},
{pull_request_tasks}
select url, count(*) as tasks, count(distinct session) as sessions, round(sum(cost), 4) as cost,
  sum(cost_is_floor) > 0 as cost_is_floor, sum(ms - waiting_ms) as active_ms, session, task,
  step as step_id,
  -- The other columns come from the row that has the min.
  substr(min((step is null) || served.at), 2) as at, substr(prompt, 1, 200) as prompt
from pull_request_tasks as served join tasks using (session, task) where {is_chosen}
group by url order by sum(cost) desc, url {limit}
