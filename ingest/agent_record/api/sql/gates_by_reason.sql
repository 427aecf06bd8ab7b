-- Gates by reason
-- What hooks allowed and denied, and why. A block that both the hook log and the transcript show
-- counts once, under the log's name and reason.
with {chosen},
judged as (
  select distinct id, session, coalesce(subagent, session) as agent, step, at, ended, gate,
    iif(outcome = 'ok', 'allow', 'deny') as decision,
    iif(step = 'gate', coalesce(code, detail), substr(error, 1, 200)) as reason
  from steps where gate is not null and {is_chosen}
),
-- A log's time may be in whole seconds, so a denial is matched to a call by the second.
during as (
  select blocked.id, blocked.at, min(logged.at || logged.id) as earliest, count(*) as denials
  from judged as blocked join judged as logged on logged.agent = blocked.agent
    and logged.step = 'gate' and logged.decision = 'deny'
    and substr(logged.at, 1, 19) between substr(blocked.at, 1, 19) and substr(blocked.ended, 1, 19)
  where blocked.step = 'tool' group by blocked.id
),
-- Calls that ran side by side share their denials, one each.
also_logged (id) as (
  select id from (
    select id, denials, row_number() over (partition by earliest order by at, id) as turn from during
  ) where turn <= denials
)
select gate, decision, reason, count(*) as times, count(distinct session) as sessions,
  max(at) as latest
from judged where id not in also_logged
group by gate, decision, reason order by decision desc, times desc, gate, reason
