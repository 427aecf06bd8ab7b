{named},
every_project (path) as (select distinct project from tasks),
{fitting project},
every_repository (path) as (select distinct repository from tasks),
{fitting repository},
at_any_time (session, task, at) as (
  select session, task, at from tasks
  where (:session = '' or session in (select root from named))
    and (:project = '' or project in fitting_project)
    and (:repository = '' or repository in fitting_repository)
    and {is_given branch}
    and {is_given client}
    and {is_given host}
),
chosen (session, task) as (
  select session, task from at_any_time
  where at >= :since and substr(at, 1, length(:until)) <= :until
)
