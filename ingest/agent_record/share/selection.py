"""Which sessions and tasks go."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from agent_record.api.prefixes import resolve_session, root_of
from agent_record.api.projects import one_project
from agent_record.errors import UserError
from agent_record.share.moves import Bounds
from agent_record.share.options import Sharing
from agent_record.store.families import Families
from agent_record.store.forgotten import Forgotten
from agent_record.store.threads import DamagedThread
from agent_record.text.homes import Homes
from agent_record.text.paths import plain_path

# A step can come after its task's end, as a compaction on the next morning does.
_TASKS = """
select session, task, ended,
  (:until = '' or at <= :until) and (ended >= :since or (session, task) in (
    select session, task from steps
    where at >= :since and session in (select root from sessions where ended >= :since)))
from tasks"""


class Selection(NamedTuple):
    tasks: dict[str, set[str]]  # of each chosen top-level session
    ends: dict[str, str]  # of the last of those tasks
    untitled: set[str]  # chosen sessions whose title may tell of work that stays behind
    elsewhere: dict[str, int]  # how many of a session's tasks stay behind, for leaving its project


def select(db: sqlite3.Connection, sharing: Sharing, homes: Homes, may_be_empty: bool) -> Selection:
    """With `may_be_empty`, a name that fits nothing chooses nothing, and is not refused."""
    chosen = sharing.chosen
    rows = db.execute("select id, project, at from sessions where id = root").fetchall()
    known = {project for _, project, _ in rows if project}
    names = _Names(db, homes, known, may_be_empty)
    sessions = {each for prefix in chosen.session for each in names.sessions(prefix)}
    projects = {each for name in chosen.project for each in names.projects(name)}
    began = {
        session: at
        for session, project, at in rows
        if session in sessions or not chosen.session
        if project in projects or not chosen.project
    }
    in_range: defaultdict[str, dict[str, str]] = defaultdict(dict)
    left_behind: set[str] = set()
    for session, task, ended, is_active in db.execute(_TASKS, chosen.parameters()):
        if session in began and is_active and sharing.task in (None, task):
            in_range[session][task] = ended
        else:
            left_behind.add(session)

    elsewhere: dict[str, int] = {}
    if projects:
        bounds, families = Bounds(projects, known, names.forgotten, homes), Families(db)
        for session, ends in in_range.items():
            with suppress(DamagedThread):  # which is left out, and named, when it is copied
                for task in bounds.tasks_outside(families.session(session)) & ends.keys():
                    del ends[task]
                    elsewhere[session] = elsewhere.get(session, 0) + 1
        left_behind.update(elsewhere)

    tasks = {session: set(ends) for session, ends in in_range.items() if ends}
    for session, at in began.items():
        if session not in left_behind and chosen.covers(at or ""):
            tasks.setdefault(session, set())
    if not (tasks or may_be_empty):
        raise _nothing_chosen(db, sum(elsewhere.values()))
    last = {session: max(ends.values()) for session, ends in in_range.items() if ends}
    untitled = tasks.keys() - _own_titles(db, tasks.keys() - left_behind)
    return Selection(tasks, last, untitled, elsewhere)


class _Names:
    """A name that stood for something forgotten never passes to a longer one that holds it."""

    def __init__(
        self, db: sqlite3.Connection, homes: Homes, known: set[str], may_be_unknown: bool
    ) -> None:
        self.db, self.homes, self.known = db, homes, known
        self.forgotten = Forgotten(db)
        self._may_be = ("unknown_prefix", "unknown_project") if may_be_unknown else ()

    def sessions(self, prefix: str) -> set[str]:
        if self.forgotten.has("thread", prefix):
            return set()
        return self._unless_unknown(lambda: {_session(self.db, prefix)})

    def projects(self, name: str) -> set[str]:
        ending = plain_path(name).removeprefix("~").lstrip("/")
        here = plain_path(os.path.abspath(os.path.expanduser(name)))
        if self.forgotten.has("ending", ending) or self.forgotten.has("project", here):
            paths = map(plain_path, self.known)
            if not any(path == here or f"/{path}".endswith(f"/{ending}") for path in paths):
                return set()
        return self._unless_unknown(lambda: one_project(self.db, name, self.homes.hide))

    def _unless_unknown(self, find: Callable[[], set[str]]) -> set[str]:
        try:
            return find()
        except UserError as error:
            if error.code in self._may_be:
                return set()
            raise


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


def _nothing_chosen(db: sqlite3.Connection, elsewhere: int) -> UserError:
    if elsewhere:
        cause = "Every task that was chosen worked outside the projects that were named."
        return UserError("nothing_chosen", cause, "Choose it with --session, and no --project.")
    first, last = db.execute("select min(at), max(at) from tasks").fetchone()
    if first is None:
        return UserError(
            "nothing_chosen", "The record holds no task.", "Run `agent-record ingest`."
        )
    cause = "No task meets all of --session, --project, --since and --until as given."
    fix = f"Widen the choice. The record's tasks start from {first} to {last}."
    return UserError("nothing_chosen", cause, fix)
