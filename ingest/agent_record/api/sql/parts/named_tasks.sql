task_matches (id, root, task, distance) as (
  select id, root, iif(id = root, tasks.task, named.task),
    (tasks.task <> trim(:task)) + (lower(tasks.task) <> lower(trim(:task)))
  from (select *, count(*) over () as sessions_named from named) as named
  left join tasks on sessions_named = 1 and session = id
    and lower(substr(tasks.task, 1, length(trim(:task)))) = lower(trim(:task))
    and (trim(:task) <> '' or number = (select max(number) from tasks where session = id))
),
named_tasks (id, root, task) as (
  select id, root, task
  from (select *, rank() over (order by distance) as place from task_matches) where place = 1
)
