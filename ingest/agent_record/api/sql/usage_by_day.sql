-- Usage by day and model
-- Tokens and cost for each UTC day and model, latest first. Cost is an estimate in US dollars at
-- list prices; an unknown model has none.
with {chosen}
select day, model, sum(responses) as responses, {totals}
from daily_usage
where ({unfiltered} or session in (select session from at_any_time))
  and day >= substr(:since, 1, 10) and substr(day, 1, length(:until)) <= :until
group by day, model order by day desc, cost desc, model
