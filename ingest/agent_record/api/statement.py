"""Runs one statement that a user or an agent wrote. It can only read."""

import math
import sqlite3
from collections import Counter
from threading import Timer

from agent_record.api.rows import Cell, Row, columns_of
from agent_record.errors import UserError
from agent_record.text.capping import cap

LONGEST_VALUE = 4_000_000  # also bounds what one function call can cost, which no timer can stop
LONGEST_CELL = 64 * 1024
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE)
_DESCRIBING = (
    *("table_info", "table_xinfo", "table_list", "index_list", "index_info", "foreign_key_list"),
    "data_version",  # which full-text search asks for
)
_UNSAFE_FUNCTIONS = ("load_extension", "fts3_tokenizer")
_TABLES = "select name, sql from sqlite_master"


def run_statement(
    db: sqlite3.Connection, sql: str, most: int, seconds: float
) -> tuple[list[str], list[Row], bool]:
    """Its columns, at most `most` rows, and whether there are more. `db` stays restricted."""
    db.execute("pragma query_only = on")
    db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_VALUE)
    db.setlimit(sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 1000)
    db.set_authorizer(_authorize)
    db.text_factory = lambda data: cap(data.decode(errors="replace"), LONGEST_CELL)
    timer = Timer(seconds, db.interrupt)
    timer.start()
    try:
        cursor = db.execute(sql)
        if not cursor.description:
            raise UserError("bad_sql", "There is no statement that gives rows.", "Give a SELECT.")
        rows = [tuple(map(_cell, row)) for _, row in zip(range(most + 1), cursor, strict=False)]
    except sqlite3.Error as error:
        raise _user_error(error, seconds) from None
    finally:
        timer.cancel()
    return _distinct(columns_of(cursor)), rows[:most], len(rows) > most


def _authorize(action: int, first: str | None, second: str | None, *_where: str | None) -> int:
    is_allowed = (
        action in _READING
        or (action == sqlite3.SQLITE_FUNCTION and second not in _UNSAFE_FUNCTIONS)
        or (action == sqlite3.SQLITE_PRAGMA and (first or "").lower() in _DESCRIBING)
        # SQLite asks this when it opens a virtual table. query_only stops a real update.
        or (action == sqlite3.SQLITE_UPDATE and first == "sqlite_master")
    )
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY


def _user_error(error: sqlite3.Error, seconds: float) -> UserError:
    code = getattr(error, "sqlite_errorname", "")
    if code == "SQLITE_INTERRUPT":
        fix = "Narrow it to a session or a time, or raise --seconds."
        return UserError("sql_timeout", f"The statement took more than {seconds:g} s.", fix)
    if code in ("SQLITE_AUTH", "SQLITE_READONLY"):
        cause = "Only a statement that reads the record is allowed."
        return UserError("not_read_only", cause, "Give one SELECT.")
    fix = f'Give one SELECT. For the tables, run `agent-record sql "{_TABLES}"`.'
    return UserError("bad_sql", f"SQLite says: {str(error).rstrip('.')}.", fix)


def _cell(value: Cell | bytes) -> Cell:
    if isinstance(value, bytes):
        return f"[{len(value):,} bytes]"
    return str(value) if isinstance(value, float) and math.isinf(value) else value


def _distinct(names: list[str]) -> list[str]:
    """Rows are printed by name, and a join often has two columns of one."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name}:{seen[name]}")
    return distinct
