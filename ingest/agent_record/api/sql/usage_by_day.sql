-- Usage by day and model
-- Tokens and cost for each UTC day and model, latest first. Cost is an estimate in US dollars at
-- list prices; an unknown model has none.
with {named}
select day, model, sum(responses) as responses, {totals}
from daily_usage
where (:session = '' or session in (select root from named))
  and (:project = '' or session in (select session from tasks where instr(project, :project)))
  and day >= substr(:since, 1, 10) and substr(day, 1, length(:until)) <= :until
group by day, model order by day desc, cost desc, model
