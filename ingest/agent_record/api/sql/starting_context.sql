-- Starting context by project
-- What every response reads before the conversation begins: the system prompt, tools, instructions
-- and first message. Fewer tools and shorter instructions make it smaller.
with {chosen}
select project, client, count(distinct session) as sessions,
  cast(round(avg(tokens) filter (where subagent is null)) as integer) as mean_tokens,
  max(tokens) as most_tokens, round(sum(costs.cost), 4) as cost
from costs join tasks using (session, task)
where cause = 'base' and {is_chosen}
group by project, client order by sum(costs.cost) desc, project, client {limit}
