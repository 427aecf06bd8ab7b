typed (whole, text) as (
  select trim(value), lower(trim(value)) from {values session}
),
bare (whole, text) as (
  select whole, text from typed
  union select whole, substr(text, 9) from typed where substr(text, 1, 8) = 'session_'
),
spellings (whole, start, subagents_only) as (
  select whole, text, 0 from bare where text <> ''
  union all
  select whole, substr(text, 7), 1 from bare
  where text <> '' and substr(replace(text, '_', '-'), 1, 6) = substr('agent-', 1, length(text))
),
matches (whole, id, root, task, distance) as (
  select whole, id, root, task, case
    when id = whole then 0
    when lower(id) = start or lower(id) = lower(start || '@' || root) then 1
    else 2 end
  -- The range holds every casing of the prefix, and lets the index do the work.
  from spellings cross join sessions on id >= upper(start) and id < start || char(1114111)
  where lower(substr(id, 1, length(start))) = start and (id <> root or not subagents_only)
),
named (id, root, task) as (
  select distinct id, root, task
  from (select *, rank() over (partition by whole order by distance) as place from matches)
  where place = 1
)
