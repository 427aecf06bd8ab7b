-- Subagents by type
-- How often each type of subagent ran and failed, how long it took, and its own tokens. Cost is an
-- estimate in US dollars at list prices.
with {chosen}
select agent_type, count(*) as subagents, sum(outcome is 'failed') as failed,
  cast(avg(ms) as integer) as mean_ms, max(ms) as longest_ms, {totals}
from steps where step = 'agent' and subagent is not null and helper is null and {is_chosen}
group by agent_type order by subagents desc, agent_type
