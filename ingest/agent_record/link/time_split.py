"""Where a task's time went. Each instant counts once, for the first layer that covers it."""

from collections.abc import Iterable
from typing import TypedDict

from agent_record.facts import Prompt
from agent_record.link.agents import Use
from agent_record.link.requests import LONGEST_SILENCE_MS
from agent_record.link.tasks import Task, Work

Span = tuple[int, int]


class TimeSplit(TypedDict):
    model_ms: int
    tool_ms: int
    subagent_ms: int
    waiting_ms: int
    approval_ms: int | None  # a part of waiting_ms


def split_time(task: Task, ended: int) -> TimeSplit:
    at = task.start[0]
    subagents = [work for work in task.subagents if not work.agent.is_helper]
    starters = {id(work.agent.started_by) for work in subagents}
    questions, tools, delegations = [], [], []
    for use in task.own.uses:
        if use.result is None:
            continue
        if use.call.asks_owner:
            questions.append((use.call.at, use.ended))
        elif use.call.awaits_agents or id(use) in starters:
            delegations.append((use.call.at, use.ended))
        else:
            tools.append((use.call.at, use.ended))
    turns, awaiting_background = _turns(task.own, at)
    background = []
    for work in subagents:
        background += _turns(work, *work.agent.span() or (at, at))[0]
        background += [(use.call.at, use.ended) for use in work.uses]

    canvas = _Canvas(at, ended)
    canvas.paint(questions)
    approval_ms = canvas.paint(_waits(task.own.uses))
    tool_ms = canvas.paint(tools)
    approval_ms += canvas.paint(_held_up_by_subagents(task.own, subagents, starters))
    subagent_ms = canvas.paint(delegations)
    model_ms = canvas.paint(turns)
    subagent_ms += canvas.paint(background)
    tool_ms += canvas.paint(awaiting_background)
    is_known = any(use.approval for work in (task.own, *subagents) for use in work.uses)
    return TimeSplit(
        model_ms=model_ms,
        tool_ms=tool_ms,
        subagent_ms=subagent_ms,
        waiting_ms=ended - at - model_ms - tool_ms - subagent_ms,
        approval_ms=approval_ms if is_known else None,
    )


def _waits(uses: Iterable[Use]) -> list[Span]:
    return [(wait.at, wait.at + wait.ms) for use in uses if (wait := use.approval) and wait.ms]


def _held_up_by_subagents(own: Work, subagents: list[Work], starters: set[int]) -> list[Span]:
    """When a subagent was at a permission prompt, and no other agent was at work."""
    if not (waits := [span for work in subagents for span in _waits(work.uses)]):
        return []
    busy = []
    for work in (own, *subagents):
        busy += [(request.began, request.response.ended) for request in work.requests]
        calls = [use for use in work.uses if not (use.call.awaits_agents or id(use) in starters)]
        busy += _without([(use.call.at, use.ended) for use in calls], _waits(calls))
    return _without(waits, busy)


def _without(spans: list[Span], others: list[Span]) -> list[Span]:
    edges = sorted(
        (at, side, change)
        for side, each in enumerate((spans, others))
        for start, end in each
        if end > start
        for at, change in ((start, 1), (end, -1))
    )
    left, depth, since = [], [0, 0], 0
    for at, side, change in edges:
        if depth[0] and not depth[1]:
            left.append((since, at))
        depth[side] += change
        since = at
    return left


def _turns(work: Work, at: int, last_line: int = 0) -> tuple[list[Span], list[Span]]:
    """When the agent was at work, and when it slept until background work woke it."""
    moments = [(use.ended or use.call.at, "") for use in work.uses]
    moments += [(use.call.at, "") for use in work.uses]
    turns, asleep = [], []
    for request in work.requests:
        moments.append((request.response.ended, ""))
        if request.response.ended - request.began > LONGEST_SILENCE_MS:
            turns.append((request.began, request.response.ended))
    for _, fact in work.conversation:
        if type(fact) is not Prompt or fact.origin in ("interrupt", "hook"):
            moments.append((fact.at, ""))
        elif not fact.queued and fact.origin != "instructions":
            moments.append((fact.at, fact.origin))
        else:
            moments.append((fact.at, "meanwhile"))
    began = last = at
    for moment, woken_by in sorted([*moments, (last_line, "")]):
        if moment <= last:
            continue
        if woken_by not in ("", "meanwhile") or moment - last > LONGEST_SILENCE_MS:
            turns.append((began, last))
            if woken_by == "notice":
                asleep.append((last, moment))
            began = moment
        elif woken_by:
            continue
        last = moment
    return [*turns, (began, last)], asleep


class _Canvas:
    def __init__(self, start: int, end: int) -> None:
        self.start, self.end = start, end
        self.spans: list[Span] = []
        self.covered = 0

    def paint(self, spans: list[Span]) -> int:
        """How much these spans cover that earlier ones did not."""
        if not spans:
            return 0
        self.spans = sorted(self.spans + spans)
        before, covered, reached, limit = self.covered, 0, self.start, self.end
        for start, end in self.spans:
            if end > reached and end > start and start < limit:
                end = end if end < limit else limit
                covered += end - (start if start > reached else reached)
                reached = end
        self.covered = covered
        return covered - before
