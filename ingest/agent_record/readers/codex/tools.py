"""What a Codex call asked for."""

import re
import shlex
from typing import Any
from urllib.parse import unquote

from agent_record.facts import Call
from agent_record.readers import diffs
from agent_record.readers.base import skills_read
from agent_record.readers.codex.outputs import RUNS_A_PROCESS
from agent_record.readers.codex.shapes import Change, Item, Payload, embedded
from agent_record.readers.tool_input import tool_call, with_files, with_patch

_FILE_URL = re.compile(r"^file://(?:/(?=\w:))?(.*)")
_SHELL = re.compile(r"(?:^|[/\\])(?:(?:ba|z|da|k|fi)?sh|pwsh|powershell|cmd)(?:\.exe)?$", re.I)
_RUN_FLAG = re.compile(r"-[il]*c|-command|/c", re.I)
_FILE_PRINTER = re.compile(
    r"(?:^|[;&|\n(])\s*(?:\S*/)?(?:awk|bat|cat|gc|get-content|head|less|more|nl|sed|tail|type)\s"
    r"""((?:'[^'\n]*'|"[^"\n]*"|[^;&|\n>'"])*)""",
    re.I,
)
_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s)]+)""")
_BUILT_IN = {"local_shell_call": "shell", "tool_search_call": "tool_search"}


def direct_call(key: str, at: int, call_id: str, asked: Payload) -> Call:
    name = asked.name or _BUILT_IN.get(asked.type, "shell")
    if asked.namespace and asked.namespace.startswith("mcp"):
        name = f"{asked.namespace.rstrip('_')}__{name.lstrip('_')}"
    given: Any = asked.action or asked.input or asked.arguments
    if type(asked.arguments) is str:
        given = embedded(given, dict) or given
    call = tool_call(key, at, call_id, name, given)
    if asked.input is not None and name != "apply_patch":
        call.detail = asked.input
    elif isinstance(given, dict):
        call.awaits_agents = name == "wait_agent" or (name == "wait" and bool(given.get("ids")))
        if name in RUNS_A_PROCESS and not call.is_instant:
            _with_command(call, call.detail or given.get("command"))
            call.cwd = workdir if type(workdir := given.get("workdir")) is str else None
    return call


def polled(call: Call) -> str | None:
    """The process or script that a call waits for, or types into."""
    kind = {"write_stdin": "session", "wait": "cell"}.get(call.name)
    number = call.input.get(f"{kind}_id") if kind and isinstance(call.input, dict) else None
    return f"{kind} {number}" if isinstance(number, int | str) else None


def nested_call(key: str, at: int, call_id: str, item: Item) -> Call:
    """What a script ran."""
    if item.command is not None:
        call = _with_command(Call(key, at, call_id, "exec_command"), item.command)
        call.input = {"cmd": call.detail or item.command}
        call.cwd = item.cwd and _FILE_URL.sub(lambda url: unquote(url[1]), item.cwd)
        return call
    if item.changes is not None:
        call = Call(key, at, call_id, "apply_patch", diff=applied(item.changes))
        return with_files(call, list(item.changes))
    if (asked := item.invocation or item).tool:
        name = f"mcp__{asked.server}__{asked.tool}" if asked.server else asked.tool
        return tool_call(key, at, call_id, name, asked.arguments)
    if item.path:
        return tool_call(key, at, call_id, "view_image", {"path": item.path})
    return hosted_call(key, at, call_id, item)


def hosted_call(key: str, at: int, call_id: str, item: Item) -> Call:
    """A tool that the model's provider runs."""
    if item.type.lower().startswith("image"):
        given = {"description": item.revised_prompt}
        return tool_call(key, at, call_id, "image_generation", given)
    return tool_call(key, at, call_id, "web_search", item.action or {"query": item.query})


def applied(changes: dict[str, Change]) -> str:
    found = []
    for path, change in changes.items():
        if change.type == "add":
            found.append(diffs.written(path, change.content or "", is_new=True))
        elif change.type == "delete":
            found.append(diffs.deleted(path, change.content or ""))
        else:
            hunks = (change.unified_diff or "").partition("\n\nMoved to: ")[0]
            found.append(diffs.file_diff(path, change.move_path or path, hunks))
    return "".join(found)


def _with_command(call: Call, command: object) -> Call:
    if isinstance(command, list):
        argv = [str(word) for word in command]
        if len(argv) == 2 and argv[0] == "apply_patch":
            return with_patch(call, argv[1])
        wrapped = len(argv) > 2 and _SHELL.search(argv[0]) and _RUN_FLAG.fullmatch(argv[-2])
        command = argv[-1] if wrapped else shlex.join(argv)
    if command and isinstance(command, str):
        call.detail, call.shell = command, True
        if "SKILL.md" in command:
            call.skills = _skills_printed(command)
    return call


def _skills_printed(command: str) -> tuple[str, ...]:
    """Codex has no tool for skills: it prints their files. Listing or editing one loads none."""
    skills: list[str] = []
    for arguments in _FILE_PRINTER.findall(command):
        words = ["".join(word) for word in _WORD.findall(arguments)]
        if not any(word.startswith(("-i", "--in-place")) for word in words):
            skills += [skill for word in words for skill in skills_read(word)]
    return tuple(dict.fromkeys(skills))
