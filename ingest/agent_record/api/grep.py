"""Searches content. It is decompressed and scanned, which is faster than keeping an index."""

import heapq
import re
import sqlite3
from collections.abc import Generator, Iterator
from functools import cache, partial
from typing import NamedTuple

from agent_record.api.content import SAID, Holder, holders, reading_content
from agent_record.api.filters import Filter
from agent_record.api.rows import expand
from agent_record.content import DamagedChunk, Item, Kind, entries_of, items_of
from agent_record.store.content import ContentStore
from agent_record.text.arguments import readable
from agent_record.times import to_iso

CONTEXT = 80  # characters on each side of a match

_PARTS = {Kind.ASKED_DIFF: "diff", Kind.SAY: "said"}


class Match(NamedTuple):
    at: str
    session: str
    subagent: str | None
    task: str
    step: str  # or the id of what was said
    name: str | None  # the tool
    part: str
    excerpt: str


def grep(db: sqlite3.Connection, text: str, chosen: Filter) -> Generator[Match | None, None, None]:
    """One match for each step that holds the text in any case, newest first.

    Yields None for each chunk that gives nothing, so that a caller with a time limit can stop.
    """
    tasks = _chosen_tasks(db, chosen) if chosen else None
    owners = cache(partial(_Owners, db))
    pattern = re.compile(re.escape(text), re.IGNORECASE)
    waiting: list[tuple[int, int, str, Match]] = []
    seen: set[str] = set()
    with reading_content(db) as store:
        if store is None:
            return
        chunks = store.db.execute("select id, thread, last from chunks order by last desc")
        for number, thread, last in chunks:
            # Chunks overlap in time, so a match waits until no chunk can hold a later one.
            while waiting and -waiting[0][0] > last:
                yield from _once(heapq.heappop(waiting)[-1], seen)
            if tasks is None or thread in tasks:
                for item in _items_holding(store, number, text):
                    match = owners(thread).match(item, pattern)
                    if match and (tasks is None or match.task in tasks[thread]):
                        entry = item.entry
                        heapq.heappush(waiting, (-entry.at, -entry.kind, match.step, match))
                yield None
    while waiting:
        yield from _once(heapq.heappop(waiting)[-1], seen)


def _once(match: Match, seen: set[str]) -> Iterator[Match]:
    if match.step not in seen:
        seen.add(match.step)
        yield match


def _chosen_tasks(db: sqlite3.Connection, chosen: Filter) -> dict[str, set[str]]:
    """By thread."""
    sql = "with {chosen} select thread, task from _task_content where (session, task) in chosen"
    tasks: dict[str, set[str]] = {}
    for thread, task in db.execute(expand(sql), chosen.parameters()):
        tasks.setdefault(thread, set()).add(task)
    return tasks


def _items_holding(store: ContentStore, number: int, text: str) -> list[Item]:
    """And perhaps others: this only looks for the longest run of ASCII or caseless characters."""
    plain = "".join(
        each if each.isascii() or each.lower() == each.upper() else "\0" for each in text
    )
    needle = max(plain.split("\0"), key=len).encode().lower()
    try:
        whole = store.whole(number)
        if needle not in whole.lower():
            return []
        (directory,) = store.db.execute(
            "select directory from chunks where id = ?", [number]
        ).fetchone()
        return [
            item for item in items_of(entries_of(directory), whole) if needle in item.data.lower()
        ]
    except DamagedChunk:
        return []


class _Owners:
    """Which task each item of a thread is in. What the thread only copied is in none."""

    def __init__(self, db: sqlite3.Connection, thread: str) -> None:
        self._db = db
        self._said: dict[bytes, Holder] = {}
        self._step_of: dict[bytes, bytes] = {}
        for holder in holders(db, "thread = ?", thread):
            self._said |= dict.fromkeys(holder.said_ids(), holder)
            self._step_of |= holder.step_by_result()

    def match(self, item: Item, pattern: re.Pattern[str]) -> Match | None:
        entry, text = item.entry, readable(item.value())
        if not (found := pattern.search(text)):
            return None
        step = self._step_of.get(entry.id, entry.id).hex()
        if entry.kind not in SAID:
            sql = "select session, subagent, task, id, name from steps where id = ?"
            place = self._db.execute(sql, [step]).fetchone()
        else:
            holder = self._said.get(entry.id)
            place = holder and (holder.session, holder.subagent, holder.task, step, None)
        part = _PARTS.get(entry.kind, entry.kind.name.lower())
        return place and Match._make((to_iso(entry.at), *place, part, _excerpt(text, found)))


def _excerpt(text: str, found: re.Match[str]) -> str:
    start, end = max(found.start() - CONTEXT, 0), found.end() + CONTEXT
    before, after = "…" if start else "", "…" if end < len(text) else ""
    return before + " ".join(text[start:end].split()) + after
