"""What the task page draws of a task's cost: its responses, its causes and its findings."""

import sqlite3

from msgspec import Struct

from agent_record.api.pages.waterfall import AgentSummary, since_start
from agent_record.api.rows import fetch

# From the bottom of the stack. static/trace/context.js names them in the same order.
LAYERS = ("base", "summary", "history", "output", "result", "message", "other")
MARKED_MISS = 5000  # tokens, as for a finding


class ResponseBar(Struct, array_like=True, omit_defaults=True, gc=False):
    """One of an agent's own responses. Times are from the task's start."""

    agent: int
    began: int
    ended: int
    context: int
    several_requests: int
    layers: list[int] | None = None
    miss_cost: float | None = None
    is_miss: bool = False


class Cost(Struct):
    subagent: str | None
    cause: str
    title: str
    meaning: str
    cost: float


class Finding(Struct):
    kind: str
    title: str
    advice: str
    subagent: str | None
    step: str | None
    start: int
    cost: float | None
    ms: int | None
    detail: str


_RESPONSES = f"""
select subagent, {since_start("began")}, {since_start("ended")},
  ifnull(input_tokens, 0) + ifnull(cache_read_tokens, 0) + ifnull(cache_write_tokens, 0),
  several_requests, nullif(round(miss_cost, 6), 0), missed_tokens >= {MARKED_MISS},
  {", ".join(f"{layer}_layer" for layer in LAYERS)}
from responses where session = :session and task = :task and not aside order by began"""
_COSTS = """
select subagent, cause, title, meaning, cost from costs join cost_causes using (cause)
where session = :session and task = :task"""
# A wrong result comes first, then money, then time.
_FINDINGS = f"""
select kind, title, advice, subagent, step, {since_start("at")} as start, cost, ms, detail
from findings join finding_kinds using (kind) where session = :session and task = :task
window by_kind as (partition by kind)
order by kind = 'hidden_failure' desc, sum(cost) over by_kind desc, sum(ms) over by_kind desc,
  kind, cost desc, ms desc, at
"""


def responses(
    db: sqlite3.Connection, task: dict[str, str], agents: list[AgentSummary]
) -> list[ResponseBar]:
    numbers = {agent.subagent: number for number, agent in enumerate(agents)}
    return [
        ResponseBar(
            agent=numbers[name], began=began, ended=ended, context=context,
            several_requests=several, layers=None if layers[0] is None else layers,
            miss_cost=miss_cost, is_miss=bool(is_miss),
        )
        for name, began, ended, context, several, miss_cost, is_miss, *layers in db.execute(
            _RESPONSES, task
        )
        if name in numbers
    ]  # fmt: skip


def costs(db: sqlite3.Connection, task: dict[str, str]) -> list[Cost]:
    return fetch(db, Cost, _COSTS, task)


def findings(db: sqlite3.Connection, task: dict[str, str]) -> list[Finding]:
    return fetch(db, Finding, _FINDINGS, task)
