"""What a task's steps have to do with each other, beyond what caused them."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter

from msgspec import Struct

QUICK_MS = 3000
# A hook log may give whole seconds, and a client may write a call's line after its hook ran.
GATE_SLACK_MS = 1000
NEARBY_CALLS = 20

_READING_TOOL = re.compile(
    r"(read|grep|glob|ls|find|view|list|search)(_?(many_)?(files?|dir|directory))?|grep_search",
    re.IGNORECASE,
)
_HARMLESS = re.compile(r"""'[^']*'|"[^"$`]*"|2>&1|2> ?/dev/null""")
_SEPARATOR = re.compile(r"[;&|\n]+")
_READING_COMMAND = re.compile(
    r"\s*(cat|head|tail|nl|wc|ls|pwd|cd|rg|grep|find|echo|sed -n|git (status|log|show|diff|grep))"
    r"(?!.* -(delete|exec|i\b))(\s[^>`(]*)?"
)


class Step(Struct, gc=False):
    """A row of `steps`, timed from its task's start."""

    id: str
    subagent: str | None
    caused_by: str | None
    step: str
    name: str | None
    target: str | None
    detail: str | None
    start: int
    ms: int | None
    outcome: str | None
    code: str | None
    gate: str | None
    text: str | None
    carried_cost: float | None
    critical: int | None


def is_invalid(step: Step) -> bool:
    """Whether the client rejected the call itself, which is not anyone's denial."""
    return step.step == "tool" and step.outcome == "refused" and step.code == "host"


def is_quick_read(step: Step) -> bool:
    """Whether it only looked at files. In doubt it did more, so that no action is folded away."""
    if step.step != "tool" or step.outcome != "ok" or (step.ms or 0) > QUICK_MS:
        return False
    if _READING_TOOL.fullmatch(step.name or ""):
        return True
    if step.target:
        return False
    commands = _SEPARATOR.split(_HARMLESS.sub("x", step.detail or "").strip())
    return all(map(_READING_COMMAND.fullmatch, commands))


def judged_calls(steps: Sequence[Step]) -> dict[str, str]:
    """For each gate, the call of its agent that was starting. A hook log does not name it."""
    calls, judged = _calls_by_agent(steps), {}
    for gate in (step for step in steps if step.step == "gate"):
        own = calls[gate.subagent]
        after = bisect_right(own, gate.start + GATE_SLACK_MS, key=attrgetter("start"))
        fitting = [
            (abs(call.start - gate.start), call.id)
            for call in own[max(after - NEARBY_CALLS, 0) : after]
            if (call.ms is None or gate.start <= call.start + call.ms)
            and (
                gate.outcome == "ok"
                or call.gate
                or (call.outcome == "refused" and not is_invalid(call))
            )
        ]
        if fitting:
            judged[gate.id] = min(fitting)[1]
    return judged


def retries(steps: Sequence[Step]) -> dict[str, str]:
    """For each call that was stopped or failed, its agent's next call to do the same."""
    found = {}
    for calls in _calls_by_agent(steps).values():
        later: dict[object, str] = {}
        for call in reversed(calls):
            if not (call.target or call.detail):
                continue
            same = (call.name, call.target, call.detail)
            # What a hook stopped is often tried again in other words, such as a new message.
            alike = (call.name, call.target, *(call.detail or "").split(maxsplit=2)[:2])
            if call.outcome in ("failed", "refused") and (
                retry := later.get(same) or (call.gate and later.get(alike))
            ):
                found[call.id] = retry
            later[same] = later[alike] = call.id
    return found


def _calls_by_agent(steps: Iterable[Step]) -> defaultdict[str | None, list[Step]]:
    calls = defaultdict(list)
    for step in steps:
        if step.step == "tool":
            calls[step.subagent].append(step)
    return calls
