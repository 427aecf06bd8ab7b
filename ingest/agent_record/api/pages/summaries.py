"""A task in one line, and the sum of several."""

import sqlite3
from collections.abc import Sequence
from operator import attrgetter

from msgspec import Struct

from agent_record.api.rows import fetch

PROMPT_HEAD = 200
task_key = attrgetter("session", "task")

# Responses that went uncounted leave any sum they join short, as a floor does.
SPEND = """
case when coalesce(input_tokens, cache_read_tokens, cache_write_tokens, output_tokens) is not null
  then ifnull(input_tokens, 0) + ifnull(cache_read_tokens, 0) + ifnull(cache_write_tokens, 0)
    + ifnull(output_tokens, 0) end as tokens,
output_is_floor or (cost_is_floor and output_tokens is null) as tokens_are_floor,
cost, cost_is_floor"""
INDEXED = f"""{SPEND}, session, task, at, client, project, repository, branch, host,
failed_calls, refused_calls, invalid_calls"""


class Spend(Struct, gc=False):
    tokens: int | None
    tokens_are_floor: int
    cost: float | None
    cost_is_floor: int


class IndexedTask(Spend):
    """The little that the overview reads of every task."""

    session: str
    task: str
    at: str
    client: str | None
    project: str | None
    repository: str | None
    branch: str | None
    host: str | None
    failed_calls: int
    refused_calls: int
    invalid_calls: int  # those of the refused that the client rejected, which nobody denied


class TaskSummary(IndexedTask):
    number: int
    ms: int
    calls: int
    subagents: int
    failed_subagents: int
    prompt: str | None
    session_title: str | None


class Totals(Spend):
    tasks: int


_SUMMARIES = f"""
select {INDEXED}, number, ms, calls, subagents,
  case when subagents then (
    select count(*) from steps where session = tasks.session and task = tasks.task
      and step = 'agent' and subagent is not null and outcome = 'failed' and helper is null
  ) else 0 end as failed_subagents,
  substr(prompt, 1, {PROMPT_HEAD}) as prompt,
  (select substr(title, 1, 80) from sessions where id = session) as session_title
from tasks where session = :session"""


def session_summaries(db: sqlite3.Connection, session: str) -> list[TaskSummary]:
    return fetch(db, TaskSummary, f"{_SUMMARIES} order by number", {"session": session})


def task_summary(db: sqlite3.Connection, session: str, task: str) -> TaskSummary:
    sql = f"{_SUMMARIES} and task = :task"
    return fetch(db, TaskSummary, sql, {"session": session, "task": task})[0]


def add_up(tasks: Sequence[Spend]) -> Totals:
    tokens = [task.tokens for task in tasks if task.tokens is not None]
    costs = [task.cost for task in tasks if task.cost is not None]
    return Totals(
        tasks=len(tasks),
        tokens=sum(tokens) if tokens else None,
        tokens_are_floor=any(task.tokens_are_floor for task in tasks),
        cost=sum(costs) if costs else None,
        cost_is_floor=any(task.cost_is_floor for task in tasks),
    )
