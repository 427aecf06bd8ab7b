"""A query's rows, cut to length, with the words that go beside them."""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agent_record.api import QUERIES, Given, Row, ask
from agent_record.api.filters import QUERY_OPTIONS
from agent_record.api.gaps import GapSummary, floors_of, gaps_of
from agent_record.api.prefixes import resolve_trace, root_of
from agent_record.text.figures import counted

_SHORT_NAMES = {"session_tasks": "tasks", "recent_sessions": "sessions", "top_findings": "findings"}
CLI_NAMES = {name: _SHORT_NAMES.get(name, name.replace("_", "-")) for name in QUERIES}


class Answer(NamedTuple):
    command: str
    summary: str
    columns: Sequence[str]
    rows: Sequence[Row]
    truncated: bool = False
    session: str | None = None
    task: str | None = None
    gaps: Sequence[GapSummary] | None = None
    floors: Sequence[str] = ()
    more: Mapping[str, object] = {}  # for the envelope, beside the rows


def answer(db: sqlite3.Connection, query: str, given: Given, most: int) -> Answer:
    columns, rows, has_more, parameters = ask(db, query, {**given, "limit": str(most)})
    shown, cut = rows[:most], ""
    if has_more or len(rows) > most:
        end = "latest" if query == "session_tasks" else "first"
        shown = rows[len(rows) - most :] if end == "latest" else shown
        if "limit" in parameters:
            cut = f" Cut to the first {most} rows; raise --rows for more."
        else:
            cut = f" Cut to the {end} {most} of {len(rows)} rows; --rows {len(rows)} gives all."
    result = Answer(f"query {CLI_NAMES[query]}", "", columns, shown, truncated=bool(cut))
    if query == "session_tasks":
        root = root_of(db, parameters["session"])
        summary = f"{counted(len(rows), 'task')} of session {root}, latest last."
        return result._replace(summary=summary + cut, session=root)
    if query == "trace":
        traced = parameters["session"]
        root, task, subagent = resolve_trace(db, traced, parameters["task"])
        who = "subagent" if subagent else "session"
        summary = f"{counted(len(rows), 'row')} for {who} {traced} in task {task}."
        gaps, floors = gaps_of(db, root, task, subagent), floors_of(db, root, task, subagent)
        return result._replace(
            summary=summary + cut, session=traced, task=task, gaps=gaps, floors=floors
        )
    summary = f"{QUERIES[query].title}, {counted(len(shown), 'row')}."
    if "cost" in columns:
        summary += " Cost is an estimate in US dollars at list prices."
    return result._replace(summary=summary + cut)


def listing() -> Answer:
    rows = [
        (CLI_NAMES[name], query.title, _usage(name), query.description)
        for name, query in QUERIES.items()
    ]
    filters = " ".join(f"--{name}" for name in QUERY_OPTIONS)
    summary = f"Run one with `agent-record query NAME`. FILTERS are {filters}."
    return Answer("query list", summary, ("name", "title", "takes", "description"), rows)


def _usage(name: str) -> str:
    query = QUERIES[name]
    words = {"q": "TEXT", "session": "PREFIX", "filters": "FILTERS"}
    own = [key for key in query.takes if key != "limit"]
    if "since" in own:
        own = [*(key for key in own if key not in QUERY_OPTIONS), "filters"]
    return " ".join(words.get(key, f"--{key}") for key in own)
