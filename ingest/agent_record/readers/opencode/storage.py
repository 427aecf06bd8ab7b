"""Each generation's storage as one stream: the session, then each message followed by its parts."""

import os
import sqlite3
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from heapq import merge
from operator import itemgetter

import msgspec

from agent_record.readers.base import Listed
from agent_record.readers.places import opencode_messages

TABLES = frozenset({"session", "message", "part", "session_v2", "session_message"})

_SESSION_FIELDS = {
    "title": "title", "directory": "directory", "version": "version", "agent": "agent",
    "parent_id": "parentID", "fork_session_id": "fork_of",
}  # fmt: skip
_encode = msgspec.json.Encoder().encode

Rows = Iterator[tuple[str, bytes]]


def sessions(db: sqlite3.Connection) -> Iterable[Listed]:
    """A session's own time lags behind its rows', so the rows' times are added up."""
    stamps: defaultdict[str, list[object]] = defaultdict(list)
    modified: defaultdict[str, int] = defaultdict(int)
    for sessions_table, row_tables in _generations(db):
        own = f"select id, time_updated, title, parent_id, directory from {sessions_table}"
        listed = {row[0]: row[1:] for row in db.execute(own)}
        for session, row in listed.items():
            stamps[session] += row
        for table in row_tables:
            # Unary plus keeps the index out of it: the table is then read once, in order.
            for session, latest, *totals in db.execute(
                "select session_id, cast(max(time_updated) as int), count(*), total(time_updated)"
                f" from {table} group by +session_id"
            ):
                if session in listed:
                    stamps[session] += totals
                    modified[session] = max(modified[session], latest or 0)
    return [Listed(each, repr(stamp), modified[each]) for each, stamp in stamps.items() if each]


def database_rows(db: sqlite3.Connection, session: str) -> Rows:
    """An upgrade copies each message to the new table, under its id and with less in it."""
    held = {table: row for table, _ in _generations(db) if (row := _session(db, table, session))}
    if not held:
        return
    yield _row("session", session, _encode(held.get("session_v2") or held["session"]))
    old = new = []
    parts: defaultdict[str, list[tuple[str, bytes]]] = defaultdict(list)
    select = "select cast(time_created as int), id, cast(data as blob),"
    if "session" in held:
        query = f"{select} null from message where session_id = ? order by time_created, id"
        old = db.execute(query, [session]).fetchall()
        query = f"{select} message_id from part where session_id = ?"
        for _, part, data, message in sorted(db.execute(query, [session]), key=itemgetter(1)):
            parts[message].append((part, data))
    if "session_v2" in held:
        copied = {message for _, message, _, _ in old}
        query = f"{select} type from session_message where session_id = ? order by seq"
        new = [each for each in db.execute(query, [session]) if each[1] not in copied]
    for _, message, data, kind in merge(old, new, key=itemgetter(0)):
        yield _row("message", message, data, kind)
        for part, data in parts.pop(message, ()):
            yield _row("part", part, data, message)


def file_rows(path: str, document: bytes) -> Rows:
    yield _row("session", _id(path), document)
    for message, parts in opencode_messages(path):
        yield from _file_row("message", message, None)
        for part in parts:
            yield from _file_row("part", part, _id(message))


def _file_row(kind: str, path: str, of: str | None) -> Rows:
    with suppress(FileNotFoundError), open(path, "rb", buffering=0) as file:
        yield _row(kind, _id(path), file.read().removeprefix(BOM_UTF8), of)


def _id(path: str) -> str:
    return os.path.basename(path).removesuffix(".json")


def _row(kind: str, row_id: str, data: bytes | None, of: str | None = None) -> tuple[str, bytes]:
    return row_id, _encode({"row": kind, "id": row_id, "of": of, "data": msgspec.Raw(data or b"")})


def _generations(db: sqlite3.Connection) -> list[tuple[str, tuple[str, ...]]]:
    """1.19 already has a `session_message`, which it does not use."""
    tables = {name for (name,) in db.execute("select name from sqlite_master")}
    known = [("session", ("message", "part")), ("session_v2", ("session_message",))]
    return [each for each in known if each[0] in tables]


def _session(db: sqlite3.Connection, table: str, session: str) -> dict[str, object] | None:
    columns = [name for _, name, *_ in db.execute(f"pragma table_info({table})")]
    wanted = [name for name in _SESSION_FIELDS if name in columns]
    query = f"select time_created, {', '.join(wanted)} from {table} where id = ?"
    if not (row := db.execute(query, [session]).fetchone()):
        return None
    names = map(_SESSION_FIELDS.__getitem__, wanted)
    return {"time": {"created": row[0]}, **dict(zip(names, row[1:], strict=True))}
