"""SQL's text and its rows."""

import re
import sqlite3
from collections.abc import Callable, Mapping
from functools import cache
from itertools import starmap
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
Cell = str | int | float | None
Row = tuple[Cell, ...]

FOLDER = Path(__file__).with_name("sql")


@cache
def expand(sql: str) -> str:
    """Put each of sql/parts in the place of its `{name}`. In `{name word}`, word stands for $."""

    def part(named: re.Match[str]) -> str:
        text = (FOLDER / "parts" / f"{named[1]}.sql").read_text("utf-8").strip()
        return expand(text.replace("$", named[2]) if named[2] else text)

    return re.sub(r"\{(\w+) ?([\w.]*)\}", part, sql)


def columns_of(cursor: sqlite3.Cursor) -> list[str]:
    return [column[0] for column in cursor.description]


def fetch(
    db: sqlite3.Connection, build: Callable[..., T], sql: str, parameters: Mapping[str, object]
) -> list[T]:
    """Each row, built from its columns by name."""
    cursor = db.execute(expand(sql), parameters)
    columns = columns_of(cursor)
    if tuple(columns) == getattr(build, "__struct_fields__", None):  # the same, in half the time
        return list(starmap(build, cursor))
    return [build(**dict(zip(columns, row, strict=True))) for row in cursor]
