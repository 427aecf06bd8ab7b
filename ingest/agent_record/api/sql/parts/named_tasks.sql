task_matches (id, root, task, distance) as (
  select id, root, iif(id = root, tasks.task, named.task),
    (tasks.task <> trim(:task)) + (lower(tasks.task) <> lower(trim(:task)))
  from (select *, count(*) over () as sessions_named from named) as named
  left join tasks on sessions_named = 1 and tasks.rowid in (
    select rowid from tasks where trim(:task) = '' and session = id
      and number = (select max(number) from tasks where session = id)
    union all
    -- As for a session, the range holds every casing of the prefix.
    select rowid from tasks as each where trim(:task) <> '' and session = id
      and each.task >= upper(trim(:task)) and each.task < lower(trim(:task)) || char(1114111)
      and lower(substr(each.task, 1, length(trim(:task)))) = lower(trim(:task))
  )
),
named_tasks (id, root, task) as (
  select id, root, task
  from (select *, rank() over (order by distance) as place from task_matches) where place = 1
)
