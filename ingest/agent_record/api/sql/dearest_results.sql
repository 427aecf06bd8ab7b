-- Costliest results
-- The files and commands whose results cost most to carry, among results of 2,000 tokens or more,
-- each with its costliest call.
with {chosen},
results as (
  select name, coalesce(target, substr(detail, 1, 120)) as subject, count(*) as calls,
    sum(added_tokens) as tokens, sum(carried_cost) as cost, max(carried_cost), session, task, id
  from steps where added_tokens >= 2000 and {is_chosen} group by name, subject
)
select name, subject, calls, tokens as added_tokens, round(cost, 4) as cost, session, task,
  id as step_id
from results order by results.cost desc, tokens desc, name, subject {limit}
