"""Cuts a session's facts down to some of its tasks."""

from bisect import bisect

from msgspec.structs import replace

from agent_record.facts import (
    AnyFact,
    Damage,
    Gate,
    Prompt,
    PullRequest,
    Response,
    Result,
    Say,
    Spawn,
    Verdict,
)
from agent_record.link import code
from agent_record.link.agents import LAST, Agent, happened_by
from agent_record.link.context import context_after
from agent_record.link.rows import SessionRows
from agent_record.link.tasks import Task, Tasks
from agent_record.link.usage import subtract_included


def keep_tasks(tasks: Tasks, below: list[Agent], chosen: set[str], ended: int) -> list[Agent]:
    """Drop the root's other facts, and return those of the agents below it that stay."""
    root = tasks.root
    kept = [agent for agent in below if (task := _task_of(agent, tasks)) and task.id in chosen]
    staying = set(kept)
    dropped = [agent for agent in below if agent not in staying]
    is_kept = {
        name: agent in staying
        for agent in (*dropped, *kept)
        for name in (agent.thread.id, agent.thread.name)
    }
    own = [task for task in tasks.tasks if task.id in chosen]
    opened = sorted((task.start[1], task.id) for task in tasks.tasks)
    calls = {id(use.result): (use.call.at, use.place) for use in root.uses}
    code.add_rows(rows := SessionRows(), tasks, root.thread)
    pulls = {pull.url for pull in rows.pull_requests if pull.task in chosen}

    def stays(place: int, fact: AnyFact) -> bool:
        position = fact.at, place
        if type(fact) is Result:
            position = calls.get(id(fact), position)
        elif type(fact) is Gate or type(fact) is Verdict:
            position = happened_by(fact), LAST
        elif type(fact) is Spawn:
            if (named := fact.child or fact.name) in is_kept:
                return is_kept[named]
        elif type(fact) is Say:  # a reply goes by the order of lines, whatever the clock did
            _, task = opened[max(bisect(opened, (place, "")) - 1, 0)]
            return task in chosen and fact.at <= ended
        elif type(fact) is Damage:
            return True
        elif type(fact) is PullRequest and fact.url not in pulls:
            return False  # a client repeats its note in each later task
        return tasks.running_at(*position).id in chosen

    thread = root.thread
    openings = [_keep_id(task, thread.facts) for task in own]
    thread.earlier = context_after(thread.facts[: max(own[0].start[1], 0)], thread.earlier)
    thread.facts = [fact for place, fact in enumerate(thread.facts) if stays(place, fact)]
    _leave_out_usage(root, dropped)
    if own[0] is not tasks.tasks[0] and openings[0]:
        _keep_kinds(openings[0], thread.facts)
    thread.branch = None
    thread.at, thread.ended = own[0].start[0], ended
    return kept


def _task_of(agent: Agent, tasks: Tasks) -> Task | None:
    """An agent that only a hook log names is a gap in the task of its first event."""
    events = agent.hook_events
    return tasks.task_of_agent.get(agent) or (tasks.find(events[0].at) if events else None)


def _keep_id(task: Task, facts: list[AnyFact]) -> Prompt | None:
    """A turn id that an earlier task took would be free once that task has gone."""
    opening = facts[task.start[1]]
    if type(opening) is not Prompt:
        return None
    opening.turn = opening.turn and task.id
    return opening


def _keep_kinds(opening: Prompt, facts: list[AnyFact]) -> None:
    """The agent had spoken before, so a message that follows at once is no mere addition."""
    place = facts.index(opening) + 1
    for fact in facts[place:]:
        if type(fact) is Say:
            return
        if type(fact) is Prompt and fact.origin == "typed" and not fact.queued:
            facts.insert(place, Say(f"{opening.key}:spoken", opening.at, None, size=0))
            return


def _leave_out_usage(root: Agent, dropped: list[Agent]) -> None:
    """Link will not find the dropped subagents whose usage a response includes."""
    gone = {agent.thread.id for agent in dropped}
    facts = root.thread.facts
    for place, fact in enumerate(facts):
        if type(fact) is Response and gone.intersection(fact.includes):
            root.responses = [(0, replace(fact, includes=tuple(gone.intersection(fact.includes))))]
            subtract_included([root, *(Agent(each.thread, root.root) for each in dropped)])
            others = tuple(each for each in fact.includes if each not in gone)
            facts[place] = replace(root.responses[0][1], includes=others)
