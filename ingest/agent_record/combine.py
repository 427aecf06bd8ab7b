"""When two versions of a fact meet, the fuller wins. Ingest and merge share this rule."""

from collections import deque
from collections.abc import Iterable
from heapq import merge
from operator import attrgetter
from typing import TypeVar

from msgspec.structs import replace

from agent_record.facts import TOKEN_COUNTS, AnyFact, Call, Damage, Prompt, Response, Say, Thread

HolderT = TypeVar("HolderT", bound=AnyFact | Thread)
Identity = tuple[type, str]


def each_once(facts: Iterable[AnyFact]) -> list[AnyFact]:
    """In the order first written."""
    return list(_by_identity(facts).values())


def first_time(thread: Thread) -> int | None:
    """For a thread that has gained or lost copied history."""
    return min((fact.at for fact in thread.facts if fact.at), default=thread.ended)


def combine(threads: list[Thread]) -> list[AnyFact]:
    """The facts of several files about one agent, the most believed first."""
    threads = sorted(threads, key=attrgetter("lacks_start"))
    apart = [fact for thread in threads for fact in thread.facts if _is_apart(fact)]
    if apart and any(thread.client for thread in threads):
        rest = [replace(t, facts=[f for f in t.facts if not _is_apart(f)]) for t in threads]
        return _with_usage(combine(rest), sorted(each_once(apart), key=attrgetter("at")))
    facts = threads[0].facts
    for number, thread in enumerate(threads[1:], 1):
        more = thread.facts
        if thread.lacks_start:  # what happened within another file's time is in that file
            known = _by_identity(facts)
            spans = [(each.at, each.ended) for each in threads[:number] if each.at and each.ended]
            more = [
                fact
                for fact in more
                if (type(fact), fact.key) in known
                or not any(at <= fact.at <= ended for at, ended in spans)
            ]
        facts = combine_facts(facts, more)
    return facts


def _is_apart(fact: AnyFact) -> bool:
    return type(fact) is Response and fact.is_apart


def _with_usage(facts: list[AnyFact], apart: list[AnyFact]) -> list[AnyFact]:
    """Give each response that has no usage the last row that was written before its end.

    Any other row is a request that gave no answer, and cost all the same.
    """
    rows = deque(row for row in apart if type(row) is Response)
    filled: list[AnyFact] = []
    for fact in facts:
        if type(fact) is Response and not fact.aside:
            during = []
            while rows and rows[0].at <= fact.ended:
                during.append(rows.popleft())
            if during and fact.input is None:
                *unanswered, own = during
                filled += [replace(row, aside=True, is_apart=False) for row in unanswered]
                fact = replace(own, key=fact.key, at=fact.at, ended=fact.ended, is_apart=False)
        filled.append(fact)
    return filled


def combine_facts(stored: list[AnyFact], other: list[AnyFact]) -> list[AnyFact]:
    """Two files' facts about one agent, which may overlap in any way."""
    if not (stored and other):
        return stored or other
    known = len(stored)
    facts = each_once([*stored, *other])
    return drop_passing_remarks(list(merge(facts[:known], facts[known:], key=attrgetter("at"))))


def covers(facts: list[AnyFact], other: list[AnyFact]) -> bool:
    """Whether `facts` hold all that `other` does, without contradicting it."""
    held = _by_identity(facts)
    for fact in other:
        match = held.get((type(fact), fact.key))
        if type(fact) is Damage or (type(match) is Say and match.text is None):
            continue
        if match is None or combine_fact(fact, match) != match:
            return False
    return True


def combine_headers(first: Thread, second: Thread) -> Thread:
    """`first`, with what only `second` knows."""
    thread = _fill(first, second)
    for at in (second.at, second.ended):
        if at is not None:
            thread.saw(at)
    return replace(thread, facts=first.facts, inherited=first.inherited | second.inherited)


def combine_fact(stored: AnyFact, new: AnyFact) -> AnyFact:
    if type(stored) is Response and type(new) is Response:
        best, rest = (new, stored) if _size(new) > _size(stored) else (stored, new)
        ended = max(stored.ended, new.ended) if new.at == stored.at else stored.ended
        floor = best.floor and (rest.floor or rest.output is None)
        model = best.model or rest.model
        return replace(best, at=stored.at, ended=ended, floor=floor, model=model)
    if type(stored) is Call and type(new) is Call and new.began_running > stored.began_running:
        stored = replace(stored, at=new.at)
    return _fill(stored, new)


def _size(response: Response) -> tuple[int, ...]:
    """Of two with the same counts, the one that says more of its price is the fuller."""
    counts = [getattr(response, name) for name in TOKEN_COUNTS]
    extras = response.cache_write_hour, response.variant, response.searches, response.stated_cost
    return sum(filter(None, counts)), -counts.count(None), sum(map(bool, extras))


def _fill(stored: HolderT, new: HolderT) -> HolderT:
    missing = {
        name: getattr(new, name)
        for name in stored.__struct_fields__
        if (value := getattr(stored, name)) is None or value is False or value == ()
        if getattr(new, name) is not None
    }
    return replace(stored, **missing)


def _by_identity(facts: Iterable[AnyFact]) -> dict[Identity, AnyFact]:
    held: dict[Identity, AnyFact] = {}
    for fact in facts:
        stored = held.setdefault((type(fact), fact.key), fact)
        if stored is not fact and stored != fact:
            held[type(fact), fact.key] = combine_fact(stored, fact)
    return held


def drop_passing_remarks(facts: list[AnyFact]) -> list[AnyFact]:
    """Only the last thing said before each message can be a reply or a question.

    An older line that is written again supersedes nothing.
    """
    last_said = -1
    for index in range(len(facts) - 1, -1, -1):
        fact = facts[index]
        if type(fact) is Say:
            if fact.at <= last_said and fact.text is not None:
                facts[index] = Say(fact.key, fact.at, None, size=fact.size)
            last_said = max(last_said, fact.at)
        elif type(fact) is Prompt:
            last_said = -1
    return facts
