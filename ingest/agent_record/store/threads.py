"""Puts a thread together from its parts."""

import sqlite3
from functools import reduce
from typing import NamedTuple

from agent_record.combine import combine, combine_headers, first_time
from agent_record.errors import UserError
from agent_record.facts import Thread
from agent_record.store.parts import Provenance, unpack_if_whole
from agent_record.times import LATEST


class Stored(NamedTuple):
    id: int
    provenance: int
    blob: bytes
    thread: Thread


class DamagedThread(UserError):
    def __init__(self, thread: str) -> None:
        cause = f"What the record holds of session {thread.rpartition('@')[2]} is damaged."
        fix = "Run `agent-record ingest`, which mends it if it can, and else says what to do."
        super().__init__("damaged_record", cause, fix)
        self.thread = thread


def stored_parts(db: sqlite3.Connection, thread_id: str, skip: int = 0) -> list[Stored]:
    """The whole ones, in an order of belief that does not depend on the order of arrival."""
    rows = db.execute("select id, provenance, facts from _parts where thread = ?", [thread_id])
    parts = [
        Stored(number, provenance, blob, thread)
        for number, provenance, blob in rows
        if (thread := unpack_if_whole(blob, skip))
    ]
    if len(parts) > 1:
        parts.sort(key=_belief)
    return parts


def load_thread(
    db: sqlite3.Connection, thread_id: str, *, or_less: bool = False, skip: int = 0
) -> Thread:
    """All that the record knows about one agent, copied history included.

    With `or_less`, a damaged part is passed over. `skip` is a checkpoint's.
    """
    parts = stored_parts(db, thread_id, skip)
    held = db.execute("select count(*) from _parts where thread = ?", [thread_id]).fetchone()[0]
    if len(parts) < held and not or_less:
        raise DamagedThread(thread_id)
    if not parts:
        return Thread(thread_id)
    if len(parts) == 1:
        thread = parts[0].thread
    else:
        headers = [
            part.thread for part in sorted(parts, key=lambda p: p.provenance != Provenance.LIVE)
        ]
        # Where it began is best told by the part that starts first, its title by the last to end.
        by_start = sorted(headers, key=lambda each: first_time(each) or LATEST)
        thread = reduce(combine_headers, by_start)
        thread.title = max(headers, key=lambda each: (bool(each.title), each.ended or 0)).title
        read = [each for each in headers if each.client]
        thread.lacks_start = {each.lacks_start for each in read} == {True}
        thread.is_retold = {each.is_retold for each in read} == {True}
        thread.facts = combine([part.thread for part in parts])
    transcripts = {part.provenance for part in parts if part.thread.client}
    if Provenance.LOST in transcripts or Provenance.LIVE in transcripts:
        thread.source_gone = Provenance.LOST in transcripts
    return thread


def _belief(part: Stored) -> tuple[int, int, int, str, bytes]:
    thread = part.thread
    if part.provenance == Provenance.LOST:
        return part.provenance, part.id, 0, "", b""
    return part.provenance, -len(thread.facts), -(thread.ended or 0), thread.host or "", part.blob
