-- All findings
-- Each finding with its figure and its advice, largest first. Ten minutes rank as a dollar, and no
-- wait counts for longer. Set a kind, and a subject, to see the evidence for one change.
with {chosen},
largest as (
  select *, {weight} as weight from findings
  where {is_chosen} and :kind in ('', kind) and (:subject = '' or subject = :subject)
  order by weight desc, at desc, step {limit}
)
select session, subagent, task, step as step_id, largest.at, kind, title, subject, detail,
  round(largest.cost, 4) as cost, largest.ms, tokens, advice, substr(prompt, 1, 200) as prompt
from largest join finding_kinds using (kind) join tasks using (session, task)
order by weight desc, largest.at desc, step
