-- Skills
-- How often each skill was loaded, and how: by the model, by the user, by a read or as a preload.
with {chosen}
select name, count(*) as loads, sum(how = 'model') as by_model, sum(how = 'user') as by_user,
  sum(how = 'read') as by_read, sum(how = 'preload') as preloaded,
  count(distinct session) as sessions, max(at) as latest
from steps where step = 'skill' and {is_chosen}
group by name order by loads desc, name
