"""Opens a record, and refuses any other file without touching it."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from agent_record.errors import UserError

APPLICATION_ID = int.from_bytes(b"AgRc")
FORMAT_VERSION = 2
BUSY_SECONDS = 30
LOCK_SECONDS = 600
PAGE_BYTES = 8192
CACHE_KIB = 24_000
RECORD_VARIABLE = "AGENT_RECORD_DB"


def default_record() -> Path:
    from platformdirs import user_data_dir

    return Path(user_data_dir("datasette-agent-record", appauthor=False), "record.db")


def open_unchanged(path: Path) -> sqlite3.Connection:
    has_wal, has_index = (os.path.exists(f"{path.resolve()}-{side}") for side in ("wal", "shm"))
    if has_index or has_writable_folder(path):
        # Read-only would leave WAL files behind; read-write would checkpoint one that is there.
        db = _connect(path, "mode=ro" if has_wal else "mode=rw")
        if _has_room_for_index(db):
            return db
        db.close()
    # No writer has it open, and SQLite cannot make the side files that readers share.
    if not has_wal:
        return _connect(path, "immutable=1")
    db = _connect(path, f"mode=ro&vfs={'win32' if os.name == 'nt' else 'unix'}-none")
    db.execute("pragma locking_mode = exclusive")
    return db


def _connect(path: Path, options: str) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?{options}"
    return sqlite3.connect(uri, BUSY_SECONDS, isolation_level=None, uri=True)


def _has_room_for_index(db: sqlite3.Connection) -> bool:
    """Any other fault is left for the caller's own statement to meet."""
    try:
        db.execute("pragma user_version")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode != sqlite3.SQLITE_IOERR_SHMSIZE
    return True


def has_writable_folder(path: Path) -> bool:
    return os.access(path.resolve().parent, os.W_OK)


def existing_version(path: Path) -> int:
    if (version := format_version(path)) is None:
        fix = "Run `agent-record ingest` to make one, or name another file."
        raise UserError("no_record", f"There is no record at {path}.", fix)
    return version


def format_version(path: Path) -> int | None:
    """None when there is no record yet, and one may be made here."""
    if not path.exists():
        return None
    not_a_record = UserError(
        "not_a_record",
        f"{path} is not an agent record.",
        "Name a record. `agent-record ingest` makes one where there is no file yet.",
    )
    damaged = UserError(
        "damaged_record",
        f"{path} is cut short or damaged, as by a copy that did not finish. It was not changed.",
        "Put a whole copy in its place, or move it away and run `agent-record ingest`.",
    )
    if not path.is_file():
        raise not_a_record
    try:
        with closing(open_unchanged(path)) as db:
            application, version, tables = db.execute(
                "select application_id, user_version,"
                " (select count(*) from sqlite_master where tbl_name != '_sqlite_migrations')"
                " from pragma_application_id, pragma_user_version"
            ).fetchone()
            if application == APPLICATION_ID and is_cut_short(db, path.resolve()):
                raise damaged
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            raise not_a_record from None
        if error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT:
            raise damaged from None
        raise
    if not (application or tables):
        return None
    if application != APPLICATION_ID:
        raise not_a_record
    if version > FORMAT_VERSION:
        raise UserError(
            "newer_record",
            f"{path} has format {version}, and this version reads up to {FORMAT_VERSION}.",
            "Upgrade datasette-agent-record.",
        )
    return int(version)


def is_cut_short(db: sqlite3.Connection, path: Path) -> bool:
    """SQLite misses a cut within the last page, and any cut while there is a WAL."""
    with db:
        db.execute("begin")  # so that no checkpoint empties the WAL between the two looks
        page, pages = db.execute("select * from pragma_page_size, pragma_page_count").fetchone()
        wal = os.path.getsize(f"{path}-wal") if os.path.exists(f"{path}-wal") else 0
        size = path.stat().st_size
        # The WAL may hold the page that a checkpoint is writing, or wrote half of.
        return bool(size + wal < page * pages or (size % page and _quick_check(db)))


def find_damage(db: sqlite3.Connection, path: Path) -> str | None:
    """What is wrong with a database, if anything. It looks at every page."""
    try:
        found = _quick_check(db)
        return "it is cut short" if is_cut_short(db, path) else found
    except sqlite3.DatabaseError as error:
        return str(error)


def _quick_check(db: sqlite3.Connection) -> str | None:
    (found,) = db.execute("pragma quick_check(1)").fetchone()
    return None if found == "ok" else str(found).splitlines()[-1]


@contextmanager
def writing(
    path: Path, on_wait: Callable[[str], None] | None = None
) -> Iterator[sqlite3.Connection]:
    """Be the record's one writer, creating or upgrading it. What is not committed is undone."""
    format_version(path)
    path = path.resolve()
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with _locked(path, on_wait):
        version = format_version(path)
        create_private(path)
        db = sqlite3.connect(path, BUSY_SECONDS, isolation_level=None, cached_statements=512)
        with closing(db):
            if version is None:
                db.execute(f"pragma page_size = {PAGE_BYTES}")
            db.execute("pragma journal_mode = wal")
            db.execute("pragma synchronous = normal")
            db.execute(f"pragma cache_size = -{CACHE_KIB}")
            db.execute("pragma journal_size_limit = 0")
            if version != FORMAT_VERSION:
                from agent_record.store.migrations import upgrade

                upgrade(db, path, version)
            db.execute("begin immediate")
            yield db
            db.commit()


def backups(path: Path) -> list[Path]:
    """The copies taken before each upgrade, whole or not."""
    ours = re.compile(rf"{re.escape(path.name)}\.format-\d+\.(bak|partial(-\w+)?)")
    return sorted(each for each in path.parent.iterdir() if ours.fullmatch(each.name))


def create_private(path: Path) -> None:
    """SQLite gives a database's side files the database's own mode."""
    if not path.exists():  # closing any descriptor of a file drops this process's locks on it
        path.touch(0o600)


@contextmanager
def _locked(path: Path, on_wait: Callable[[str], None] | None) -> Iterator[None]:
    """A writer reads between its transactions, so it holds a lock that outlasts them.

    The lock is an open transaction on a side database, which the system drops if we die.
    """
    lock_path = Path(f"{path}-lock")
    create_private(lock_path)
    with closing(sqlite3.connect(lock_path, 0.25, isolation_level=None)) as lock:
        holder = 0
        for attempt in range(LOCK_SECONDS * 4):
            try:
                lock.execute("pragma journal_mode = memory")
                lock.execute("pragma synchronous = off")
                (holder,) = lock.execute("pragma user_version").fetchone()
                lock.execute(f"pragma user_version = {os.getpid()}")
                lock.execute("begin immediate")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                if attempt == 1 and on_wait:
                    on_wait(f"Waiting for process {holder}, which is writing to {path}.")
        else:
            cause = f"Process {holder} has held {path} for {LOCK_SECONDS} seconds."
            raise UserError("record_busy", cause, "Let it finish or stop it, then try again.")
        yield


def is_live(db: sqlite3.Connection) -> bool:
    """Whether we have written to it in place, which no snapshot has been."""
    return bool(db.execute("pragma journal_mode").fetchone()[0] == "wal")


def path_of(db: sqlite3.Connection) -> Path:
    return Path(db.execute("pragma database_list").fetchone()[2])


def setting(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("select value from _settings where name = ?", [name]).fetchone()
    return row and row[0]


def set_setting(db: sqlite3.Connection, name: str, value: str | int) -> None:
    db.execute("replace into _settings values (?, ?)", [name, value])
