"""Puts a thread together from its parts."""

import sqlite3
from functools import reduce
from typing import NamedTuple

from agent_record.combine import combine, combine_headers, first_time
from agent_record.errors import UserError
from agent_record.facts import Thread
from agent_record.store.parts import Provenance, unpack_if_whole
from agent_record.times import LATEST


class StoredPart(NamedTuple):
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


def stored_parts(
    db: sqlite3.Connection, thread_id: str, skip: int = 0, *, or_less: bool = True
) -> list[StoredPart]:
    """The whole ones, in an order of belief that does not depend on the order of arrival."""
    rows = db.execute("select id, provenance, facts from _parts where thread = ?", [thread_id])
    parts = []
    for number, provenance, blob in rows.fetchall():
        if thread := unpack_if_whole(blob, skip):
            parts.append(StoredPart(number, provenance, blob, thread))
        elif not or_less:
            raise DamagedThread(thread_id)
    if len(parts) > 1:
        parts.sort(key=_belief)
    return parts


def load_thread(
    db: sqlite3.Connection, thread_id: str, *, or_less: bool = False, skip: int = 0
) -> Thread:
    """All that the record knows about one agent, copied history included.

    With `or_less`, a damaged part is passed over. `skip` is a checkpoint's.
    """
    parts = stored_parts(db, thread_id, skip, or_less=or_less)
    if not parts:
        return Thread(thread_id)
    thread = parts[0].thread if len(parts) == 1 else _combined(parts)
    transcripts = {part.provenance for part in parts if part.thread.client}
    if transcripts & {Provenance.LOST, Provenance.LIVE}:
        thread.source_gone = Provenance.LOST in transcripts
    return thread


def _combined(parts: list[StoredPart]) -> Thread:
    live_first = sorted(parts, key=lambda part: part.provenance != Provenance.LIVE)
    headers = [part.thread for part in live_first]
    # Where it began is best told by the part that starts first, its title by the last to end.
    thread = reduce(combine_headers, sorted(headers, key=lambda each: first_time(each) or LATEST))
    thread.title = max(headers, key=lambda each: (bool(each.title), each.ended or 0)).title
    transcripts = [each for each in headers if each.client]
    thread.lacks_start = bool(transcripts) and all(each.lacks_start for each in transcripts)
    thread.is_retold = bool(transcripts) and all(each.is_retold for each in transcripts)
    thread.facts = combine([part.thread for part in parts])
    return thread


def _belief(part: StoredPart) -> tuple[int, int, int, str, bytes]:
    thread = part.thread
    if part.provenance == Provenance.LOST:
        return part.provenance, part.id, 0, "", b""
    return part.provenance, -len(thread.facts), -(thread.ended or 0), thread.host or "", part.blob
