"""What a pi or omp call asked for, how it ended, and what it ran or started."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from agent_record.facts import Call, Result, Spawn
from agent_record.readers import diffs
from agent_record.readers.pi.shapes import BackgroundJob, Block, Details, Message
from agent_record.readers.tool_input import first_text, named, tool_call
from agent_record.readers.tool_output import base64_binary, follow, output_text, refuse

_PATCH_HEADING = re.compile(r"^\[(.+)#\w+\]\r?$", re.M)
_BLOCKED = re.compile(r'Tool "[^"]*" is blocked by')
_REPLACED_IN = re.compile(r"Successfully replaced .+? in (.+?)\.(?: Changed .*)?$")


def call_for(key: str, at: int, call_id: str, name: str, given: object) -> Call:
    call = tool_call(key, at, call_id, name, given)
    if name == "edit" and call.target is None:
        heading = _PATCH_HEADING.search(named(given, "input") or "")
        call.target = heading[1] if heading else None
    call.awaits_agents = name == "wait" or (name == "hub" and named(given, "op") == "wait")
    return call


def yielded(given: object) -> str | None:
    """The report that an omp subagent ends with."""
    data = given.get("data") if isinstance(given, dict) else None
    return data if data is None or isinstance(data, str) else msgspec.json.encode(data).decode()


def result_for(key: str, at: int, message: Message, transcript: Path) -> Result:
    blocks = message.content if isinstance(message.content, list) else [Block(text=message.content)]
    text = output_text([each.text or base64_binary(each.mime_type, each.data) for each in blocks])
    details = message.details if isinstance(message.details, Details) else Details()
    result = Result(key, at, message.tool_call_id or "", output=text)
    if message.is_error:
        result.outcome, result.error = "failed", text or None
        if text.startswith("Tool call denied by user"):
            refuse(result, "user-rejected")
        elif _BLOCKED.match(text):
            refuse(result, "permission-rule")
    elif message.tool_name == "edit":
        result.target, result.diff = first_text(details.path), _diff(details, text)
    ran = details.wall_time_ms if message.duration_ms is None else message.duration_ms
    if isinstance(ran, int | float) and 0 <= ran < 2**40:
        result.ran_ms = round(ran)
    # pi puts a long output in the temporary folder, and omp in one named after the session.
    truncation = details.meta.get("truncation") if isinstance(details.meta, dict) else None
    if artifact := named(truncation, "artifactId"):
        name = f"{artifact}.{message.tool_name}.log"
        if not follow(result, transcript.parent, transcript.name.partition(".jsonl")[0], name):
            follow(result, transcript.parent, name)  # a subagent shares its parent's
    return result


def _diff(details: Details, output: str) -> str | None:
    if isinstance(details.per_file_results, list):
        edits = [(named(each, "path"), named(each, "diff")) for each in details.per_file_results]
    else:
        said = _REPLACED_IN.match(output)
        path = first_text(details.path, said and said[1])
        edits = [(path, first_text(details.patch, details.diff))]
    found = [
        diffs.file_diff(path, path, diff)
        if diff.startswith("--- ")
        else diffs.from_numbered(path, diff)
        for path, diff in edits
        if path and diff
    ]
    return "".join(filter(None, found)) or None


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
            yield Result(own_key, ended, call_id, size=0)
        elif ran.status in ("error", "aborted", "cancelled"):
            yield Result(own_key, ended, call_id, "failed", ran.error, size=0)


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
            own = f"{key}/{number}"
            yield Spawn(own, at, name=name, call=call_id, agent_type=job.agent, failed=failed)


def _jobs(listed: object) -> list[BackgroundJob]:
    try:
        return msgspec.convert(listed or [], list[BackgroundJob], strict=False)
    except msgspec.ValidationError:
        return []  # an extension's tool of the same name
