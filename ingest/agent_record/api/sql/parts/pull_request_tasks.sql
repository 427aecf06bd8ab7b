-- A pull request's tasks are those that opened or named it, and those that ended on its branch.
pull_request_branches (url, repository, branch) as (
  select url, repository, branch from pull_requests join tasks using (session, task)
  where step is not null and branch not in ('main', 'master', 'develop', 'trunk', 'HEAD')
    -- One that was opened in another repository has another branch. A fork keeps the last name.
    and instr(lower(url), lower(substr(
      repository, length(rtrim(repository, replace(repository, '/', '')))
    )) || '/')
),
pull_request_tasks (url, session, task, at, step, is_linked) as (
  select url, session, task, at, step, max(is_linked) from (
    select url, session, task, at, step, 1 as is_linked from pull_requests
    union all
    select url, session, task, at, null, 0 from pull_request_branches join tasks using (repository, branch)
  ) group by url, session, task
)
