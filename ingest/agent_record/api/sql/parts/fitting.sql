-- A name stands for the $ with that path; else for those whose path ends in those folders;
-- else for those whose path holds it.
$_fits (name, path, distance) as (
  select name, path, case
    when plain = rtrim(name, '/') then 0
    when substr(plain, -length(ending)) = ending then 1
    when instr(plain, name) then 2 end
  from (
    select replace(value, '\', '/') as name, '/' || trim(replace(value, '\', '/'), '/') as ending
    from {values $}
  ), (select path, rtrim(replace(path, '\', '/'), '/') as plain from every_$)
),
fitting_$ (path) as (
  select path
  from (select *, min(distance) over (partition by name) as nearest from $_fits)
  where distance = nearest
)
