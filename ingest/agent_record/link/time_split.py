"""Where a task's time went. Each instant counts once, for the first layer that covers it."""

from bisect import bisect_right
from typing import TypedDict

from agent_record.facts import Prompt
from agent_record.link.tasks import Task, Work

Span = tuple[int, int]


class TimeSplit(TypedDict):
    model_ms: int
    tool_ms: int
    subagent_ms: int
    waiting_ms: int


def split_time(task: Task, ended: int) -> TimeSplit:
    at = task.start[0]
    subagents = [work for work in task.subagents if not work.agent.thread.helper]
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
    background = [
        turn for work in subagents if (span := work.agent.span()) for turn in _turns(work, *span)[0]
    ]
    canvas = _Canvas(at, ended)
    canvas.paint(questions)
    tool_ms = canvas.paint(tools)
    subagent_ms = canvas.paint(delegations)
    model_ms = canvas.paint(turns)
    subagent_ms += canvas.paint(background)
    tool_ms += canvas.paint(awaiting_background)
    waiting_ms = ended - at - model_ms - tool_ms - subagent_ms
    return TimeSplit(
        model_ms=model_ms, tool_ms=tool_ms, subagent_ms=subagent_ms, waiting_ms=waiting_ms
    )


def _turns(work: Work, at: int, last_line: int = 0) -> tuple[list[Span], list[Span]]:
    """When the agent was at work, and when it slept until background work woke it."""
    activity = [at, last_line, *[response.ended for _, response in work.responses]]
    activity += [use.ended or use.call.at for use in work.uses]
    wakes = []
    for _, fact in work.conversation:
        if type(fact) is not Prompt or fact.origin in ("interrupt", "hook"):
            activity.append(fact.at)
        elif fact.at > at and not fact.queued and fact.origin != "instructions":
            wakes.append((fact.at, fact.origin))
    activity.sort()
    turns, asleep = [], []
    for woke, origin in sorted(wakes):
        stopped = max(at, activity[bisect_right(activity, woke) - 1])
        turns.append((at, stopped))
        if origin == "notice":
            asleep.append((stopped, woke))
        at = woke
    turns.append((at, activity[-1]))
    return turns, asleep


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
