"""A canned query's result, as the report, findings and compare pages draw it."""

import sqlite3
from collections.abc import Iterable

from msgspec import Struct

from agent_record.api import QUERIES, Given, Row, ask

# These two have pages of their own.
REPORTS = [name for name in QUERIES if not QUERIES[name].needs_session]


class ReportLink(Struct):
    name: str
    title: str
    description: str
    topic: str


class ReportRows(ReportLink):
    """`takes` names the parameters that are applied, and `parameters` is what the SQL was given."""

    takes: list[str]
    parameters: dict[str, str]
    columns: list[str]
    rows: list[Row]
    has_more: bool


def page_of(report: str) -> str:
    """The folder of static/ that draws it."""
    return report if report in ("compare", "file_history") else "report"


def report_links(names: Iterable[str]) -> list[ReportLink]:
    queries = (QUERIES[name] for name in names)
    return [ReportLink(it.name, it.title, it.description, it.topic) for it in queries]


def report(name: str, db: sqlite3.Connection, given: Given) -> ReportRows:
    query = QUERIES[name]
    about = name, query.title, query.description, query.topic, query.takes
    return ReportRows(*about, **ask(db, name, given)._asdict())
