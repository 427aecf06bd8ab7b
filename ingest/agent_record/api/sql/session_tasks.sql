-- Tasks of a session
-- The tasks of the top-level session that a prefix names or runs under, latest last.
with {named},
answer (number, task, at, prompt) as (
  select number, task, at, substr(
    replace(replace(replace(replace(replace(replace(substr(prompt, 1, 400),
      char(13, 10), ' '), char(10), ' '), char(13), ' '), char(9), ' '),
      char(8232), ' '), char(8233), ' '), 1, 200)
  from tasks where session = (select min(root) from named) and (select count(*) from named) = 1
  union all
  select 0, null, null, 'The prefix is ambiguous. It matches ' || id
  from named where (select count(*) from named) > 1
)
select task, at, prompt from answer order by number, prompt
limit -1 offset cast(:offset as integer)
