"""Keeps a forgotten session out of `_sources`, whose paths and cursors would name it."""

import re

from agent_record.readers.sources.json_lines import without_state
from agent_record.store.facts import Store
from agent_record.sync.changes import hidden_path

_NAME = re.compile(r"[^/\\.]+")
UUID_LENGTH = 36  # some clients put a time before the id


def conceal_source(store: Store, source: int, thread: str = "") -> None:
    """`thread` is the one whose transcript it is, if that is known."""
    db, has = store.db, store.forgotten.has
    sql = "select path, cursor, problem from _sources where id = ?"
    path, cursor, problem = db.execute(sql, [source]).fetchone()
    parts = db.execute("select id, thread from _parts where source = ?", [source]).fetchall()
    names = [thread]
    if not any(held for _, held in parts):
        found = _NAME.findall(f"{path.decode(errors='replace')}/{problem}")
        names += found + [name[-UUID_LENGTH:] for name in found]
    if any(has("thread", name) for name in names):
        path = path if path.startswith(b"\0") else hidden_path(path)
        cursor = problem = None
        for part, held in parts:
            if not held:  # damaged lines, which name their file
                store.remove(part)
    elif any(has("copy", held) for _, held in parts):
        cursor = without_state(cursor)
    else:
        return
    db.execute(
        "update _sources set path = ?, cursor = ?, problem = ?, marks = null, awaited = null"
        " where id = ?",
        [path, cursor, problem, source],
    )
