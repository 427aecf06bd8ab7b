{named},
chosen (session, task) as (
  select session, task from tasks
  where (:session = '' or session in (select root from named))
    and (:project = '' or instr(project, :project))
    and at >= :since and substr(at, 1, length(:until)) <= :until
)
