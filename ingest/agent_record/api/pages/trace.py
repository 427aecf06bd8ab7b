"""The timeline page: one task, without the long text of its steps."""

import sqlite3
from heapq import nlargest
from itertools import pairwise
from operator import attrgetter

from msgspec import Struct

from agent_record.api.gaps import GapSummary, gaps_of
from agent_record.api.pages.session import Session, describe_session
from agent_record.api.pages.summaries import TaskSummary, task_summary
from agent_record.api.pages.waterfall import (
    MESSAGE,
    AgentSummary,
    Waterfall,
    WaterfallRow,
    since_start,
    waterfall,
)
from agent_record.api.rows import fetch

RANKED = 4
LONG_MS = 5 * 60_000
LONG_FOR_OWNER_MS = 20_000


class TaskDetail(Struct):
    prompt: str | None
    reply: str | None
    model_ms: int
    tool_ms: int
    subagent_ms: int
    waiting_ms: int
    input_tokens: int | None
    cache_read_tokens: int | None
    cache_write_tokens: int | None
    output_tokens: int | None
    output_is_floor: int
    previous: str | None
    next: str | None
    of: int


class Context(Struct):
    """One entry in each list per counted response: when it began, its input, and whose it is."""

    starts: list[int]
    sizes: list[int]
    agents: list[int]
    peak: int


class Trace(Struct):
    session: Session
    task: TaskSummary
    detail: TaskDetail
    gaps: list[GapSummary]
    rows: list[WaterfallRow]
    agents: list[AgentSummary]
    context: Context
    waits: list[tuple[int, int]]
    slowest: list[str]
    costliest: list[int]
    subagent: str | None = None


_DETAIL = """
select prompt, reply, model_ms, tool_ms, subagent_ms, waiting_ms,
  input_tokens, cache_read_tokens, cache_write_tokens, output_tokens, output_is_floor,
  (select task from tasks where session = :session and number < this.number order by number desc)
    as previous,
  (select task from tasks where session = :session and number > this.number order by number)
    as next,
  (select max(number) from tasks where session = :session) as "of"
from tasks as this where session = :session and task = :task"""
_RESPONSES = f"""
select {since_start("at")},
  ifnull(input_tokens, 0) + ifnull(cache_read_tokens, 0) + ifnull(cache_write_tokens, 0), subagent
from responses where session = :session and task = :task order by at"""


def trace_page(
    db: sqlite3.Connection, session: str, task: str, subagent: str | None = None
) -> Trace:
    """With `subagent`, the page draws that one and all below it."""
    summary = task_summary(db, session, task)
    parameters = {"session": session, "task": task, "start": summary.at}
    parameters["project"] = summary.project or ""
    drawn = waterfall(db, parameters)
    responses = db.execute(_RESPONSES, parameters).fetchall()
    numbers = {agent.subagent: number for number, agent in enumerate(drawn.agents)}
    counted = [
        (at, size, numbers[name]) for at, size, name in responses if size and name in numbers
    ]
    starts, sizes, agents = ([point[column] for point in counted] for column in range(3))
    costs = {number: agent.cost for number, agent in enumerate(drawn.agents) if agent.cost}
    return Trace(
        session=describe_session(db, session),
        task=summary,
        detail=fetch(db, TaskDetail, _DETAIL, parameters)[0],
        gaps=gaps_of(db, session, task, subagent),
        rows=drawn.rows,
        agents=drawn.agents,
        context=Context(starts, sizes, agents, peak=max(sizes, default=0)),
        waits=_long_waits(drawn.rows, {at for at, _, _ in responses}),
        slowest=_slowest(drawn),
        costliest=nlargest(RANKED, costs, key=costs.__getitem__),
        subagent=subagent,
    )


def _long_waits(rows: list[WaterfallRow], responses: set[int]) -> list[tuple[int, int]]:
    """Stretches in which nothing starts or ends, to fold up. One for the owner hides no work."""
    messages = {row.start for row in rows if row.step == MESSAGE}
    moments = responses | {row.start for row in rows} | {row.start + (row.ms or 0) for row in rows}
    return [
        (start, end)
        for start, end in pairwise(sorted(moments))
        if end - start >= (LONG_FOR_OWNER_MS if end in messages else LONG_MS)
    ]


def _slowest(drawn: Waterfall) -> list[str]:
    """Subagents, which last longest, get half the places. Each stands for the call that waited."""
    starters = {
        row.id
        for row, below in pairwise(drawn.rows)
        if below.step == "agent" and below.depth > row.depth
    }
    timed = [row for row in drawn.rows if row.ms]
    calls = [row for row in timed if row.step == "tool" and row.id not in starters]
    subagents = [row for row in timed if row.step == "agent" and drawn.agents[row.agent].subagent]
    by_ms = attrgetter("ms")
    ranked = nlargest(RANKED, calls + nlargest(RANKED // 2, subagents, key=by_ms), key=by_ms)
    return [row.id for row in ranked]
