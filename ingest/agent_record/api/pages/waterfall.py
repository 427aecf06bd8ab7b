"""A task's steps and follow-up messages as rows, each under what caused it."""

import sqlite3
from collections import defaultdict
from itertools import compress

from msgspec import Struct

from agent_record.api.pages.relations import Step, is_invalid, is_quick_read, judged_calls, retries
from agent_record.api.rows import fetch

LABEL_LENGTH = 100
MESSAGE = "message"


class ApprovalWait(Struct):
    start: int
    ms: int
    is_probable: int


class WaterfallRow(Struct, array_like=True, omit_defaults=True, kw_only=True, gc=False):
    """A task has thousands of these, so they travel as lists. Times are from the task's start."""

    id: str
    depth: int = 0
    agent: int
    step: str
    name: str | None
    label: str | None
    start: int
    ms: int | None
    outcome: str | None
    gate: str | None = None
    marks: tuple[str, ...] = ()
    cost: float | None = None
    approval: ApprovalWait | None = None


class AgentSummary(Struct):
    """The session's own agent, which has no `subagent` name, or one of its subagents."""

    step: str
    subagent: str | None
    agent_type: str | None
    title: str | None
    cost: float | None
    cost_is_floor: int | None
    parent: str | None
    failed_calls: int = 0


class Waterfall(Struct):
    rows: list[WaterfallRow]
    agents: list[AgentSummary]
    retries: dict[str, str]


def since_start(column: str) -> str:
    """SQL for the milliseconds from the parameter :start to a column's time."""
    return f"cast(round((julianday({column}) - julianday(:start)) * 86400000) as integer)"


_IN_TASK = "steps.session = :session and steps.task = :task and helper is null"
_AGENTS = f"""
select steps.id as step, subagent, steps.agent_type,
  substr(coalesce(detail, brief), 1, {LABEL_LENGTH}) as title, cost, cost_is_floor, parent
from steps left join sessions on sessions.id = subagent
where {_IN_TASK} and steps.step = 'agent'
order by subagent is not null, steps.at, steps.id"""
_WITHIN_PROJECT = """iif(
      :project <> ''
      and substr(target, 1, length(:project) + 1) in (:project || '/', :project || '\\'),
      substr(target, length(:project) + 2), target)"""
_STEPS = f"""
select id, subagent, caused_by, step, name,
  target, detail, {since_start("at")} as start, ms, outcome, code, gate,
  case step
    when 'gate' then coalesce(code, detail, repo)
    when 'verdict' then verdict
    when 'skill' then how
    when 'agent' then model
    else coalesce({_WITHIN_PROJECT}, substr(detail, 1, {2 * LABEL_LENGTH}),
      'git: ' || replace(git, ' ', ', '))
  end as text,
  carried_cost, critical
from steps where {_IN_TASK} order by at, start_order, id"""
_APPROVALS = f"""
select step, {since_start("at")} as start, ms, is_probable
from approvals where session = :session and task = :task"""
_MESSAGES = f"""
select kind, text, {since_start("at")} from prompts
where session = :session and task = :task and kind <> 'task' order by at, kind, text"""


def follow_ups(db: sqlite3.Connection, task: dict[str, str]) -> dict[str, tuple[str, str, int]]:
    """The kind, text and time of each message after the prompt, by an id that links can hold."""
    messages = enumerate(db.execute(_MESSAGES, task), 1)
    return {f"{MESSAGE}-{number}": (kind, text, at) for number, (kind, text, at) in messages}


def waterfall(db: sqlite3.Connection, task: dict[str, str]) -> Waterfall:
    """`task` holds the SQL parameters session, task, start and project."""
    agents = fetch(db, AgentSummary, _AGENTS, task)
    numbers = {agent.subagent: number for number, agent in enumerate(agents)}
    own_step = agents[numbers[None]].step if None in numbers else None
    agent_steps = {agent.subagent: agent.step for agent in agents}
    above = {it.step: agent_steps.get(it.parent, own_step) for it in agents if it.subagent}

    steps = fetch(db, Step, _STEPS, task)
    ids = {step.id for step in steps}
    judged = judged_calls(steps)
    approvals = dict(fetch(db, lambda step, **row: (step, ApprovalWait(**row)), _APPROVALS, task))
    children: defaultdict[str | None, list[WaterfallRow]] = defaultdict(list)
    for step in steps:
        agent, is_agent = numbers.get(step.subagent, -1), step.step == "agent"
        if (cause := judged.get(step.id, step.caused_by)) not in ids:
            cause = above.get(step.id) if is_agent else agent_steps.get(step.subagent, own_step)
        text = (is_agent and agents[agent].title) or step.text
        row = WaterfallRow(
            id=step.id, agent=agent, step=step.step, name=step.name,
            label=one_line(text, keep_end=step.target is not None), start=step.start, ms=step.ms,
            outcome=step.outcome, gate=step.gate, marks=_marks(step),
            cost=step.carried_cost and round(step.carried_cost, 6), approval=approvals.get(step.id),
        )  # fmt: skip
        if row.outcome == "failed" and row.step == "tool" and agent >= 0:
            agents[agent].failed_calls += 1
        children[cause].append(row)

    for id_, (kind, text, start) in follow_ups(db, task).items():
        row = WaterfallRow(
            id=id_, agent=numbers.get(None, -1), step=MESSAGE, name=kind, label=one_line(text),
            start=start, ms=0, outcome=None,
        )  # fmt: skip
        children[own_step].append(row)
    children[own_step].sort(key=lambda row: (row.start, row.step != MESSAGE))
    return Waterfall(_depth_first(children), agents, retries(steps))


def _marks(step: Step) -> tuple[str, ...]:
    holds = is_quick_read(step), is_invalid(step), step.critical
    return tuple(compress(("read", "invalid", "critical"), holds))


def one_line(text: str | None, keep_end: bool = False) -> str | None:
    if not text:
        return None
    line = " ".join(text.split())
    if len(line) <= LABEL_LENGTH:
        return line
    return f"…{line[-LABEL_LENGTH:]}" if keep_end else f"{line[:LABEL_LENGTH]}…"


def _depth_first(children: dict[str | None, list[WaterfallRow]]) -> list[WaterfallRow]:
    rows = []
    stack = children.pop(None, [])[::-1]
    while stack or children:
        # Rows that no root reaches are still shown, at the top level.
        stack = stack or children.popitem()[1][::-1]
        if stack:
            row = stack.pop()
            rows.append(row)
            for child in reversed(children.pop(row.id, ())):
                child.depth = row.depth + 1
                stack.append(child)
    return rows
