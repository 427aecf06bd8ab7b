{named},
known_projects (path) as (select distinct project from tasks),
{projects},
at_any_time (session, task, at) as (
  select session, task, at from tasks
  where (:session = '' or session in (select root from named))
    and (:project = '' or project in projects)
    and {is_given client}
    and {is_given host}
),
chosen (session, task) as (
  select session, task from at_any_time
  where at >= :since and substr(at, 1, length(:until)) <= :until
)
