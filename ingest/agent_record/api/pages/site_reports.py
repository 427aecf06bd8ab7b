"""The canned queries' whole results, for a static site. static/site/reports.js chooses among them.

Where a row is a task's, the page narrows the rows. Any other query is run here again for each
session, project, repository, client and recent period, on views that hide the rest of the record.
"""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain, groupby
from operator import methodcaller
from typing import NamedTuple

from msgspec import Struct

from agent_record.api import QUERIES, Row
from agent_record.api.catalogue import DEFAULT_LIMIT, GROUPINGS
from agent_record.api.pages.packs import Packers, Packs
from agent_record.api.pages.reports import REPORTS, ReportLink
from agent_record.api.rows import columns_of, expand
from agent_record.text.spreadsheet import neutralise

ROWS_IN_A_FILE = 5000
SCOPES_IN_A_JOB = 100
RECENT_DAYS = 31  # enough for a page's longest period, in any zone
BY_TASK = (
    "costliest_tasks",
    "slowest_steps",
    "git_activity",
    "top_findings",
    "file_history",
    "commits_made",
    "gaps",
)
_QUERIES = [name for name in REPORTS if name != "search"]
_GROUPINGS = [each for each in GROUPINGS if each != "date"]
_GAPS = (
    "gaps",
    "Gaps",
    "What the transcripts lack, and what the pages show instead.",
    QUERIES["gaps_by_version"].topic,
)
_GAPS_SQL = """
select session, subagent, task, kind, count, missing, shown_instead, detail
from gaps join gap_kinds using (kind) order by changes_figures desc, kind, session, task"""
_OWNED = """
select tables.name, columns.name from sqlite_master tables, pragma_table_info(tables.name) columns
where tables.type = 'table' and columns.name = iif(tables.name = 'sessions', 'root', 'session')"""
_RECENT = f"""
select at, session from tasks
where at > (select date(max(at), '-{RECENT_DAYS} days') from tasks) order by at"""

# A pull request's cost depends on all the sessions that served it, in the scope or not.
_ACROSS_SESSIONS = "cost_by_pull_request"
_SERVED = """create temp table served_by as
with {pull_request_tasks} select distinct url, session from pull_request_tasks"""
_WIDEN = """insert or ignore into scope
select session from served_by where url in (select url from served_by where session in scope)"""


class Scope(NamedTuple):
    """The tasks that some filter names."""

    key: str
    sessions: tuple[str, ...]
    is_grouped: bool = False  # whether they are worth comparing in groups
    since: str = ""
    until: str = ""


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
    scopes: str  # a file that gives the file for each scope, by its key


def start_reports(db: sqlite3.Connection, packs: Packs, helpers: Packers) -> Callable[[], Reports]:
    """Returns a function that waits for them."""
    scopes = [*_periods(db), *_sets_of_sessions(db)]
    narrowed = [
        helpers.start(_pack_scopes, scopes[start : start + SCOPES_IN_A_JOB])
        for start in range(0, len(scopes), SCOPES_IN_A_JOB)
    ]
    whole = {name: helpers.start(_pack_report, name) for name in _QUERIES}
    whole["gaps"] = helpers.start(_pack_gaps)
    return lambda: Reports(
        {name: report() for name, report in whole.items()},
        packs.add({scope: file for files in narrowed for scope, file in files().items()}),
    )


def in_csv(rows: Iterable[Row]) -> dict[str, str]:
    texts = (cell for cell in set(chain.from_iterable(rows)) if isinstance(cell, str))
    return dict(sorted((text, safe) for text in texts if (safe := neutralise(text)) != text))


def _pack_report(db: sqlite3.Connection, packs: Packs, name: str) -> PublishedReport:
    query, files = QUERIES[name], {}
    for by in _groupings(name):
        cursor = _run(db, name, by=by)
        files[by] = _pack_rows(cursor, packs)
    about = name, query.title, query.description, query.topic, query.takes, columns_of(cursor)
    return PublishedReport(*about, name in BY_TASK, files)


def _pack_gaps(db: sqlite3.Connection, packs: Packs) -> PublishedReport:
    cursor, takes = db.execute(_GAPS_SQL), QUERIES[BY_TASK[0]].takes
    about = *_GAPS, takes, columns_of(cursor)
    return PublishedReport(*about, True, {"": _pack_rows(cursor, packs)})


def _groupings(name: str) -> list[str]:
    return ["", *_GROUPINGS] if "by" in QUERIES[name].takes else [""]


def _run(db: sqlite3.Connection, name: str, **given: str) -> sqlite3.Cursor:
    query = QUERIES[name]
    return db.execute(query.sql, query.parameters | {"limit": "-1"} | given)


def _pack_rows(cursor: sqlite3.Cursor, packs: Packs) -> list[str]:
    pieces = iter(lambda: cursor.fetchmany(ROWS_IN_A_FILE), [])
    return [packs.add(Rows(rows, in_csv(rows))) for rows in pieces]


def _sets_of_sessions(db: sqlite3.Connection) -> list[Scope]:
    """Each is known by its sorted ids. Several projects may end in the same folders."""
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
    return sorted(Scope(" ".join(ids), ids, is_grouped) for ids, is_grouped in scopes.items())


def _periods(db: sqlite3.Connection) -> list[Scope]:
    """Each recent day, and from each on. One is known by its first and last times, and its size."""
    tasks = db.execute(_RECENT).fetchall()
    scopes, start = set(), 0
    for _, day in groupby(tasks, lambda task: task[0][:10]):
        end = start + len(list(day))
        for period in (tasks[start:end], tasks[start:]):
            since, until = period[0][0], period[-1][0]
            sessions = tuple(sorted({session for _, session in period}))
            scopes.add(Scope(f"{since} {until} {len(period)}", sessions, since=since, until=until))
        start = end
    return sorted(scopes)


def _pack_scopes(db: sqlite3.Connection, packs: Packs, scopes: list[Scope]) -> dict[str, str]:
    """On views, since a query's own filter would look at every task once for each session."""
    db.execute("pragma temp_store = memory")
    db.execute("create temp table scope (id text primary key)")
    db.execute(expand(_SERVED))
    for table, column in db.execute(_OWNED).fetchall():
        rows = f"select rowid as rowid, * from main.{table} where {column} in scope"
        db.execute(f"create temp view {table} as {rows}")
    return packs.add_many((scope.key, _results(db, scope)) for scope in scopes)


def _results(db: sqlite3.Connection, scope: Scope) -> dict[str, Rows]:
    db.execute("delete from scope")
    db.executemany("insert into scope values (?)", zip(scope.sessions))
    # Periods overlap, so all their rows would outweigh the rest of the site.
    limit = str(DEFAULT_LIMIT + 1 if scope.since else -1)
    run = partial(_run, db, since=scope.since, until=scope.until, limit=limit)
    results = {
        f"{name} {by}": run(name, by=by).fetchall()
        for name in _QUERIES
        if name not in (*BY_TASK, _ACROSS_SESSIONS)
        for by in (_groupings(name) if scope.is_grouped else [""])
    }
    own = json.dumps(scope.sessions) if db.execute(_WIDEN).rowcount else ""
    results[f"{_ACROSS_SESSIONS} "] = run(_ACROSS_SESSIONS, session=own).fetchall()
    return {name: Rows(rows, in_csv(rows)) for name, rows in results.items() if rows}
