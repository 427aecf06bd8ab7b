-- Trace of a task
-- A row for each start and end of a step, in time order. A session traces its latest task or the
-- one named. A subagent traces itself and all below it.
with recursive {named},
{named_tasks},
traced (id, root, task, problem) as (
  select id, root, task, case
    when count(*) over () > 1 then 'ambiguous_prefix'
    when id <> root and trim(:task) <> '' then 'task_with_subagent' end
  from named_tasks
),
family (id, parent) as (
  select distinct sessions.id, parent from traced cross join sessions using (root, task)
),
agents (id, parent, depth) as (
  select id, parent, 0 from traced cross join sessions using (id) where problem is null
  union all
  select family.id, family.parent, depth + 1 from agents join family on family.parent = agents.id
),
own as (
  select steps.*, session as agent, null as parent, 0 as depth
  from traced cross join steps on session = traced.id and steps.task = traced.task
  where problem is null and subagent is null
  union all
  select steps.*, subagent, parent, depth from agents cross join steps on subagent = agents.id
  where helper is null or depth = 0
),
-- On a tie, agents start first, outermost first, and end last, innermost first.
events as (
  select own.*, phase,
    case phase when 'started' then at else ended end as moment,
    case when step <> 'agent' then 0 when phase = 'started' then -1 else 1 end as edge,
    case when step = 'agent' and phase = 'ended' then -depth else depth end as level,
    case phase when 'started' then start_order else end_order end as written
  from own cross join (select 'started' as phase union all select 'ended')
  where phase = 'started' or ended is not null
)
select * from (
  select moment as at, agent as session, parent, task,
    row_number() over (partition by agent order by moment, edge, written, phase desc) as seq,
    step, phase,
    iif(phase = 'ended', ms, null) as ms,
    iif(phase = 'ended', outcome, null) as outcome,
    iif(phase = 'ended', code, null) as code,
    iif(phase = 'ended', error, null) as error,
    iif(step in ('tool', 'skill'), name, null) as name,
    iif(step = 'tool' or step = 'skill' and phase = 'started', call, null) as call,
    iif(step = 'agent' and phase = 'started', agent_type, null) as agentType,
    iif(step = 'agent' and phase = 'started', model, null) as model,
    iif(step = 'tool' and phase = 'started', target, null) as target,
    iif(phase = 'started', git, null) as git,
    iif(phase = 'started', how, null) as how,
    iif(phase = 'started', repo, null) as repo,
    iif(phase = 'ended', verdict, null) as verdict,
    iif(step = 'gate' and phase = 'started', gate, null) as gate,
    iif(phase = 'ended', input_tokens, null) as inputTokens,
    iif(phase = 'ended', cache_read_tokens, null) as cacheReadTokens,
    iif(phase = 'ended', cache_write_tokens, null) as cacheWriteTokens,
    iif(phase = 'ended', output_tokens, null) as outputTokens
  from events order by moment, edge, level, agent, written, phase desc
  limit -1 offset cast(:offset as integer)
)
union all
select null, id, null, iif(id = root, task, null), null, null, null, null, 'refused', problem,
  null, null, null, null, null, null, null, null, null, null, null, null, null, null, null
from traced where problem is not null
