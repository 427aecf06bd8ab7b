-- Approval waits by rule
-- Time at permission prompts, by the rule that would have spared it, or by tool where no rule is
-- safe to suggest. In the ranking, one wait counts as at most ten minutes.
with {chosen},
waits as (
  select rule, group_concat(distinct name) as tools, count(*) as waits,
    sum(is_probable) as probable_waits, sum(min(ms, 600000)) as counted_ms, sum(ms) as total_ms,
    max(ms) as longest_ms, session, task, step
  from (select * from approvals where {is_chosen} order by name)
  group by rule, iif(rule is null, name, null)
)
select rule, tools, waits, probable_waits, counted_ms, total_ms as ms, longest_ms, session, task,
  step as step_id
from waits order by counted_ms desc, rule, tools {limit}
