-- Usage by day and model
-- Tokens and cost for each day and model, latest first. Days are UTC's unless a zone is given. Cost
-- is an estimate in US dollars at list prices; an unknown model has none.
with {chosen},
-- Totals are kept by UTC's days. In another zone, they serve only a session that is within one day.
spans (session, local_day, has_totals) as (
  select id, date({local at}), :branch = '' and (:offsets = '' or (
    date({local at}) = date({local ended})
    and at >= :since and substr(ended, 1, length(:until)) <= :until
  ))
  from sessions
  where id = root and ({unfiltered} or id in (select session from at_any_time))
),
used as (
  select iif(:offsets = '', day, local_day) as day, model, responses, input_tokens,
    cache_read_tokens, cache_write_tokens, output_tokens, output_is_floor, cost, cost_is_floor
  from spans cross join daily_usage using (session)
  where has_totals and day >= substr(:since, 1, 10) and substr(day, 1, length(:until)) <= :until
  union all
  select date({local at}), model, 1, input_tokens, cache_read_tokens, cache_write_tokens,
    output_tokens, output_is_floor, cost, cost_is_floor
  from spans cross join responses using (session)
  where has_totals is not 1
    and ({unfiltered} or (session, task) in (select session, task from at_any_time))
    and at >= :since and substr(at, 1, length(:until)) <= :until
)
select day, model, sum(responses) as responses, {totals}
from used group by day, model order by day desc, cost desc, model
