"""A tool block holds a call and, once it has ended, its result."""

import re
from collections.abc import Iterator
from pathlib import Path

from agent_record.facts import Call, Result, Spawn
from agent_record.readers import diffs
from agent_record.readers.opencode.shapes import Block, Error, Metadata, State, Times
from agent_record.readers.tool_input import first_text, named, tool_call
from agent_record.readers.tool_output import exit_error, follow, output_text, path_parts, refuse
from agent_record.text.paths import NO_FILE

_NO_METADATA, _NO_TIMES = Metadata(), Times()
_STOPPED = re.compile(r"User aborted the command|terminated command after exceeding timeout")
_SAVED = re.compile(r"full output saved to:? ([^\n\]]+)", re.IGNORECASE)
_PART_ID = re.compile(r"prt_([0-9a-f]{9})")
_TAIL = 1000


def call_facts(
    block: Block, state: State, response: str, asked_at: int, root: Path
) -> Iterator[Call | Result | Spawn]:
    """`root` is the client's data folder, in which it keeps outputs that are too long."""
    if state.status in ("pending", "streaming"):
        return
    times, metadata = state.time or block.time or _NO_TIMES, state.metadata or _NO_METADATA
    call_id = block.call_id or block.id
    key, at = f"{call_id}@{response}", times.ran or times.start or times.created or asked_at
    if times.start and times.start == times.end:
        at = _made_at(block.id, asked_at, times.start)
    call = tool_call(key, at, call_id, block.tool or block.name, state.input)
    if call.name == "subagent":
        call.agent_type = named(state.input, "agent")
    yield call
    child = first_text(metadata.session_1, metadata.session_2)
    if child and call.name in ("task", "subagent"):
        yield Spawn(key, at, child, call=call_id)
    if state.status in ("completed", "error"):
        result = Result(key, times.end or times.completed or at, call_id)
        output = _output(state)
        if state.status == "error":
            _set_error(result, state.error)
            if result.code == "user-rejected":
                result.was_asked, result.approval_ms = True, max(result.at - at, 0)
        elif call.shell and _has_failed(metadata, output):
            code = metadata.exit if isinstance(metadata.exit, int) else None
            result.outcome, result.error = "failed", exit_error(code, output)
        else:
            result.output, result.diff = output, _diff(call, metadata)
        if metadata.truncated is True:
            _follow_output(result, output, metadata, root)
        yield result


def _made_at(part: str, earliest: int, latest: int) -> int:
    """Early versions stamp an aborted call's start anew. Its part's id has the low bits of it."""
    found = _PART_ID.match(part)
    age = (latest - int(found[1], 16)) % 2**36 if found else 0
    return latest - age if latest - age >= earliest else latest


def _output(state: State) -> str:
    files = [{"image_url": each.get("url")} for each in state.attachments or ()]
    output = state.output or output_text(state.content)
    return output_text([output, *files]) if files else output


def _set_error(result: Result, error: str | Error | None) -> None:
    kind, text = (error.type, error.message) if isinstance(error, Error) else (None, error)
    result.outcome, result.error = "failed", text and text.removeprefix("Error: ")
    opening = (result.error or "")[:80]
    if re.search("user (rejected permission|declined|dismissed)", opening):
        refuse(result, "user-rejected")
    elif kind == "permission.rejected" or "specified a rule" in opening:
        refuse(result, "permission-rule")


def _has_failed(metadata: Metadata, output: str) -> bool:
    """The client calls every command that it ran completed."""
    if isinstance(metadata.exit, int):
        return metadata.exit != 0
    return metadata.timeout is True or _STOPPED.search(output[-_TAIL:]) is not None


def _diff(call: Call, metadata: Metadata) -> str | None:
    files = metadata.files if isinstance(metadata.files, list) else []
    found = []
    for file in files:
        path = (len(files) == 1 and call.target) or named(file, "filePath", "file")
        if path and (hunks := named(file, "patch", "diff")):
            change, moved_to = named(file, "status", "type"), named(file, "movePath")
            before = NO_FILE if change in ("add", "added") else path
            after = NO_FILE if change in ("delete", "deleted") else moved_to or path
            found.append(diffs.file_diff(before, after, hunks))
    if call.target and not files:
        if isinstance(metadata.diff, str):
            return diffs.file_diff(call.target, call.target, metadata.diff)
        if metadata.exists is False:
            return diffs.written(call.target, named(call.input, "content") or "", is_new=True)
    return "".join(found) or None


def _follow_output(result: Result, output: str, metadata: Metadata, root: Path) -> None:
    saved = _SAVED.search(output[-_TAIL:])
    parts = path_parts(first_text(metadata.output_path, saved and saved[1]) or "")
    if parts[-2:-1] == ["tool-output"]:
        follow(result, root / "tool-output", parts[-1])
    elif parts[-3:-2] == ["shell"]:
        follow(result, root / "shell", *parts[-2:])
