"""The canned queries' whole results, for a static site. static/site/reports.js chooses among them.

Where a row is a task's, the page narrows the rows. Any other query is run here again for each
session, project, repository and client, on views that hide the rest of the record.
"""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from operator import methodcaller

from msgspec import Struct

from agent_record.api import QUERIES, Row
from agent_record.api.catalogue import GROUPINGS
from agent_record.api.pages.packs import Packs
from agent_record.api.pages.reports import REPORTS, ReportLink
from agent_record.api.rows import columns_of
from agent_record.text.spreadsheet import neutralise

ROWS_IN_A_FILE = 5000
BY_TASK = (
    "costliest_tasks",
    "slowest_steps",
    "git_activity",
    "top_findings",
    "file_history",
    "commits_made",
    "gaps",
)
_GROUPINGS = [each for each in GROUPINGS if each != "date"]
_GAPS = ReportLink("gaps", "Gaps", "What the transcripts lack, and what the pages show instead.")
_GAPS_SQL = """
select session, subagent, task, kind, count, missing, shown_instead, detail
from gaps join gap_kinds using (kind) order by changes_figures desc, kind, session, task"""
_OWNED = """
select tables.name, columns.name from sqlite_master tables, pragma_table_info(tables.name) columns
where tables.type = 'table' and columns.name = iif(tables.name = 'sessions', 'root', 'session')"""


class Rows(Struct):
    """`in_csv` spells the cells that a spreadsheet would run as formulas."""

    rows: list[Row]
    in_csv: dict[str, str]


class PublishedReport(ReportLink):
    takes: list[str]
    columns: list[str]
    is_by_task: bool
    files: dict[str, list[str]]  # of the unfiltered rows, for each value of `by`


class Reports(Struct):
    listed: dict[str, PublishedReport]
    scopes: str  # a file that gives the file for each set of sessions, by their sorted ids


def pack_reports(db: sqlite3.Connection, packs: Packs) -> Reports:
    queries = [QUERIES[name] for name in REPORTS if name != "search"]
    listed = {}
    for query in queries:
        files = {}
        for by in ("", *_GROUPINGS) if "by" in query.takes else ("",):
            cursor = _run(db, query.name, by)
            files[by] = _pack_rows(cursor, packs)
        about = query.name, query.title, query.description, query.takes, columns_of(cursor)
        listed[query.name] = PublishedReport(*about, query.name in BY_TASK, files)
    cursor = db.execute(_GAPS_SQL)
    about = (
        _GAPS.name,
        _GAPS.title,
        _GAPS.description,
        QUERIES[BY_TASK[0]].takes,
        columns_of(cursor),
    )
    listed[_GAPS.name] = PublishedReport(*about, True, {"": _pack_rows(cursor, packs)})

    added_up = [report for report in listed.values() if not report.is_by_task]
    with _narrowing(db):
        scopes = packs.add_many(
            (" ".join(scope), _results(db, scope, added_up, is_grouped))
            for scope, is_grouped in _scopes(db)
        )
    return Reports(listed, packs.add(scopes))


def in_csv(rows: Iterable[Row]) -> dict[str, str]:
    texts = (cell for cell in set(chain.from_iterable(rows)) if isinstance(cell, str))
    return dict(sorted((text, safe) for text in texts if (safe := neutralise(text)) != text))


def _run(db: sqlite3.Connection, name: str, by: str) -> sqlite3.Cursor:
    query = QUERIES[name]
    return db.execute(query.sql, query.parameters | {"limit": "-1", "by": by})


def _pack_rows(cursor: sqlite3.Cursor, packs: Packs) -> list[str]:
    pieces = iter(lambda: cursor.fetchmany(ROWS_IN_A_FILE), [])
    return [packs.add(Rows(rows, in_csv(rows))) for rows in pieces]


def _scopes(db: sqlite3.Connection) -> list[tuple[tuple[str, ...], bool]]:
    """The sessions that each filter can name, and whether they are worth comparing in groups.

    Several projects may end in the same folders.
    """
    groups: defaultdict[object, set[str]] = defaultdict(set)
    sql = "select distinct session, project, repository, client from main.tasks"
    for session, project, repository, client in db.execute(sql):
        folders = tuple(re.split(r"[/\\]", project or ""))
        endings = [folders[start:] for start in range(len(folders))]
        for name in (session, (repository, None), (None, client), *endings):
            groups[name].add(session)
    # JavaScript orders strings by their UTF-16 units.
    order = methodcaller("encode", "utf-16-be")
    scopes: dict[tuple[str, ...], bool] = {}
    for name, group in groups.items():
        scope = tuple(sorted(group, key=order))
        scopes[scope] = scopes.get(scope) or type(name) is not str
    return sorted(scopes.items())


@contextmanager
def _narrowing(db: sqlite3.Connection) -> Iterator[None]:
    """A query's own filter would look at every task, once for each session."""
    owned = db.execute(_OWNED).fetchall()
    db.execute("create temp table scope (id text primary key)")
    for table, column in owned:
        db.execute(
            f"create temp view {table} as select * from main.{table} where {column} in scope"
        )
    yield
    for table, _ in owned:
        db.execute(f"drop view temp.{table}")


def _results(
    db: sqlite3.Connection, scope: tuple[str, ...], reports: list[PublishedReport], is_grouped: bool
) -> dict[str, Rows]:
    db.execute("delete from scope")
    db.executemany("insert into scope values (?)", zip(scope))
    results = {}
    for report in reports:
        for by in report.files if is_grouped else [""]:
            if rows := _run(db, report.name, by).fetchall():
                results[f"{report.name} {by}"] = Rows(rows, in_csv(rows))
    return results
