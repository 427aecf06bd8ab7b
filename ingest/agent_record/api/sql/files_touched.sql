-- Files touched
-- The files that file tools named, most often named first.
with {chosen}
select target as file, count(*) as calls, max(at) as latest
from steps where target is not null and name <> 'Skill' and {is_chosen}
group by target order by calls desc, file {limit}
