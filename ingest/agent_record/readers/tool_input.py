"""What a tool call's arguments say, for the clients whose tools name them alike."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from agent_record.facts import Call
from agent_record.readers import diffs
from agent_record.readers.base import skills_read

T = TypeVar("T")

_SHELLS = {
    "bash", "exec_command", "powershell", "run_shell_command", "run_terminal_command", "shell",
    "shell_command",
}  # fmt: skip
_READERS = {"read", "read_file", "view"}
_WRITERS = {"create", "write", "write_file"}
_EDITORS = {"edit", "multiedit", "replace", "search_replace", "str_replace"}
_PATCHERS = {"apply_patch", "patch"}
_SEARCHES = {"find", "glob", "grep", "grep_search", "rg", "search_file_content"}
_SKILLS = {"activate_skill", "skill"}
_QUESTIONS = {
    "ask", "ask_user", "ask_user_question", "exit_plan_mode", "question", "request_user_input",
}  # fmt: skip
_FILE_TOOLS = _READERS | _WRITERS | _EDITORS | _PATCHERS

_PATHS = (
    "path", "file_path", "filePath", "absolute_path", "target_file", "target_directory", "dir_path",
)  # fmt: skip
_DETAILS = ("pattern", "url", "query", "description", "task_name", "code", "command")


def first_text(*values: object) -> str | None:
    for value in values:
        if value and isinstance(value, str):
            return value
    return None


def named(given: Any, *names: str) -> str | None:
    """The first of these fields that holds text. Anyone can add a tool, with any types."""
    for name in names if isinstance(given, dict) else ():
        if (value := given.get(name)) and isinstance(value, str):
            return value
    return None


def tool_call(key: str, at: int, call_id: str, name: str, given: Any) -> Call:
    """`given` is the arguments as decoded JSON, or as text for a tool that takes text."""
    call = Call(key, at, call_id, name, input=given)
    if name in _SHELLS:
        call.detail = named(given, "command", "cmd")
        call.shell = call.detail is not None
        return call
    if name in _SKILLS and (skill := named(given, "skill", "name", "id")):
        call.target, call.skills, call.how = skill, (skill,), "model"
        return call
    if name not in _SEARCHES:
        call.target = named(given, *_PATHS)
    call.detail = named(given, *_DETAILS)
    if name in _FILE_TOOLS:
        _describe_file_call(call, given)
    else:
        call.agent_type = named(given, "agent_type", "subagent_type")
        call.asks_owner = name in _QUESTIONS
    return call


def _describe_file_call(call: Call, given: Any) -> None:
    path = call.target
    call.is_instant = "://" not in (path or "")  # some of these tools also fetch
    if call.name in _READERS:
        call.skills = skills_read(path)
    elif path is None:
        if patch := first_text(given) or named(given, "input", "patchText", "patch"):
            with_patch(call, patch)
    elif call.name in _EDITORS:
        with_edit(call, path, diffs.asked_for, given)
    else:
        with_edit(call, path, diffs.written, named(given, "content", "file_text") or "")


def with_edit(call: Call, path: str, diff: Callable[[str, T], str | None], given: T) -> None:
    call.edits, call.diff = (path,), partial(diff, path, given)


def with_patch(call: Call, patch: str) -> Call:
    call.diff = diffs.from_patch(patch)
    return with_files(call, diffs.patched_files(patch))


def with_files(call: Call, paths: list[str]) -> Call:
    call.target = paths[0] if paths else None
    call.detail = "\n".join(paths) if len(paths) > 1 else None
    call.is_instant = True
    return call
