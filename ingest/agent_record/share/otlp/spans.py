"""Turns the rows of a snapshot into spans, with OpenTelemetry's GenAI attributes."""

import re
import sqlite3
from collections.abc import Iterator, Mapping
from itertools import starmap
from typing import NamedTuple, TypeVar

import msgspec
from xxhash import xxh3_64_hexdigest, xxh3_128_hexdigest

from agent_record.link.rows import Row, SessionRow, StepRow, TaskRow
from agent_record.store.rows import ROW_TYPES
from agent_record.times import from_iso

Value = str | bool | int | float
Attributes = dict[str, Value | None]  # None is left out
RowT = TypeVar("RowT", bound=Row)
_TABLES = {row_type: table for table, row_type in ROW_TYPES.items()}

PROVIDERS = {
    "anthropic": "claude",
    "openai": r"gpt|codex|o\d",
    "x_ai": "grok",
    "gcp.gemini": "gemini",
    "deepseek": "deepseek",
    "mistral_ai": "mistral|devstral|codestral",
}
STEP_COLUMNS = (
    "step", "task", "subagent", "outcome", "code", "target", "detail", "git", "git_nested", "gate",
    "how", "repo", "verdict", "cost",
)  # fmt: skip
STEP_FLAGS = ("helper", "output_is_floor", "cost_is_floor")
TASK_COLUMNS = (
    "ms", "calls", "failed_calls", "refused_calls", "subagents", "cost", "model_ms", "tool_ms",
    "subagent_ms", "waiting_ms",
)  # fmt: skip


class Service(NamedTuple):
    """The client that did the work, which becomes the spans' resource."""

    name: str
    version: str | None


class Span(NamedTuple):
    service: Service
    trace_id: str  # ids are hexadecimal
    id: str
    parent: str | None
    name: str
    start: int  # nanoseconds since 1970
    end: int
    attributes: Mapping[str, Value]
    error: str | None  # None when the step did not fail, and empty when its text is withheld


def spans(db: sqlite3.Connection) -> Iterator[Span]:
    """One task after another, the earliest first."""
    agents = {row.id: row for row in _rows(db, SessionRow, "")}
    for task in _rows(db, TaskRow, "order by at, session, number"):
        where = "where session = ? and task = ? order by step != 'agent', at, start_order, id"
        steps = _rows(db, StepRow, where, task.session, task.task)
        gaps = db.execute(
            "select distinct kind from gaps where session = ? and (task = ? or task is null)"
            " order by kind",
            [task.session, task.task],
        )
        yield from _trace(task, steps, agents, " ".join(kind for (kind,) in gaps))


def _rows(db: sqlite3.Connection, row_type: type[RowT], rest: str, *values: str) -> list[RowT]:
    sql = f"select {', '.join(row_type.__struct_fields__)} from {_TABLES[row_type]} {rest}"
    return list(starmap(row_type, db.execute(sql, values)))


def _trace(
    task: TaskRow, steps: list[StepRow], agents: Mapping[str, SessionRow], gaps: str
) -> Iterator[Span]:
    trace_id = xxh3_128_hexdigest(f"{task.session}\0{task.task}".encode())
    session = agents[task.session]
    service = Service(session.client or "unknown_service", session.version)
    runs = {step.subagent or task.session: step for step in steps if step.step == "agent"}
    if task.session not in runs:  # only its subagents' transcripts were read
        runs[task.session] = StepRow(
            id=xxh3_64_hexdigest(trace_id.encode()), session=task.session, subagent=None,
            task=task.task, step="agent", at=task.at, ended=task.ended,
        )  # fmt: skip
        steps = [runs[task.session], *steps]
    root, ids = runs[task.session], {step.id for step in steps}
    for step in steps:
        agent = agents[step.subagent or step.session]
        attributes = _step_attributes(step, session)
        ended = step.ended or step.at
        if step.step == "agent":
            above = runs.get(agent.parent or "", root)
            name = step.agent_type or service.name
            attributes |= _agent_attributes(step, name)
            if step is root:
                attributes |= _task_attributes(task, session, gaps)
            else:
                attributes |= _messages(agent.brief, agent.report)
            name = f"invoke_agent {name}"
            ended = step.ended or (task.ended if step is root else agent.ended) or step.at
        else:
            above = runs.get(agent.id, root)
            operation = "execute_tool" if step.step == "tool" else step.step
            name = f"{operation} {step.name or step.gate or step.verdict or ''}".rstrip()
            attributes |= _tool_attributes(step) if step.step == "tool" else {}
        parent = step.caused_by if step.caused_by in ids else above.id
        yield Span(
            service=service,
            trace_id=trace_id,
            id=step.id,
            parent=None if step is root else parent,
            name=name,
            start=_nanoseconds(step.at),
            end=_nanoseconds(ended),
            attributes={key: value for key, value in attributes.items() if value is not None},
            error=(step.error or step.code or "") if "error.type" in attributes else None,
        )


def _step_attributes(step: StepRow, session: SessionRow) -> Attributes:
    attributes: Attributes = {
        "gen_ai.conversation.id": step.session,
        "session.id": step.session,
        "agent_record.project": session.project,
        "agent_record.skill": step.name if step.step == "skill" else None,
        "agent_record.unfinished": True if step.ended is None else None,
    }
    for column in STEP_COLUMNS:
        attributes[f"agent_record.{column}"] = getattr(step, column)
    for column in STEP_FLAGS:
        attributes[f"agent_record.{column}"] = True if getattr(step, column) else None
    if step.outcome in ("failed", "refused"):
        attributes["error.type"] = step.outcome
    return attributes


def _agent_attributes(step: StepRow, name: str) -> Attributes:
    # The conventions count cached tokens as input. The record keeps the three apart.
    inputs = [step.input_tokens, step.cache_read_tokens, step.cache_write_tokens]
    providers = (
        provider
        for provider, models in PROVIDERS.items()
        if re.search(rf"\b({models})", step.model or "")
    )
    return {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.provider.name": next(providers, None),
        "gen_ai.agent.name": name,
        "gen_ai.agent.id": step.subagent or step.session,
        "gen_ai.agent.description": step.detail,
        "agent_record.detail": None,
        "gen_ai.request.model": step.model,
        "gen_ai.usage.input_tokens": None if inputs == [None] * 3 else sum(filter(None, inputs)),
        "gen_ai.usage.cache_read.input_tokens": step.cache_read_tokens,
        "gen_ai.usage.cache_write.input_tokens": step.cache_write_tokens,
        # Its name before the conventions changed, and the only one that many receivers know.
        "gen_ai.usage.cache_creation.input_tokens": step.cache_write_tokens,
        "gen_ai.usage.output_tokens": step.output_tokens,
    }


def _task_attributes(task: TaskRow, session: SessionRow, gaps: str) -> Attributes:
    totals = {f"agent_record.task_{column}": getattr(task, column) for column in TASK_COLUMNS}
    return _messages(task.prompt, task.reply) | totals | {
        "agent_record.task_cost_is_floor": True if task.cost_is_floor else None,
        "agent_record.title": session.title,
        "agent_record.gaps": gaps or None,
        "session.previous_id": session.continues,
        "vcs.ref.head.name": session.branch,
    }  # fmt: skip


def _tool_attributes(step: StepRow) -> Attributes:
    given = {name: text for name in ("target", "detail") if (text := getattr(step, name))}
    return {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": step.name,
        "gen_ai.tool.call.id": step.call,
        "gen_ai.tool.call.arguments": _json(given) if given else None,
    }


def _messages(prompt: str | None, reply: str | None) -> Attributes:
    def message(text: str | None, **fields: str) -> str | None:
        return _json([{**fields, "parts": [{"type": "text", "content": text}]}]) if text else None

    return {
        "gen_ai.input.messages": message(prompt, role="user"),
        "gen_ai.output.messages": message(reply, role="assistant", finish_reason="stop"),
    }


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _nanoseconds(moment: str) -> int:
    """OTLP's clock has 64 bits."""
    return min(from_iso(moment) * 1_000_000, 2**63 - 1)
