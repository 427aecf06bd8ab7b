"""Claude Code's tool calls and their results."""

import re
from pathlib import Path

import msgspec

from agent_record.facts import Call, Result, natural_key
from agent_record.readers import diffs
from agent_record.readers.base import Unreadable, skills_read
from agent_record.readers.claude.shapes import Block, Hunk, Line, Permission, ToolUseResult
from agent_record.readers.tool_input import named, with_edit
from agent_record.readers.tool_output import follow, output_text, path_parts, replace_preview

AGENT_TOOLS = ("Agent", "Task")
_SHELLS = ("Bash", "PowerShell")
_QUESTIONS = ("AskUserQuestion", "ExitPlanMode")
_FILE_TOOLS = ("Read", "Edit", "Write", "MultiEdit", "NotebookEdit", "NotebookRead")
_ABOUT = ("command", "pattern", "url", "query", "description")
_HOOK_BLOCK = re.compile(
    r"(?:<tool_use_error>)?(?:Error: )?(?:Hook )?"
    r"(?:PreToolUse:(\S+) (?:hook|denied)|(\S+) operation blocked by hook)"
)
# Versions that write no denial kind use the same words as those that do.
_REFUSALS = re.compile(
    r"(?P<user>The user doesn't want to (?:proceed|take)|Claude requested permissions to)"
    r"|(?P<rule>Permission (?:to \w+ [\s\S]*(?:has been|was) (?:auto-)?denied|for this))"
    r"|(?P<host><tool_use_error>|InputValidationError)"
)
_CODES = {"user": "user-rejected", "rule": "permission-rule", "host": "host"}
_PREVIEWS = ("<persisted-output>", "Error: result (")
_SAVED_TO = re.compile(r"saved to:? (.+?[/\\]tool-results[/\\][\w.-]*\w)")
_decode_hunks = msgspec.json.Decoder(list[Hunk]).decode


def read_call(block: Block, at: int) -> Call:
    name, given = block.name, block.input or {}
    if not block.id or not name:
        raise Unreadable("a call in it has no id or name")
    call = Call(natural_key(block.id, at), at, block.id, name, input=block.input)
    if name in _SHELLS:
        call.detail, call.shell = named(given, "command"), True
    elif name == "Skill":
        call.target = named(given, "skill", "command")
        call.skills = (call.target.lstrip("/"),) if call.target else ()
        call.how = "model"
    elif path := named(given, "file_path", "notebook_path"):
        call.target, call.is_instant = path, name in _FILE_TOOLS
        if name == "Read":
            call.skills = skills_read(path)
        elif name == "Write" and isinstance(text := given.get("content"), str):
            with_edit(call, path, diffs.written, text)
        elif name == "NotebookEdit":
            with_edit(call, path, diffs.asked_for, {"new_string": given.get("new_source")})
        elif name in ("Edit", "MultiEdit"):
            with_edit(call, path, diffs.asked_for, given)
    else:
        call.detail = named(given, *_ABOUT)
        call.agent_type = named(given, "subagent_type")
        call.asks_owner = name in _QUESTIONS
    return call


def read_result(block: Block, line: Line, at: int, transcript: Path) -> Result:
    if not block.tool_use_id:
        raise Unreadable("a result in it names no call")
    result = Result(natural_key(block.tool_use_id, at), at, block.tool_use_id)
    text = output_text(block.content)
    if block.is_error or line.tool_denial_kind:
        _note_error(result, text, line.tool_denial_kind)
    else:
        result.output = text
    if line.permission_decision:
        _note_permission(result, line.permission_decision)
    details = line.tool_use_result if type(line.tool_use_result) is ToolUseResult else None
    if details:
        result.diff, result.ran_ms = _diff(details), _duration(details)
    if text.startswith(_PREVIEWS):
        _find_whole_output(result, text, details, transcript)
    return result


def _note_error(result: Result, error: str, denial: str | None) -> None:
    if hook := _HOOK_BLOCK.match(error):
        result.gate = f"PreToolUse:{hook[1] or hook[2]}"
        denial = denial or "permission-rule"
    elif not denial and (refusal := _REFUSALS.match(error)):
        denial = _CODES[refusal.lastgroup or "host"]
    result.outcome = "refused" if denial else "failed"
    result.code = denial
    result.error = error.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>") or None


def _note_permission(result: Result, permission: Permission) -> None:
    """A rule that the owner once saved is also put down to them."""
    if permission.source:
        result.was_asked = permission.source.startswith("user") and permission.reason_type != "rule"
    if permission.source == "user_reject":
        result.ran_ms = 0


def _diff(details: ToolUseResult) -> str | None:
    path = details.file_path
    if not (details.structured_patch and isinstance(path, str)):
        return None
    try:
        hunks = _decode_hunks(details.structured_patch)
    except msgspec.ValidationError:
        return None  # another tool's field of the same name
    text = "".join([diffs.hunk(each.lines, each.old_start, each.new_start) for each in hunks])
    return diffs.file_diff(path, path, text) if text else None


def _duration(details: ToolUseResult) -> int | None:
    value = details.duration_ms if details.duration_seconds is None else details.duration_seconds
    if value is None or type(value) not in (int, float) or not 0 <= value < 2**30:
        return None
    return int(value if details.duration_seconds is None else value * 1000)


def _find_whole_output(
    result: Result, preview: str, details: ToolUseResult | None, transcript: Path
) -> None:
    """It is in `<project>/<session>/tool-results`. A fork names its original's session."""
    if not (saved := _SAVED_TO.search(preview, 0, 2000)):
        return
    subagents = next((each for each in transcript.parents if each.name == "subagents"), None)
    project = subagents.parent.parent if subagents else transcript.parent
    if follow(result, project, *path_parts(saved[1])[-3:]) or not (details and details.stdout):
        return
    if isinstance(start := msgspec.json.decode(details.stdout), str) and start:
        size = details.persisted_output_size
        replace_preview(result, start, size if type(size) is int and 0 < size < 2**40 else None)
