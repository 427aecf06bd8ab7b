-- Compare
-- Tasks in groups, with the quartiles and median of each figure. Group by week (the default),
-- model, client, version, project, skill (each version of it) or date (before and after it). A
-- group of under 10 tasks is small. Active time leaves out waiting for you.
with {chosen},
asked (grouping) as (
  select iif(:by <> '', :by, iif(:date <> '', 'date', iif(:skill <> '', 'skill', 'week')))
),
loads (session, task, name) as (
  select distinct session, task, name || ' ' || coalesce(skill_hash, '(version unknown)')
  from steps where 'skill' in asked and step = 'skill' and :skill in ('', name)
),
grouped as (
  select case (select grouping from asked)
      when 'model' then model
      when 'client' then client
      when 'version' then client || ' ' || (select version from sessions where id = session)
      when 'project' then project
      when 'skill' then coalesce(loads.name, 'without ' || iif(:skill = '', 'a skill', :skill))
      when 'date' then iif(at < :date, 'before', 'after')
      else date({local at}, '-6 days', 'weekday 1')
    end as name,
    at, cost, ms - waiting_ms as active_ms, failed_calls, corrections
  from tasks left join loads using (session, task) where {is_chosen}
),
-- Each value that a figure takes, with how many tasks have it and how many have less.
tallies as (
  select *, sum(n) over (partition by name, figure order by value) - n as below,
    sum(n) over (partition by name, figure) - 1 as last
  from (
    select name, 'cost' as figure, round(cost, 4) as value, count(*) as n from grouped
    where cost is not null group by 1, 3
    union all select name, 'active', active_ms, count(*) from grouped group by 1, 3
    union all select name, 'failures', failed_calls, count(*) from grouped group by 1, 3
    union all select name, 'corrections', corrections, count(*) from grouped group by 1, 3
  )
),
-- A quartile that falls between two values takes a share of each.
quartiles as (
  select name, figure || quarter as figure,
    total(value * min(1, last * quarter / 4.0 - below + 1, below + n - last * quarter / 4.0)) as value
  from tallies, (select 1 as quarter union all select 2 union all select 3)
  where last * quarter / 4.0 > below - 1 and last * quarter / 4.0 < below + n
  group by 1, 2
),
sizes as (
  select name, count(*) as tasks, min(at) as first_at, max(at) as last_at,
    round(avg(failed_calls), 2) as failures_mean, round(avg(corrections), 2) as corrections_mean
  from grouped group by name
)
select coalesce(sizes.name, 'unknown') as name, tasks, tasks < 10 as is_small,
  round(max(iif(figure = 'cost1', value, null)), 4) as cost_q1,
  round(max(iif(figure = 'cost2', value, null)), 4) as cost_median,
  round(max(iif(figure = 'cost3', value, null)), 4) as cost_q3,
  cast(max(iif(figure = 'active1', value, null)) as integer) as active_q1_ms,
  cast(max(iif(figure = 'active2', value, null)) as integer) as active_median_ms,
  cast(max(iif(figure = 'active3', value, null)) as integer) as active_q3_ms,
  max(iif(figure = 'failures1', value, null)) as failures_q1,
  max(iif(figure = 'failures2', value, null)) as failures_median,
  max(iif(figure = 'failures3', value, null)) as failures_q3,
  max(iif(figure = 'corrections1', value, null)) as corrections_q1,
  max(iif(figure = 'corrections2', value, null)) as corrections_median,
  max(iif(figure = 'corrections3', value, null)) as corrections_q3,
  first_at, last_at, failures_mean, corrections_mean
from sizes left join quartiles on quartiles.name is sizes.name
group by sizes.name order by first_at, sizes.name
