"""Marks the chain of responses, calls and subagents that decided when a task ended."""

from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter

from agent_record.link.agents import Agent, Use
from agent_record.link.requests import Request
from agent_record.link.tasks import Task, Work

LATE_LINES_MS = 2000  # a subagent may still write this long after its call has ended


def mark_critical_path(task: Task) -> None:
    children: defaultdict[Agent | None, list[Work]] = defaultdict(list)
    for work in task.subagents:
        if not work.agent.is_helper:
            children[work.agent.parent].append(work)
    on_path = [task.own]
    while on_path:
        work = on_path.pop()
        work.is_critical = True
        on_path += _walk_back(work, children[work.agent])


def _walk_back(work: Work, children: list[Work]) -> Iterator[Work]:
    """From the end, takes whatever ended last before the step just taken began.

    Yields the subagents that it takes.
    """
    steps: list[tuple[int, int, Request | Use | Work]] = [
        (request.response.ended, request.place, request)
        for request in work.requests
        if not (request.response.aside or request.response.several_requests)
    ]
    steps += [(use.ended or use.call.at, use.place, use) for use in work.uses]
    steps += [(_ended(child), -1, child) for child in children]
    steps.sort(key=itemgetter(0, 1), reverse=True)
    reached = awaited_from = steps[0][0] if steps else 0
    for ended, _, step in steps:
        if type(step) is Use:
            if ended <= reached:
                step.is_critical, reached = True, step.call.at
                awaited_from = reached if step.call.awaits_agents else awaited_from
        elif type(step) is Request:
            # A response may go on streaming after one of its calls has begun.
            if ended <= reached or step.began < reached:
                step.is_critical, reached = True, step.began
        elif type(step) is Work:
            use = step.agent.started_by
            if ended <= reached or ended > awaited_from or (use and use.is_critical):
                yield step
                if use:
                    use.is_critical = True
                began = use.call.at if use else (step.agent.span() or (ended,))[0]
                reached, awaited_from = min(reached, began), steps[0][0]


def _ended(child: Work) -> int:
    _, ended = child.agent.span() or (0, 0)
    use = child.agent.started_by
    return min(ended, use.ended) if use and ended <= use.ended + LATE_LINES_MS else ended
