-- Usage by day and model
-- Tokens and cost for each day and model, latest first. Days are UTC's unless a zone is given. Cost
-- is an estimate in US dollars at list prices; an unknown model has none.
with {chosen},
used as (
  select day, model, responses, input_tokens, cache_read_tokens, cache_write_tokens, output_tokens,
    output_is_floor, cost, cost_is_floor
  from daily_usage
  where :offsets || :branch = '' and ({unfiltered} or session in (select session from at_any_time))
    and day >= substr(:since, 1, 10) and substr(day, 1, length(:until)) <= :until
  union all
  select date({local at}), model, 1, input_tokens, cache_read_tokens, cache_write_tokens,
    output_tokens, output_is_floor, cost, cost_is_floor
  from responses
  where :offsets || :branch <> ''
    and ({unfiltered} or (session, task) in (select session, task from at_any_time))
    and at >= :since and substr(at, 1, length(:until)) <= :until
)
select day, model, sum(responses) as responses, {totals}
from used group by day, model order by day desc, cost desc, model
