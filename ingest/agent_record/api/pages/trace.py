"""The task page: one task, without the long text of its steps."""

import sqlite3
from itertools import accumulate, pairwise
from typing import Any

from msgspec import Struct

from agent_record.api.gaps import GapSummary, gaps_of
from agent_record.api.pages.profile import Cost, Finding, ResponseBar, costs, findings, responses
from agent_record.api.pages.session import Session, describe_session
from agent_record.api.pages.summaries import TaskSummary, task_summary
from agent_record.api.pages.waterfall import MESSAGE, AgentSummary, WaterfallRow, waterfall
from agent_record.api.rows import fetch
from agent_record.text.markdown import Node, tree

LONG_MS = 5 * 60_000
LONG_FOR_OWNER_MS = 20_000


class TaskDetail(Struct):
    prompt: str | None
    reply: list[Node] | None
    model_ms: int
    tool_ms: int
    subagent_ms: int
    waiting_ms: int
    approval_ms: int | None
    input_tokens: int | None
    cache_read_tokens: int | None
    cache_write_tokens: int | None
    output_tokens: int | None
    output_is_floor: int
    previous: str | None
    next: str | None
    of: int


class Trace(Struct):
    session: Session
    task: TaskSummary
    detail: TaskDetail
    gaps: list[GapSummary]
    rows: list[WaterfallRow]
    agents: list[AgentSummary]
    retries: dict[str, str]
    responses: list[ResponseBar]
    costs: list[Cost]
    findings: list[Finding]
    commits: list[tuple[str, str | None]]  # the step, and the hash if it printed one
    pull_requests: list[str]
    waits: list[tuple[int, int]]
    subagent: str | None = None


_DETAIL = """
select prompt, reply, model_ms, tool_ms, subagent_ms, waiting_ms, approval_ms,
  input_tokens, cache_read_tokens, cache_write_tokens, output_tokens, output_is_floor,
  (select task from tasks where session = :session and number < this.number order by number desc)
    as previous,
  (select task from tasks where session = :session and number > this.number order by number)
    as next,
  (select max(number) from tasks where session = :session) as "of"
from tasks as this where session = :session and task = :task"""
_COMMITS = "select step, hash from commits where session = :session and task = :task order by at"
_PULL_REQUESTS = """
select url from pull_requests where session = :session and task = :task
group by url order by min(at)"""


def trace_page(
    db: sqlite3.Connection, session: str, task: str, subagent: str | None = None
) -> Trace:
    """With `subagent`, the page draws that one and all below it."""
    summary = task_summary(db, session, task)
    parameters = {"session": session, "task": task, "start": summary.at}
    parameters["project"] = summary.project or ""
    drawn = waterfall(db, parameters)
    timed = responses(db, parameters, drawn.agents)
    return Trace(
        session=describe_session(db, session),
        task=summary,
        detail=fetch(db, _detail, _DETAIL, parameters)[0],
        gaps=gaps_of(db, session, task, subagent),
        rows=drawn.rows,
        agents=drawn.agents,
        retries=drawn.retries,
        responses=timed,
        costs=costs(db, parameters),
        findings=findings(db, parameters),
        commits=db.execute(_COMMITS, parameters).fetchall(),
        pull_requests=[url for (url,) in db.execute(_PULL_REQUESTS, parameters)],
        waits=_long_waits(drawn.rows, timed),
        subagent=subagent,
    )


def _detail(reply: str | None, **columns: Any) -> TaskDetail:
    return TaskDetail(reply=tree(reply) if reply else None, **columns)


def _long_waits(rows: list[WaterfallRow], timed: list[ResponseBar]) -> list[tuple[int, int]]:
    """Stretches in which no call runs and no model is at work, to fold up."""
    messages = {row.start for row in rows if row.step == MESSAGE}
    starters = {
        row.id for row, below in pairwise(rows) if below.step == "agent" and below.depth > row.depth
    }
    busy = [(response.began, response.ended) for response in timed if not response.several_requests]
    for row in rows:
        end = row.start + (row.ms or 0)
        if row.step != "tool" or row.id in starters:
            busy += [(row.start, row.start), (end, end)]
        elif wait := row.approval:
            busy += [(row.start, wait.start), (wait.start + wait.ms, end)]
        else:
            busy.append((row.start, end))
    busy.sort()
    reached = accumulate((end for _, end in busy), max)
    return [
        (start, end)
        for start, (end, _) in zip(reached, busy[1:], strict=False)
        if end - start >= (LONG_FOR_OWNER_MS if end in messages else LONG_MS)
    ]
