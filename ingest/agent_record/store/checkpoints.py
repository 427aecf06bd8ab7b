"""Keeps link's checkpoints. A trigger drops one whenever its thread is marked as unlinked."""

import sqlite3

import msgspec

from agent_record.link.checkpoint import Checkpoint
from agent_record.store.parts import Provenance, unpack_if_whole

_ALL_FACTS = 2**62


def load_checkpoint(db: sqlite3.Connection, thread: str) -> Checkpoint | None:
    row = db.execute("select state from _checkpoints where thread = ?", [thread]).fetchone()
    try:
        return msgspec.msgpack.decode(row[0], type=Checkpoint) if row else None
    except msgspec.DecodeError:
        return None


def save_checkpoint(db: sqlite3.Connection, thread: str, checkpoint: Checkpoint | None) -> None:
    db.execute("delete from _checkpoints where thread = ?", [thread])
    if checkpoint:
        state = msgspec.msgpack.encode(checkpoint)
        db.execute("insert into _checkpoints values (?, ?)", [thread, state])


def can_grow(db: sqlite3.Connection, thread: str) -> bool:
    """Whether it is one transcript that is still being read, with at most one file beside it."""
    parts = db.execute("select provenance, facts from _parts where thread = ?", [thread]).fetchall()
    if len(parts) > 2 or any(provenance != Provenance.LIVE for provenance, _ in parts):
        return False
    headers = (unpack_if_whole(blob, skip=_ALL_FACTS) for _, blob in parts)
    return sum(bool(header and header.client) for header in headers) == 1
