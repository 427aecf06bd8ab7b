"""The pages, and the plain JSON that each is drawn from. Nothing here knows Datasette."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass

from agent_record.api import QUERIES, Given, resolve
from agent_record.api.pages.contents import (
    Headings,
    TaskContents,
    WordMatches,
    contents,
    find,
    headings,
)
from agent_record.api.pages.details import Detail, step_details
from agent_record.api.pages.overview import content_matches, overview_page
from agent_record.api.pages.session import SessionPage, session_page
from agent_record.api.pages.trace import Trace, trace_page
from agent_record.api.prefixes import PrefixError, resolve_trace, root_of
from agent_record.api.running import first

__all__ = ["DATA", "PAGES", "Build", "Data", "Page"]

Build = Callable[[sqlite3.Connection, Given], object]


@dataclass(frozen=True)
class Page:
    """What a viewer must be allowed to see: every table read, and the query stood for."""

    tables: tuple[str, ...]
    query: str | None


@dataclass(frozen=True)
class Data(Page):
    build: Build
    is_content: bool = False


def _state(db: sqlite3.Connection, _given: Given) -> dict[str, int]:
    """Open pages poll this, and fetch their data again when the revision has risen."""
    names = "'revision', 'sample', 'percent_read'"
    return dict(db.execute(f"select name, value from _settings where name in ({names})"))


def _session(db: sqlite3.Connection, given: Given) -> SessionPage:
    return session_page(db, root_of(db, resolve(db, "session_tasks", given)["session"]))


def _trace(db: sqlite3.Connection, given: Given) -> Trace:
    return trace_page(db, *_traced(db, given))


def _details(db: sqlite3.Connection, given: Given) -> dict[str, Detail]:
    session, task, _ = _traced(db, given)
    return step_details(db, session, task, first(given, "only") or None)


def _said(db: sqlite3.Connection, given: Given) -> Headings:
    return headings(db, *_traced(db, given)[:2])


def _content(db: sqlite3.Connection, given: Given) -> TaskContents:
    session, task, _ = _traced(db, given)
    return contents(db, session, task, first(given, "kind"), first(given, "only") or None)


def _find(db: sqlite3.Connection, given: Given) -> WordMatches:
    session, task, _ = _traced(db, given)
    return find(db, session, task, first(given, "q").split())


def _traced(db: sqlite3.Connection, given: Given) -> tuple[str, str, str | None]:
    named = resolve(db, "session_tasks", given)["session"]
    try:
        return resolve_trace(db, named, first(given, "task"))
    except PrefixError as error:
        # The chooser has to know which of the two parameters its candidates are for.
        error.code = error.code.replace("ambiguous_prefix", "ambiguous_task")
        raise


_OVERVIEW = tuple(sorted({"sessions", "tasks", "steps", *QUERIES["search"].tables}))
_SESSION = ("sessions", "tasks", "steps", "gaps", "gap_kinds")
_PROFILE = ("responses", "approvals", "costs", "cost_causes", "findings", "finding_kinds")
_TRACE = (*_SESSION, "prompts", "commits", "pull_requests", *_PROFILE)
_CONTENT = ("sessions", "tasks", "steps", "changes")

PAGES = {
    "overview": Page(_OVERVIEW, None),
    # These two draw only what queries give, and each query is checked for itself.
    "advice": Page((), None),
    "reports": Page((), None),
    "session_tasks": Page(_SESSION, "session_tasks"),
    "trace": Page(_TRACE, "trace"),
}
DATA = {
    "state": Data((), None, _state),
    "overview": Data(_OVERVIEW, None, overview_page),
    "grep": Data(_OVERVIEW, None, content_matches, is_content=True),
    "session": Data(_SESSION, "session_tasks", _session),
    "trace": Data(_TRACE, "trace", _trace),
    "details": Data(("sessions", "tasks", "steps", "prompts"), "trace", _details),
    "said": Data(_CONTENT, "trace", _said, is_content=True),
    "content": Data(_CONTENT, "trace", _content, is_content=True),
    "find": Data(_CONTENT, "trace", _find, is_content=True),
}
