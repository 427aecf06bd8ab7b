"""From what someone typed to the one session, subagent or task that it names."""

import re
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from agent_record.api.rows import fetch
from agent_record.errors import UserError

MOST_CANDIDATES = 50
_MOST_NAMED = 10


class Candidate(NamedTuple):
    id: str
    at: str | None
    title: str | None


class PrefixError(UserError):
    """A prefix that names nothing, or several things.

    `candidates` are the latest ids that could be meant, and `choices` describes them. `fix` lists
    the first few under its one line of advice.
    """

    def __init__(self, code: str, cause: str, fix: str, choices: Sequence[Candidate] = ()) -> None:
        listed = "".join(f"\n  {_line(choice)}" for choice in choices[:_MOST_NAMED])
        super().__init__(code, cause, fix + listed)
        self.choices = list(choices[:MOST_CANDIDATES])
        self.candidates = [choice.id for choice in self.choices]


def _line(choice: Candidate) -> str:
    return "  ".join(" ".join(part.split())[:80] for part in choice if part)


def bindable(text: str) -> str:
    """SQLite cannot bind a lone surrogate, and its text functions stop at a NUL."""
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text)


def root_of(db: sqlite3.Connection, session: str) -> str:
    """The top-level session that a resolved session or subagent runs under."""
    root: str = db.execute("select root from sessions where id = ?", (session,)).fetchone()[0]
    return root


def resolve_session(db: sqlite3.Connection, prefix: str) -> str:
    """The id of a session, or the `<id>@<root>` of a subagent."""
    fix = (
        "Run `agent-record query sessions` to list them, or `agent-record ingest` to read new ones."
    )
    prefix = bindable(prefix)
    if not prefix.strip():
        raise PrefixError("no_prefix", "No session was named.", fix)
    sql = """with {named}
        select id, at, {title} as title from named join sessions using (id) order by at desc, id"""
    found = fetch(db, Candidate, sql, {"session": prefix})
    if not found:
        cause = f"No session or subagent in the record starts with '{prefix}'."
        raise PrefixError("unknown_prefix", cause, fix)
    return _only(found, prefix, "sessions or subagents")


def resolve_task(db: sqlite3.Connection, session: str, prefix: str) -> str:
    """The task to trace for a resolved session or subagent. No prefix means the latest."""
    prefix = bindable(prefix)
    root, started_in = db.execute(
        "select root, task from sessions where id = ?", (session,)
    ).fetchone()
    if root != session:
        if prefix.strip():
            cause = f"{session} is a subagent, which is traced in the task that it started in."
            fix = f"Leave the task out, or name its session, {root}."
            raise PrefixError("task_with_subagent", cause, fix)
        prefix = started_in or ""
    sql = """with named (id, root, task) as (select :session, :session, null), {named_tasks}
        select task as id, at, substr(prompt, 1, 200) as title from tasks
        where session = :session and (:all or task in (select task from named_tasks))
        order by number desc"""

    def tasks(*, all: bool) -> list[Candidate]:
        return fetch(db, Candidate, sql, {"session": root, "task": prefix, "all": all})

    if found := tasks(all=False):
        return _only(found, prefix, "tasks")
    if others := tasks(all=True):
        cause = f"No task of session {root} starts with '{prefix}'."
        fix = f"Run `agent-record query tasks {root}` to list them."
        raise PrefixError("unknown_task", cause, fix, others)
    cause = f"Session {root} has no task: its transcript holds no prompt and no work."
    raise PrefixError("no_tasks", cause, "Run `agent-record query sessions` to choose another.")


def resolve_trace(db: sqlite3.Connection, named: str, task: str) -> tuple[str, str, str | None]:
    """The top-level session, the task, and the subagent if it is one that was named."""
    root = root_of(db, named)
    return root, resolve_task(db, named, task), None if named == root else named


def _only(found: list[Candidate], prefix: str, things: str) -> str:
    if len(found) > 1:
        cause = f"'{prefix}' matches {len(found):,} {things}."
        raise PrefixError("ambiguous_prefix", cause, "Give more of the id that you mean.", found)
    return found[0].id
