"""Which of an instance's databases are records, and how one is read."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from weakref import WeakKeyDictionary

from agent_record.api import QUERIES, Query
from agent_record.errors import UserError
from agent_record.store.files import APPLICATION_ID, FORMAT_VERSION
from agent_record.sync.upgrade import current
from datasette_agent_record.versions import Database, Datasette, configured_sql

T = TypeVar("T")


@dataclass(frozen=True)
class Record:
    name: str
    route: str
    queries: dict[str, Query]


_inspected: WeakKeyDictionary[Database, Record | None] = WeakKeyDictionary()


def records(datasette: Datasette) -> list[Record]:
    return [record for name in datasette.databases if (record := record_named(datasette, name))]


def record_named(datasette: Datasette, name: str | None) -> Record | None:
    database = datasette.databases.get(name)
    if database is None or database.is_memory:
        return None
    if database not in _inspected:
        _inspected[database] = _inspect(database)
    return _inspected[database]


def upgrade_records(datasette: Datasette) -> None:
    """Serve what an older version wrote. A file that is not ours to change is served as a copy."""
    for record in records(datasette):
        old = datasette.get_database(record.name)
        with suppress(UserError):  # a newer format, which each of its pages explains
            path = current(Path(old.path), may_change=old.is_mutable)
            if path != Path(old.path):
                datasette.remove_database(record.name)
                new = type(old)(datasette, str(path), is_mutable=old.is_mutable)
                datasette.add_database(new, record.name, route=record.route)


def is_ours(datasette: Datasette, record: Record, query: str) -> bool:
    """False when the user has configured other SQL under the name of one of our queries."""
    return configured_sql(datasette, record.name, query) in (None, record.queries[query].sql)


def _inspect(database: Database) -> Record | None:
    """A record is known by its content. A table that its owner added keeps its name."""
    try:
        with closing(database.connect()) as db:
            if db.execute("pragma application_id").fetchone()[0] != APPLICATION_ID:
                return None
            taken = {name for (name,) in db.execute("select name from sqlite_master")}
    except sqlite3.DatabaseError:
        # Datasette reports a file that it cannot read, in its own words.
        return None
    queries = {name: query for name, query in QUERIES.items() if name not in taken}
    return Record(database.name, database.route, queries)


async def read(
    datasette: Datasette, record: Record, reader: Callable[[sqlite3.Connection], T]
) -> T:
    """Run `reader` on one snapshot of the record, with no limit on time or rows."""

    def in_snapshot(db: sqlite3.Connection) -> T:
        # Datasette shares this connection with its own views, which want their kind of row back.
        rows, db.row_factory = db.row_factory, None
        db.execute("begin")
        try:
            (version,) = db.execute("pragma user_version").fetchone()
            if version != FORMAT_VERSION:
                cause = f"The record has format {version}, and this plugin reads {FORMAT_VERSION}."
                fix = (
                    "Upgrade datasette-agent-record, then run `agent-record ingest` on the record."
                )
                raise UserError("other_format", cause, fix)
            return reader(db)
        finally:
            db.rollback()
            db.row_factory = rows

    result: T = await datasette.get_database(record.name).execute_fn(in_snapshot)
    return result
