"""Writes link's rows and their search index, changing only the rows that differ."""

import sqlite3
from collections.abc import Iterable
from functools import cache
from math import nan
from typing import get_args, get_type_hints

from msgspec.structs import astuple

from agent_record.link.rows import Row, SessionRows

Values = tuple[object, ...]

ROWS_IN_AN_INSERT = 32
SEARCHED = {"prompts": ("text",), "tasks": ("reply", "prompt"), "steps": ("detail", "error")}
ROW_TYPES: dict[str, type[Row]] = {
    table: get_args(rows)[0] for table, rows in get_type_hints(SessionRows).items()
}


class DerivedTables:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self._changed = False
        self._waiting: dict[str, list[Values]] = {table: [] for table in ROW_TYPES}
        self._begun: set[str] = set()  # the sessions that may have rows waiting
        self._indexed_to = {table: self._last_row(table) for table in SEARCHED}

    def replace(self, session: str, rows: SessionRows, from_task: int | None = None) -> None:
        """With the number of a task, the rows of the tasks before it stay as they are."""
        if session in self._begun:
            self._write_all()
        self._begun.add(session)
        is_known = self.db.execute(
            "select exists (select 1 from sessions where id = ?1)"
            " or exists (select 1 from gaps where session is ?1)",
            [session or None],
        ).fetchone()[0]
        tasks = None
        if from_task:
            sql = "select json_group_array(task) from tasks where session = ? and number >= ?"
            (tasks,) = self.db.execute(sql, [session, from_task]).fetchone()
        for table in ROW_TYPES:
            new: Iterable[Values] = map(astuple, getattr(rows, table))
            self._insert(table, self._keep_equal(table, session, tasks, new) if is_known else new)

    def _keep_equal(
        self, table: str, session: str, tasks: str | None, rows: Iterable[Values]
    ) -> list[Values]:
        """Delete the session's stored rows that are not among these, and return the rest."""
        columns = ROW_TYPES[table].__struct_fields__
        where = "root is :session" if table == "sessions" else "session is :session"
        if tasks and "task" in columns:
            where += " and task in (select value from json_each(:tasks))"
            if table == "sessions":
                where += " or id = :session"
        select = f"select {', '.join(columns)}, rowid from {table} where {where}"
        stored: dict[int, int] = {}  # rowids, by the hash of the row
        twins = []  # rare, so simply written again
        for row in self.db.execute(select, {"session": session or None, "tasks": tasks}):
            if stored.setdefault(hash(row[:-1]), row[-1]) != row[-1]:
                twins.append(row[-1])
        new = [row for row in rows if stored.pop(hash(row), None) is None]
        self._delete(table, [*stored.values(), *twins])
        return new

    def finish(self) -> None:
        """Call before committing. Indexing many rows at once is far faster than triggers."""
        self._write_all()
        for table in SEARCHED:
            self._index(table, "null", "rowid > ?", [[self._indexed_to[table]]])
            self._indexed_to[table] = self._last_row(table)
        if self._changed:
            self.db.execute(
                "insert into _settings values ('revision', 1)"
                " on conflict (name) do update set value = value + 1"
            )
            self._changed = False

    def _insert(self, table: str, rows: Iterable[Values]) -> None:
        """Several rows to a statement, as running one costs as much as the row it writes."""
        waiting = self._waiting[table]
        for row in rows:
            waiting.append(row)
            if len(waiting) == ROWS_IN_AN_INSERT:
                self._write(table)

    def _write(self, table: str) -> None:
        if waiting := self._waiting[table]:
            # sqlite3 takes several times longer to bind None than NaN, and both are stored as null.
            values = [nan if value is None else value for row in waiting for value in row]
            self.db.execute(_insert_statement(table, len(waiting)), values)
            waiting.clear()
            self._changed = True

    def _write_all(self) -> None:
        for table in ROW_TYPES:
            self._write(table)
        self._begun.clear()

    def _delete(self, table: str, rowids: list[int]) -> None:
        if not rowids:
            return
        self._changed = True
        if table in SEARCHED:
            indexed = [[rowid] for rowid in sorted(rowids) if rowid <= self._indexed_to[table]]
            self._index(table, "'delete'", "rowid = ?", indexed)
        self.db.executemany(f"delete from {table} where rowid = ?", [[each] for each in rowids])
        if table in SEARCHED:  # SQLite will use the highest rowids again
            self._indexed_to[table] = min(self._indexed_to[table], self._last_row(table))

    def _index(self, table: str, command: str, where: str, values: Iterable[list[int]]) -> None:
        columns = ", ".join(SEARCHED[table])
        self.db.executemany(
            f"insert into {table}_fts ({table}_fts, rowid, {columns})"
            f" select {command}, rowid, {columns} from {table} where {where}",
            values,
        )

    def _last_row(self, table: str) -> int:
        return self.db.execute(f"select max(rowid) from {table}").fetchone()[0] or 0


@cache
def _insert_statement(table: str, rows: int) -> str:
    columns = ROW_TYPES[table].__struct_fields__
    values = ", ".join([f"({', '.join('?' * len(columns))})"] * rows)
    # "or fail" spares a journal for each statement: the whole transaction is undone anyway.
    return f"insert or fail into {table} ({', '.join(columns)}) values {values}"
