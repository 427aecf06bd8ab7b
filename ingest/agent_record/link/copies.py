"""Copied history counts once: each fact belongs to one of the threads that hold it."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import NamedTuple

from agent_record.combine import first_time
from agent_record.facts import (
    Anchor,
    AnyFact,
    Call,
    Damage,
    Prompt,
    Response,
    Result,
    Spawn,
    Thread,
    Title,
)
from agent_record.link.context import context_after

_LINES = frozenset({Prompt, Response, Call, Result})


class Seniority(NamedTuple):
    """How likely a thread is to be the original. The least is the best."""

    is_subagent: bool
    ancestors: int
    # Comparing these finds the earlier start, and after a shared start the earlier own line.
    times: "array[int]"
    thread: str


class Owners:
    """Whose each fact is, among threads that share history.

    They are taken one at a time, so that a session with many forks is never in memory whole.
    """

    def __init__(self, threads: Iterable[Thread], root_of: Callable[[str], str]) -> None:
        self._titles: dict[str, str | None] = {}
        self._owners: dict[str, str] = {}
        continues: dict[str, str | None] = {}
        held: dict[str, tuple[array[int], list[str], list[str]]] = {}
        keys: dict[str, str] = {}
        for thread in threads:
            own: list[str] = []
            inherited: list[str] = []
            aliases = aliases_of(thread.facts)
            for fact in thread.facts:
                if type(fact) is Title:
                    self._titles[fact.key] = fact.text
                elif _can_own(thread, fact):
                    key = keys.setdefault(fact.key, fact.key)
                    claimed = inherited if key in thread.inherited else own
                    claimed += (key, aliases[key]) if key in aliases else (key,)
            times = array("q", [f.at for f in thread.facts if type(f) in _LINES])
            held[thread.id], continues[thread.id] = (times, own, inherited), thread.continues
        ranked = sorted(
            Seniority(root_of(each) != each, _ancestors(each, continues), times, each)
            for each, (times, _, _) in held.items()
        )
        for marked_as_copy in (True, False):
            for rank in reversed(ranked):
                _, own, inherited = held[rank.thread]
                claimed = inherited if marked_as_copy else own
                self._owners.update(dict.fromkeys(claimed, rank.thread))

    def own_work(self, thread: Thread) -> Thread:
        """The thread, less the facts that belong to another."""
        owners, facts = self._owners, thread.facts
        copied = owners and {f.key for f in facts if owners.get(f.key, thread.id) != thread.id}
        if copied:
            copied |= {
                key
                for key, alias in aliases_of(facts).items()
                if owners.get(alias, thread.id) != thread.id
            }
            calls = [fact for fact in facts if type(fact) is Call]
            copied_calls = {call.id for call in calls if call.key in copied}
            copied_calls -= {call.id for call in calls if call.key not in copied}
            history = takewhile(
                lambda fact: fact.key in copied or type(fact) is not Response, facts
            )
            thread.earlier = context_after((f for f in history if f.key in copied), thread.earlier)
            thread.facts = [
                fact
                for fact in facts
                if fact.key not in copied
                and not (isinstance(fact, Result | Spawn) and fact.call in copied_calls)
            ]
            if not thread.facts and "@" in thread.id:  # a subagent that was copied whole
                thread.ended = None
        if copied or thread.inherited:  # it may turn out to own what it inherited
            thread.at = first_time(thread)
        if thread.title is None and self._titles:
            titles = (self._titles.get(f.key) for f in reversed(facts) if f.key not in copied)
            thread.title = next(filter(None, titles), None)
        return thread


def _can_own(thread: Thread, fact: AnyFact) -> bool:
    """Not an original that was never read, nor a subagent that any fork may retell."""
    if type(fact) is Anchor:
        return thread.client is not None
    return type(fact) is not Damage and not thread.is_retold


def aliases_of(facts: list[AnyFact]) -> dict[str, str]:
    """A short id's key has its time, which a copy may change. Its place in its turn stays."""
    aliases, turn = {}, None
    seen: Counter[str] = Counter()
    for fact in facts:
        if type(fact) is Prompt:
            turn = fact.key
        elif turn and type(fact) in _LINES and fact.key.endswith(stamp := f"@{fact.at}"):
            alias = f"{turn}/{type(fact).__name__}/{fact.key.removesuffix(stamp)}"
            seen[alias] += 1
            aliases[fact.key] = f"{alias}/{seen[alias]}"
    return aliases


def _ancestors(thread: str, continues: dict[str, str | None]) -> int:
    seen = {thread}
    while (earlier := continues[thread]) in continues and earlier not in seen:
        thread = earlier
        seen.add(thread)
    return len(seen) - 1
