"""Which sessions and tasks go."""

import os
import sqlite3
from collections import defaultdict
from dataclasses import dataclass

from agent_record.api.prefixes import resolve_session, root_of
from agent_record.errors import UserError
from agent_record.share.homes import Homes
from agent_record.share.options import Sharing


@dataclass(frozen=True)
class Selection:
    tasks: dict[str, set[str]]  # of each chosen top-level session
    ends: dict[str, str]  # of the last of those tasks
    partial: set[str]  # chosen sessions with a task that stays behind
    untitled: set[str]  # chosen sessions whose title may tell of work that stays behind


def select(db: sqlite3.Connection, sharing: Sharing, homes: Homes) -> Selection:
    rows = db.execute("select id, project, at from sessions where id = root").fetchall()
    sessions = {_session(db, prefix) for prefix in sharing.sessions}
    known = {project for _, project, _ in rows if project}
    projects = {each for given in sharing.projects for each in _projects(given, known, homes)}
    began = {
        session: at
        for session, project, at in rows
        if (session in sessions or not sessions) and (project in projects or not projects)
    }

    def in_range(at: str) -> bool:
        return (sharing.since or at) <= at <= (sharing.until or at)

    tasks: dict[str, set[str]] = {}
    left_behind: set[str] = set()
    ends: dict[str, str] = {}
    for session, task, at, ended in db.execute("select session, task, at, ended from tasks"):
        if session in began and in_range(at):
            tasks.setdefault(session, set()).add(task)
            ends[session] = max(ended, ends.get(session, ended))
        else:
            left_behind.add(session)
    for session, at in began.items():
        if session not in left_behind and in_range(at or ""):
            tasks.setdefault(session, set())
    if not tasks:
        raise _nothing_chosen(db, sharing)
    whole = tasks.keys() - left_behind
    return Selection(tasks, ends, tasks.keys() - whole, tasks.keys() - _own_titles(db, whole))


def _session(db: sqlite3.Connection, prefix: str) -> str:
    session = resolve_session(db, prefix)
    if (root := root_of(db, session)) != session:
        cause = f"{session} is a subagent, which is shared with the task that started it."
        fix = f"Name its session, {root}, and narrow that with --since and --until."
        raise UserError("subagent_chosen", cause, fix)
    return session


def _projects(given: str, known: set[str], homes: Homes) -> set[str]:
    """By its path, its path as shared, or the end of its path if only one project ends so."""

    def plain(path: str) -> str:
        return path.replace("\\", "/").rstrip("/")

    wanted = plain(given)
    shared = {project: plain(homes.hide(project)) for project in known}
    here = plain(os.path.abspath(os.path.expanduser(given))) if given else None
    found = (
        {each for each in known if given and wanted in (plain(each), shared[each])}
        or {each for each in known if plain(each) == here}
        or {each for each in known if plain(each).endswith(f"/{wanted}")}
    )
    if len({shared[each] for each in found}) == 1:
        return found
    listed = "".join(f"\n  {each}" for each in sorted(found or known)[:20])
    if found:
        cause = f"'{given}' matches {len(found)} projects."
        raise UserError("ambiguous_project", cause, f"Give more of its path.{listed}")
    cause = f"No project in the record is called '{given}'."
    raise UserError("unknown_project", cause, f"Give its path or its folder's name.{listed}")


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


def _nothing_chosen(db: sqlite3.Connection, sharing: Sharing) -> UserError:
    first, last = db.execute("select min(at), max(at) from tasks").fetchone()
    if sharing.is_everything or first is None:
        return UserError(
            "nothing_chosen", "The record holds no task.", "Run `agent-record ingest`."
        )
    cause = "No task meets all of --session, --project, --since and --until as given."
    fix = f"Widen the choice. The record's tasks start from {first} to {last}."
    return UserError("nothing_chosen", cause, fix)
