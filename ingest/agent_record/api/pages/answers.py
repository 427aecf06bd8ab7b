"""From a URL's parameters to a page's data."""

import sqlite3
from collections.abc import Mapping

from agent_record.api import resolve
from agent_record.api.pages.details import Detail, step_details
from agent_record.api.pages.session import SessionPage, session_page
from agent_record.api.pages.trace import Trace, trace_page
from agent_record.api.prefixes import PrefixError, resolve_task


def state(db: sqlite3.Connection, _parameters: Mapping[str, str]) -> dict[str, int]:
    """Open pages poll this, and fetch their data again when the revision has risen."""
    names = db.execute("select name, value from _settings where name in ('revision', 'sample')")
    return dict(names.fetchall())


def session(db: sqlite3.Connection, parameters: Mapping[str, str]) -> SessionPage:
    return session_page(db, _named(db, parameters)[0])


def trace(db: sqlite3.Connection, parameters: Mapping[str, str]) -> Trace:
    root, named = _named(db, parameters)
    return trace_page(db, root, _task(db, named, parameters), None if named == root else named)


def details(db: sqlite3.Connection, parameters: Mapping[str, str]) -> dict[str, Detail]:
    root, named = _named(db, parameters)
    return step_details(db, root, _task(db, named, parameters), parameters.get("only") or None)


def _named(db: sqlite3.Connection, parameters: Mapping[str, str]) -> tuple[str, str]:
    """The top-level session, and the session or subagent that the prefix names."""
    named = resolve(db, "session_tasks", parameters)["session"]
    return db.execute("select root from sessions where id = ?", [named]).fetchone()[0], named


def _task(db: sqlite3.Connection, named: str, parameters: Mapping[str, str]) -> str:
    try:
        return resolve_task(db, named, parameters.get("task", ""))
    except PrefixError as error:
        # The chooser has to know which of the two parameters its candidates are for.
        error.code = error.code.replace("ambiguous_prefix", "ambiguous_task")
        raise
