"""Lets a long session that has only grown be linked from near its end.

A checkpoint seals the rows of the earlier tasks. Link then starts at the last sealed task, whose
rows it discards: that task is there to leave the conversation and the context as they were. Any
doubt that the later tasks stand apart from the sealed ones means linking the whole session.
"""

from array import array
from collections.abc import Iterator, Sequence

from msgspec import Struct, field
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from agent_record.facts import (
    AnyFact,
    Call,
    EarlierContext,
    Gate,
    Injection,
    Prompt,
    PullRequest,
    Response,
    Result,
    Spawn,
    Thread,
    Verdict,
)
from agent_record.link.context import context_after
from agent_record.link.rows import DailyUsageRow, ToolTotalRow
from agent_record.link.tasks import Task

LEAST_FACTS = 1000  # fewer are linked whole in no time


class NotApart(Exception):
    """The session must be linked whole."""


class SessionTotals(Struct):
    """What some tasks add to the rows that are about their whole session."""

    daily_usage: list[DailyUsageRow] = []
    tool_totals: list[ToolTotalRow] = []
    remotes: dict[str, int] = {}
    spans: list[tuple[int, int]] = []


class Checkpoint(Struct, kw_only=True):
    # Where link starts: the last sealed task.
    skipped: int = 0  # the facts of the root's transcript before it
    opening: str = ""  # its prompt's key
    number: int = 1
    order: int = 0
    earlier: EarlierContext | None = None
    # The first task that is not sealed.
    task: str = ""
    prompt: str = ""  # its key
    at: int = 0
    # What is sealed, and what its rows took from the whole session.
    ids: bytes = b""
    subagents: set[str] = set()
    totals: SessionTotals = field(default_factory=SessionTotals)
    header: Thread | None = None
    remote: str | None = None

    def is_apart(self, root: Thread, subagents: Sequence[Thread] = ()) -> bool:
        """Whether this work came after the sealed tasks, and names nothing in them."""
        times = [fact.at for fact in root.facts] + [each.at or 0 for each in subagents]
        if min(times, default=self.at) < self.at:
            return False
        return _hashes(root.id, root.facts, subagents).isdisjoint(memoryview(self.ids).cast("Q"))

    def admits(self, threads: list[Thread]) -> bool:
        """`threads` are the root from `skipped` on, and the subagents that are not sealed."""
        root, *subagents = threads
        facts = [fact for fact in root.facts if not _is_logged(fact)]
        if _header(root) != self.header or not facts or facts[0].key != self.opening:
            return False
        if not all(each.client for each in subagents):
            return False
        later = next((place for place, fact in enumerate(facts) if fact.key == self.prompt), 0)
        return self.is_apart(replace(root, facts=facts[later:]), subagents)


def advance(last: Checkpoint, tasks: list[Task], below: list[Thread]) -> Checkpoint | None:
    """A later checkpoint, less its totals, if one can be made.

    The last two tasks stay open, since a task's first response settles figures in the one before.
    """
    for index in range(len(tasks) - 2, 1, -1):
        if last.skipped + tasks[index - 1].start[1] < LEAST_FACTS:
            break
        if tasks[index - 1].reply and tasks[index - 1].own.responses and tasks[index].own.responses:
            return _seal(last, tasks, index, below)
    return None


def _seal(
    last: Checkpoint, tasks: list[Task], index: int, below: list[Thread]
) -> Checkpoint | None:
    start, first_open = tasks[index - 1], tasks[index]
    root, (at, place) = start.own.agent, first_open.start
    facts = root.thread.facts
    sealed = [fact for fact in facts[:place] if not _is_logged(fact)]
    still_open = {work.agent.thread.id for task in tasks[index:] for work in task.subagents}
    subagents = [each for each in below if each.id not in still_open]
    earlier = context_after(facts[: start.start[1]], root.thread.earlier)
    # These are placed by their time alone.
    loose = [fact for each in subagents if each.client is None for fact in each.facts]
    loose += root.spawns[: sum(type(fact) is Spawn for fact in sealed)]
    if any(fact.at > at for fact in sealed) or any(fact.at >= at for fact in loose):
        return None
    # Each of the two must tell the size of the context, unless that is not followed at all.
    tell = [any(each.layers for each in task.own.requests) for task in (start, first_open)]
    if not (earlier and (all(tell) or not earlier.base)):
        return None
    if start.own.responses[0][1].at <= earlier.at:
        return None
    return Checkpoint(
        skipped=last.skipped + sum(not _is_logged(fact) for fact in facts[: start.start[1]]),
        opening=facts[start.start[1]].key,
        number=last.number + index - 1,
        order=root.order_at[start.start[1]],
        earlier=earlier,
        task=first_open.id,
        prompt=facts[place].key,
        at=at,
        ids=last.ids + array("Q", _hashes(root.root, sealed, subagents)).tobytes(),
        subagents=last.subagents | {each.id for each in subagents},
        header=_header(root.thread),
    )


def _is_logged(fact: AnyFact) -> bool:
    """A hook log is another file, all of whose events are given to link."""
    return type(fact) is Gate or type(fact) is Verdict


def _header(root: Thread) -> Thread:
    """Less what only the session's own row shows."""
    return replace(root, facts=[], ended=None, title=None, version=None, earlier=None)


def _hashes(root: str, facts: list[AnyFact], subagents: Sequence[Thread]) -> set[int]:
    names = set(_names(facts))
    for each in subagents:
        names.update(
            _names(each.facts), (each.id, each.parent, each.presumed_parent, each.call, each.name)
        )
    return {xxh3_64_intdigest(name.encode()) for name in names - {root} if name}


def _names(facts: list[AnyFact]) -> Iterator[str | None]:
    """All by which link ties one fact to another."""
    for fact in facts:
        yield fact.key
        if type(fact) is Call:
            yield from (fact.id, fact.script, fact.polls)
        elif type(fact) is Result:
            yield from (fact.call, fact.pull_request)
        elif type(fact) is Response:
            yield from fact.includes
        elif type(fact) is Prompt:
            yield from (fact.id, fact.turn)
        elif type(fact) is Spawn:
            yield from (fact.child, fact.name, fact.call)
        elif type(fact) is Injection:
            yield fact.call
        elif type(fact) is PullRequest:
            yield fact.url
