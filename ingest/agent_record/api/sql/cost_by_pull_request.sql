-- Cost by pull request
-- The tasks that opened or named a pull request, or ended on its branch, and their cost, costliest
-- first. A task that served several is shared equally among them. Each row leads to the task that
-- opened it.
with {chosen},
{pull_request_tasks},
served as (
  select *, count(*) over (partition by session, task) as ways from pull_request_tasks
)
select url, count(*) as tasks, sum(ways > 1) as shared_tasks, round(sum(cost / ways), 4) as cost,
  sum(cost_is_floor) > 0 as cost_is_floor, sum((ms - waiting_ms) / ways) as active_ms,
  -- The other columns come from the row that has the min.
  session, task, step as step_id, substr(min((step is null) || served.at), 2) as at,
  substr(prompt, 1, 200) as prompt
from served join tasks using (session, task) where {is_chosen}
group by url order by sum(cost / ways) desc, url {limit}
