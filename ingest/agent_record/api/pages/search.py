"""The overview's search. Every match is counted, and only those that are listed are quoted."""

import json
import sqlite3
from collections.abc import Iterable

from msgspec import Struct

from agent_record.api.rows import expand, fetch

TaskKey = tuple[str, str]


class Hit(Struct):
    at: str
    session: str
    task: str | None
    step_id: str | None
    found_in: str
    excerpt: str


_COUNTS = "with {found} select session, task, count(*) from found group by session, task"
_HITS = """
with {found},
latest as (
  select * from found where session || ' ' || task in (select value from json_each(:tasks))
  order by at desc limit :rows
),
{excerpts}"""


def count_matches(db: sqlite3.Connection, text: str) -> dict[TaskKey, int]:
    return {(session, task): n for session, task, n in db.execute(expand(_COUNTS), {"q": text})}


def latest_hits(
    db: sqlite3.Connection, text: str, tasks: Iterable[TaskKey], rows: int
) -> list[Hit]:
    keys = json.dumps([" ".join(task) for task in tasks])
    return fetch(db, Hit, _HITS, {"q": text, "tasks": keys, "rows": rows})
