"""Which sessions and tasks go."""

import sqlite3
from collections import defaultdict
from typing import NamedTuple

from agent_record.api.filters import Filter
from agent_record.api.prefixes import resolve_session, root_of
from agent_record.api.projects import one_project
from agent_record.errors import UserError
from agent_record.share.homes import Homes


class Selection(NamedTuple):
    tasks: dict[str, set[str]]  # of each chosen top-level session
    ends: dict[str, str]  # of the last of those tasks
    untitled: set[str]  # chosen sessions whose title may tell of work that stays behind


def select(db: sqlite3.Connection, chosen: Filter, homes: Homes) -> Selection:
    rows = db.execute("select id, project, at from sessions where id = root").fetchall()
    sessions = {_session(db, prefix) for prefix in chosen.session}
    projects = {each for name in chosen.project for each in one_project(db, name, homes.hide)}
    began = {
        session: at
        for session, project, at in rows
        if (session in sessions or not sessions) and (project in projects or not projects)
    }
    tasks: dict[str, set[str]] = {}
    left_behind: set[str] = set()
    ends: dict[str, str] = {}
    for session, task, at, ended in db.execute("select session, task, at, ended from tasks"):
        if session in began and chosen.covers(at):
            tasks.setdefault(session, set()).add(task)
            ends[session] = max(ended, ends.get(session, ended))
        else:
            left_behind.add(session)
    for session, at in began.items():
        if session not in left_behind and chosen.covers(at or ""):
            tasks.setdefault(session, set())
    if not tasks:
        raise _nothing_chosen(db)
    return Selection(tasks, ends, tasks.keys() - _own_titles(db, tasks.keys() - left_behind))


def _session(db: sqlite3.Connection, prefix: str) -> str:
    session = resolve_session(db, prefix)
    if (root := root_of(db, session)) != session:
        cause = f"{session} is a subagent, which is shared with the task that started it."
        fix = f"Name its session, {root}, and narrow that with --since and --until."
        raise UserError("subagent_chosen", cause, fix)
    return session


def _own_titles(db: sqlite3.Connection, whole: set[str]) -> set[str]:
    """A fork takes its title from its original, so it keeps one only if that goes too."""
    originals: defaultdict[str, set[str]] = defaultdict(set)
    for session, original in db.execute(
        """select id, continues from sessions where continues is not null
        union
        select copy.id, earlier.id
        from _threads one join _threads other using (copy_group)
        join sessions copy on copy.id = one.id join sessions earlier on earlier.id = other.id
        where earlier.id = earlier.root and earlier.at <= copy.at
          and earlier.continues is not copy.id"""
    ):
        originals[session].add(original)
    while heirs := {each for each in whole if not originals[each] <= whole}:
        whole = whole - heirs
    return whole


def _nothing_chosen(db: sqlite3.Connection) -> UserError:
    first, last = db.execute("select min(at), max(at) from tasks").fetchone()
    if first is None:
        return UserError(
            "nothing_chosen", "The record holds no task.", "Run `agent-record ingest`."
        )
    cause = "No task meets all of --session, --project, --since and --until as given."
    fix = f"Widen the choice. The record's tasks start from {first} to {last}."
    return UserError("nothing_chosen", cause, fix)
