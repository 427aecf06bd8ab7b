"""The overview's search. Every match is counted, and only those that are listed are quoted."""

import sqlite3
import time
from collections.abc import Container
from contextlib import closing
from heapq import nlargest
from operator import attrgetter

from msgspec import Struct
from msgspec.json import decode, encode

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


class Found(Struct, array_like=True, gc=False):
    """A row of parts/found.sql."""

    at: str
    source: str
    row: int
    session: str
    task: str


# Thousands of rows are fetched sooner as one cell.
_FOUND = """
with {found} select json_group_array(json_array(at, source, row, session, task)) from found"""
_HITS = """
with {found},
latest (at, source, row, session, task) as (
  select json_extract(value, '$[0]'), json_extract(value, '$[1]'), json_extract(value, '$[2]'),
    json_extract(value, '$[3]'), json_extract(value, '$[4]')
  from json_each(:latest)
),
{excerpts}"""


def matches_of(db: sqlite3.Connection, text: str) -> list[Found]:
    (rows,) = db.execute(expand(_FOUND), {"q": text}).fetchone()
    return decode(rows, type=list[Found])


def latest_hits(db: sqlite3.Connection, text: str, matches: list[Found], rows: int) -> list[Hit]:
    latest = encode(nlargest(rows, matches, key=attrgetter("at"))).decode()
    return fetch(db, Hit, _HITS, {"q": text, "latest": latest})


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
