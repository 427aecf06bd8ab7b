"""The overview's search. Every match is counted, and only those that are listed are quoted."""

import json
import sqlite3
import time
from collections.abc import Container, Iterable
from contextlib import closing

from msgspec import Struct

from agent_record.api import Filter
from agent_record.api.grep import grep
from agent_record.api.rows import expand, fetch

CONTENT_SECONDS = 3

TaskKey = tuple[str, str]


class Hit(Struct):
    at: str
    session: str
    task: str | None
    step_id: str | None
    found_in: str
    excerpt: str


class ContentHits(Struct):
    hits: list[Hit]
    has_more: bool = False
    ran_out_of_time: bool = False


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


def content_hits(
    db: sqlite3.Connection, text: str, chosen: Filter, tasks: Container[TaskKey], rows: int
) -> ContentHits:
    """Content has no index, so it is read from the newest on until the list or the time is full."""
    hits: list[Hit] = []
    deadline = time.monotonic() + CONTENT_SECONDS
    with closing(grep(db, text, chosen)) as matches:
        for it in matches if text else ():
            if it and (it.session, it.task) in tasks:
                if len(hits) == rows:
                    return ContentHits(hits, has_more=True)
                hits.append(Hit(it.at, it.session, it.task, it.step, it.part, it.excerpt))
            if time.monotonic() > deadline:
                return ContentHits(hits, ran_out_of_time=True)
    return ContentHits(hits)
