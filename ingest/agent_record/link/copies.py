"""Copied history counts once: each fact belongs to one of the threads that hold it."""

import sqlite3
from array import array
from typing import NamedTuple

from agent_record.combine import first_time
from agent_record.facts import Call, Damage, Prompt, Response, Result, Spawn, Thread, Title
from agent_record.store.families import Families
from agent_record.store.threads import load_thread

_LINES = frozenset({Prompt, Response, Call, Result})


class Claim(NamedTuple):
    """A thread's claim to be the original. The least is the best."""

    is_subagent: bool
    ancestors: int
    # Comparing these finds the earlier start, and after a shared start the earlier own line.
    times: "array[int]"
    thread: str


class Copies:
    def __init__(self, db: sqlite3.Connection, families: Families) -> None:
        self.db = db
        self.families = families
        self._owners: dict[int, dict[str, str]] = {}
        self._titles: dict[str, str | None] = {}

    def group(self, thread: str) -> int | None:
        row = self.db.execute("select copy_group from _threads where id = ?", [thread]).fetchone()
        return row[0] if row else None

    def members(self, group: int) -> list[str]:
        rows = self.db.execute("select id from _threads where copy_group = ? order by id", [group])
        return [thread for (thread,) in rows]

    def own_work(self, thread_id: str) -> Thread:
        """The thread without the facts that belong to another."""
        thread = load_thread(self.db, thread_id)
        if thread.inherited:  # it may turn out to own them
            thread.at = first_time(thread)
        group = self.group(thread_id)
        if group is None:
            return thread
        if group not in self._owners:
            self._owners[group] = self._find_owners(group)
        owners, facts = self._owners[group], thread.facts
        copied = {fact.key for fact in facts if owners.get(fact.key, thread_id) != thread_id}
        if copied:
            calls = [fact for fact in facts if type(fact) is Call]
            copied_calls = {call.id for call in calls if call.key in copied}
            copied_calls -= {call.id for call in calls if call.key not in copied}
            thread.facts = [
                fact
                for fact in facts
                if fact.key not in copied
                and not (type(fact) in (Result, Spawn) and _call_of(fact) in copied_calls)
            ]
            thread.at = first_time(thread)
        if thread.title is None:
            titles = (self._titles.get(f.key) for f in reversed(facts) if f.key not in copied)
            thread.title = next(filter(None, titles), None) if self._titles else None
        return thread

    def _find_owners(self, group: int) -> dict[str, str]:
        """One thread at a time, so that a session with many forks is never in memory whole."""
        continues: dict[str, str | None] = {}
        held: dict[str, tuple[array[int], list[str], list[str]]] = {}
        keys: dict[str, str] = {}
        for thread_id in self.members(group):
            thread = load_thread(self.db, thread_id)
            own: list[str] = []
            inherited: list[str] = []
            for fact in thread.facts:
                if type(fact) is Title:
                    self._titles[fact.key] = fact.text
                elif type(fact) is not Damage:
                    key = keys.setdefault(fact.key, fact.key)
                    (inherited if key in thread.inherited else own).append(key)
            times = array("q", [f.at for f in thread.facts if type(f) in _LINES])
            held[thread_id], continues[thread_id] = (times, own, inherited), thread.continues
        claims = sorted(
            Claim(self.families.root(each) != each, _ancestors(each, continues), times, each)
            for each, (times, _, _) in held.items()
        )
        owners: dict[str, str] = {}
        for marked_as_copy in (True, False):
            for claim in reversed(claims):
                _, own, inherited = held[claim.thread]
                owners.update(dict.fromkeys(inherited if marked_as_copy else own, claim.thread))
        return owners


def _call_of(fact: object) -> str | None:
    return getattr(fact, "call", None)


def _ancestors(thread: str, continues: dict[str, str | None]) -> int:
    seen = {thread}
    while (earlier := continues[thread]) in continues and earlier not in seen:
        thread = earlier
        seen.add(thread)
    return len(seen) - 1
