-- Gaps by client and version
-- What each version of each client left out of its transcripts, newest version first, so that you
-- can see when an upgrade changed what is recorded. A version with no gap has one row with no kind.
with versions as (
  select client, version, count(*) as agents, min(at) as first_seen
  from sessions group by client, version
),
counts as (
  select client, version, kind, sum(count) as count, count(distinct id) as agents_affected
  from gaps left join sessions on id = coalesce(subagent, session) group by client, version, kind
),
answer as (
  select versions.*, kind, count, agents_affected from versions
  left join counts on counts.client is versions.client and counts.version is versions.version
  union all
  select null, null, null, null, kind, count, null from counts
  where client is null and version is null
    and not exists (select 1 from versions where client is null and version is null)
)
select client, version, first_seen, kind, count, agents_affected, agents, missing
from answer left join gap_kinds using (kind)
order by client is null, client, first_seen desc, version, kind
