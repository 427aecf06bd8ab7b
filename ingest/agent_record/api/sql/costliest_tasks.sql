-- Costliest tasks
-- Tasks by cost, their subagents included. Cost is an estimate in US dollars at list prices; an
-- unknown model has none, and makes a total a floor.
with {chosen}
select session, task, at, round(cost, 4) as cost, cost_is_floor, ms, calls, subagents,
  input_tokens, cache_read_tokens, cache_write_tokens, output_tokens, output_is_floor,
  client, project, substr(prompt, 1, 200) as prompt
from tasks where {is_chosen}
order by tasks.cost desc, output_tokens desc, at desc {limit}
