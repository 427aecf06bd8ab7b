-- Git activity
-- Commands that name git, latest first. Set a subcommand, such as push, to see only those.
with {chosen}
select session, subagent, task, id as step_id, at, git, git_nested, outcome,
  substr(detail, 1, 200) as command
from steps
where (git is not null or git_nested is not null) and {is_chosen}
  and (:subcommand = '' or instr(
    ' ' || coalesce(git, '') || ' ' || coalesce(git_nested, '') || ' ', ' ' || :subcommand || ' '))
order by at desc, id {limit}
