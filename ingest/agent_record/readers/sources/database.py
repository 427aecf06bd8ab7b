"""A client's SQLite database, which is in use. Each session in it is read as a file would be."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from agent_record.readers.base import Listed, Unreadable
from agent_record.readers.plugins import Format
from agent_record.readers.sources import file_stamp
from agent_record.readers.sources.base import Scan, ScanRequest, reader_of, recognise
from agent_record.readers.sources.rows import RowScan

BUSY_SECONDS = 1
_CATALOGUE = frozenset({"sqlite_master", "sqlite_schema"})


@contextmanager
def open_database(path: str, session: str = "") -> Iterator["Database"]:
    """Read-only, and with no lock that a writer waits for.

    With a WAL, a reader blocks nobody. With no journal of either kind, nobody is writing: the file
    is then read as immutable, since SQLite would otherwise leave a WAL of its own beside it.
    """
    before = file_stamp(path)
    is_in_use = any(os.path.exists(path + suffix) for suffix in ("-wal", "-journal"))
    uri = f"{Path(path).as_uri()}?mode=ro{'' if is_in_use else '&immutable=1'}"
    try:
        with closing(sqlite3.connect(uri, BUSY_SECONDS, uri=True)) as db:
            db.text_factory = partial(str, encoding="utf-8", errors="replace")
            db.execute("pragma trusted_schema = off")
            db.execute("begin")
            yield Database(path, db, session)
    except sqlite3.Error as error:
        raise Unreadable(_cause(error)) from None
    if not is_in_use and file_stamp(path) != before:
        raise Unreadable("it changed while it was being read, and is read again next time")


def _cause(error: sqlite3.Error) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return "another program has locked it; it is read again next time"
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return f"it is damaged: {error}"
    if name == "SQLITE_ERROR":
        return f"its tables have changed, and a newer agent-record may read them: {error}"
    return f"it cannot be read: {error}"


class Database:
    def __init__(self, path: str, db: sqlite3.Connection, session: str) -> None:
        self.path, self.db, self.session = path, db, session
        self.problem: str | None = "its tables are not those of any known client or version"

    def samples(self) -> Iterator[dict[str, Any]]:
        tables = self.db.execute("select name from sqlite_master where type = 'table'")
        yield {"tables": [name for (name,) in tables]}

    def format(self) -> Format:
        if (known := recognise(self)) is None:
            raise Unreadable(self.problem)
        return known

    def sessions(self, known: Format) -> list[Listed]:
        return list(reader_of(known).sessions(self._confined(known)))

    def read(self, request: ScanRequest) -> Scan:
        rows = reader_of(request.format).session_rows(self._confined(request.format), self.session)
        return RowScan(self.path, request).run(rows)

    def _confined(self, known: Format) -> sqlite3.Connection:
        """A client may keep its login tokens in another table, so SQLite itself refuses those."""
        allowed = reader_of(known).tables | _CATALOGUE

        def judge(action: int, table: str | None, *_: str | None) -> int:
            is_refused = action == sqlite3.SQLITE_READ and table not in allowed
            return sqlite3.SQLITE_DENY if is_refused else sqlite3.SQLITE_OK

        self.db.set_authorizer(judge)
        return self.db
