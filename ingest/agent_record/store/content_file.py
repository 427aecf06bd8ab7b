"""Opens the record's second file, which holds content. Losing it costs nothing else."""

import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

from agent_record.store import files

APPLICATION_ID = int.from_bytes(b"agrc")
FORMAT_VERSION = 1

_SCHEMA = f"""
begin;
create table _settings (name text primary key not null, value) without rowid;
create table chunks (
  id integer primary key,
  thread text not null,
  first integer not null,
  last integer not null,
  directory blob not null,
  data blob not null
);
create index chunks_by_thread on chunks (thread, last, first);
create index chunks_by_time on chunks (last, thread, first);
pragma application_id = {APPLICATION_ID};
pragma user_version = {FORMAT_VERSION};
commit;
"""

UNUSABLE = (sqlite3.Error, OSError)


def content_path(record: Path) -> Path:
    """It does not end in .db, so Datasette never opens it by accident."""
    return Path(f"{record.resolve()}-content")


def is_kept(record: sqlite3.Connection) -> bool:
    return bool(files.setting(record, "keeps_content") != 0)


def is_present(record: sqlite3.Connection) -> bool:
    return is_kept(record) and content_path(files.path_of(record)).exists()


def open_to_read(record: Path) -> sqlite3.Connection | None:
    """None when there is no content. Raises one of `UNUSABLE`."""
    path = content_path(record)
    if not path.exists():
        return None
    with ExitStack() as undo:
        db = undo.enter_context(closing(files.open_unchanged(path)))
        if not _has_schema(db):
            return None
        undo.pop_all()
    return db


def open_to_write(record: Path) -> sqlite3.Connection:
    """Only for the record's one writer. Raises one of `UNUSABLE`."""
    path = content_path(record)
    files.create_private(path)
    with ExitStack() as undo:
        db = sqlite3.connect(path, files.BUSY_SECONDS, isolation_level=None)
        undo.callback(db.close)
        if not _has_schema(db):
            path.chmod(0o600)
            db.execute(f"pragma page_size = {files.PAGE_BYTES}")
            db.execute("pragma auto_vacuum = full")
            db.executescript(_SCHEMA)
        if files.is_cut_short(db, path):
            raise sqlite3.DatabaseError("it is cut short")
        db.execute("pragma journal_mode = wal")
        db.execute("pragma synchronous = normal")
        db.execute("pragma journal_size_limit = 0")
        # With auto_vacuum, this leaves nothing of what is removed, and the file needs no rewriting.
        db.execute("pragma secure_delete = on")
        db.execute("begin immediate")
        undo.pop_all()
    return db


def is_behind(content: sqlite3.Connection | None, record: sqlite3.Connection) -> bool:
    """Whether it was lost or replaced by an older copy. Each commit is counted in both files."""
    held = content and files.setting(content, "commits")
    return bool((held or 0) < (files.setting(record, "content_commits") or 0))


def _has_schema(db: sqlite3.Connection) -> bool:
    application, version, tables = db.execute(
        "select application_id, user_version, (select count(*) from sqlite_master)"
        " from pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and application != APPLICATION_ID:
        raise sqlite3.DatabaseError("it is another program's database")
    if version > FORMAT_VERSION:
        raise sqlite3.DatabaseError("a newer version of datasette-agent-record wrote it")
    return bool(tables)
