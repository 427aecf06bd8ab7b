"""What a pi or omp call asked for, how it ended, and what it ran or started."""

import re
from collections.abc import Iterator

import msgspec

from agent_record.facts import Call, Result, Spawn
from agent_record.readers.pi.shapes import BackgroundJob, Details, Message, text_of
from agent_record.readers.tool_input import ToolInput, first_text, tool_call

_PATCH_HEADING = re.compile(r"^\[(.+)#\w+\]\r?$", re.M)
_BLOCKED = re.compile(r'Tool "[^"]*" is blocked by')


def call_for(key: str, at: int, call_id: str, name: str, given: object) -> Call:
    call = tool_call(key, at, call_id, name, given)
    if name == "edit" and call.target is None and isinstance(given, ToolInput):
        heading = _PATCH_HEADING.search(first_text(given.input) or "")
        call.target = heading[1] if heading else None
    elif name == "hub" and isinstance(given, ToolInput):
        call.awaits_agents = given.op == "wait"
    return call


def yielded(given: object) -> str | None:
    """The report that an omp subagent ends with."""
    data = given.data if isinstance(given, ToolInput) else None
    return data if data is None or isinstance(data, str) else msgspec.json.encode(data).decode()


def result_for(key: str, at: int, message: Message) -> Result:
    result = Result(key, at, message.tool_call_id or "")
    if message.is_error:
        text = text_of(message.content)
        result.outcome, result.error = "failed", text or None
        if text.startswith("Tool call denied by user"):
            result.outcome, result.code = "refused", "user-rejected"
        elif _BLOCKED.match(text):
            result.outcome, result.code = "refused", "permission-rule"
    elif message.tool_name == "edit" and isinstance(message.details, Details):
        result.target = first_text(message.details.path)
    return result


def scripts_calls(key: str, began: int, at: int, message: Message) -> Iterator[Call | Result]:
    """What a script ran. They have durations but no times, so each starts with the script."""
    for number, ran in enumerate(message.nested_calls.calls if message.nested_calls else ()):
        own_key = f"{key}/{number}"
        call_id = ran.id or f"{message.tool_call_id}/{number + 1}"
        call = call_for(own_key, began, call_id, ran.name, ran.arguments)
        call.script = message.tool_call_id
        yield call
        ended = at if ran.duration_ms is None else min(began + round(ran.duration_ms), at)
        if ran.status == "ok":
            yield Result(own_key, ended, call_id)
        elif ran.status in ("error", "aborted", "cancelled"):
            yield Result(own_key, ended, call_id, "failed", ran.error)


def subagents_named(key: str, at: int, details: object, call_id: str | None) -> Iterator[Spawn]:
    """The subagents that a `task` call started, or that a later report says have failed."""
    if not isinstance(details, Details):
        return
    started = [*_jobs(details.progress), *_jobs(details.results)] if call_id else []
    for number, job in enumerate(started + _jobs(details.jobs)):
        failed = bool(
            job.exit_code or job.aborted or job.status in ("failed", "aborted", "cancelled")
        )
        name = job.id or job.job_id
        if name and job.type == "task" and (call_id or failed):
            yield Spawn(f"{key}/{number}", at, None, name, call_id, job.agent, failed)


def _jobs(listed: object) -> list[BackgroundJob]:
    try:
        return msgspec.convert(listed or [], list[BackgroundJob], strict=False)
    except msgspec.ValidationError:
        return []  # an extension's tool of the same name
