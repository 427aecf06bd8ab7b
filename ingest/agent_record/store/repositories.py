"""Names each session's repository, which takes more than link sees: another session in the same
checkout may be the one that names its remote."""

import sqlite3

_CHANGED = """
with touched (checkout) as (select distinct checkout from sessions where repository is null),
usual (checkout, remote) as (
  select checkout, (
    select remote from sessions where checkout = touched.checkout and remote is not null
    group by remote order by count(*) desc, remote limit 1
  ) from touched
)
select coalesce(sessions.remote, usual.remote, usual.checkout) as name, id
from usual join sessions on sessions.checkout is usual.checkout where name is not repository"""


def name_repositories(db: sqlite3.Connection) -> None:
    """Link's rows arrive without one."""
    changed = db.execute(_CHANGED).fetchall()
    db.executemany("update sessions set repository = ?1 where id = ?2", changed)
    db.execute(
        "update tasks set repository = (select repository from sessions where id = session)"
        " where repository is null"
    )
    db.executemany(
        "update tasks set repository = ?1 where session = ?2 and repository is not ?1", changed
    )
