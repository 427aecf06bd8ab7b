"""The pages, and the plain JSON that each is drawn from. Nothing here knows Datasette."""

import sqlite3
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from agent_record.api import QUERIES
from agent_record.api.pages import answers, overview

__all__ = ["DATA", "PAGES", "Data", "Page"]


@dataclass(frozen=True)
class Page:
    """What a viewer must be allowed to see: every table read, and the query stood for."""

    tables: tuple[str, ...]
    query: str | None


@dataclass(frozen=True)
class Data(Page):
    build: Callable[[sqlite3.Connection, Mapping[str, str]], object]


_OVERVIEW = tuple(sorted({"sessions", "tasks", "steps", *QUERIES["search"].tables}))
_SESSION = ("sessions", "tasks", "steps", "gaps", "gap_kinds")
_TRACE = (*_SESSION, "prompts", "responses")

PAGES = {
    "overview": Page(_OVERVIEW, None),
    "session_tasks": Page(_SESSION, "session_tasks"),
    "trace": Page(_TRACE, "trace"),
}
DATA = {
    "state": Data((), None, answers.state),
    "overview": Data(_OVERVIEW, None, overview.overview_page),
    "session": Data(_SESSION, "session_tasks", answers.session),
    "trace": Data(_TRACE, "trace", answers.trace),
    "details": Data(("sessions", "tasks", "steps", "prompts"), "trace", answers.details),
}
