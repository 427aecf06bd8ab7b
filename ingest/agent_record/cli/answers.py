"""A query's rows, cut to length, with the words that go beside them."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from agent_record.api import QUERIES, Row, resolve, run
from agent_record.api.gaps import Gap, gaps_of_trace
from agent_record.api.prefixes import resolve_task, root_of

_SHORT_NAMES = {"session_tasks": "tasks", "recent_sessions": "sessions"}
CLI_NAMES = {name: _SHORT_NAMES.get(name, name.replace("_", "-")) for name in QUERIES}


class Answer(NamedTuple):
    name: str
    summary: str
    columns: Sequence[str]
    rows: Sequence[Row]
    truncated: bool = False
    session: str | None = None
    task: str | None = None
    gaps: Sequence[Gap] | None = None

    def floors(self) -> list[str]:
        """The traced agents whose output is a floor, for which a trace has no column."""
        return sorted(
            {agent for gap in self.gaps or () if gap.kind == "output_floor" for agent in gap.agents}
        )


def answer(db: sqlite3.Connection, query: str, given: dict[str, str], most: int) -> Answer:
    # One row more than is shown tells whether a query that takes a limit had more to give.
    parameters = resolve(db, query, given | {"limit": str(most + 1)})
    columns, rows = run(db, query, **parameters)
    shown, cut = rows[:most], ""
    if len(rows) > most:
        end = "latest" if query == "session_tasks" else "first"
        shown = rows[len(rows) - most :] if end == "latest" else shown
        if "limit" in parameters:
            cut = f" Cut to the first {most} rows; raise --rows for more."
        else:
            cut = f" Cut to the {end} {most} of {len(rows)} rows; --rows {len(rows)} gives all."
    result = Answer(CLI_NAMES[query], "", columns, shown, truncated=bool(cut))
    if query == "session_tasks":
        root = root_of(db, parameters["session"])
        summary = f"{_count(len(rows), 'task')} of session {root}, latest last."
        return result._replace(summary=summary + cut, session=root)
    if query == "trace":
        traced = parameters["session"]
        root, task = root_of(db, traced), resolve_task(db, traced, parameters["task"])
        agents = {traced, *(row[columns.index("session")] for row in rows)}
        gaps = gaps_of_trace(db, root, task, agents)
        who = "session" if traced == root else "subagent"
        summary = f"{_count(len(rows), 'row')} for {who} {traced} in task {task}."
        return result._replace(summary=summary + cut, session=traced, task=task, gaps=gaps)
    summary = f"{QUERIES[query].title}, {_count(len(shown), 'row')}."
    if "cost" in columns:
        summary += " Cost is an estimate in US dollars at list prices."
    return result._replace(summary=summary + cut)


def listing() -> Answer:
    rows = [
        (CLI_NAMES[name], query.title, _usage(name), query.description)
        for name, query in QUERIES.items()
    ]
    summary = "Run one with `agent-record query NAME`."
    return Answer("list", summary, ("name", "title", "takes", "description"), rows)


def _usage(name: str) -> str:
    query = QUERIES[name]
    words = {"q": "TEXT", "session": "PREFIX" if query.needs_session else "--session"}
    return " ".join(words.get(key, f"--{key}") for key in query.parameters if key != "limit")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
