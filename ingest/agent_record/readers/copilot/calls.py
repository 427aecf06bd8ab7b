"""Copilot CLI's tool calls, their results and their permission prompts."""

import re
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from agent_record.facts import Call, Result
from agent_record.readers import diffs
from agent_record.readers.base import remember
from agent_record.readers.copilot.shapes import Answer, Data, Request
from agent_record.readers.tool_input import first_text, named, tool_call
from agent_record.readers.tool_output import exit_error, output_text, refuse
from agent_record.text.content import text_size

_EXIT = re.compile(r"\n?<[^<>\n]*with exit code (-?\d{1,10})>\s*\Z")
_SHELLS = ("bash", "shell")  # how their tools' names end
_FILE_IN_DIFF = re.compile(r"^diff --git .*\n(?:(?!--- ).*\n)*?--- a/(.*)\n\+\+\+ b/(.*)\n", re.M)
_DRIVE = re.compile(r"[A-Za-z]:|/")


class OpenCall(Struct, array_like=True, gc=False):
    key: str
    name: str
    edits: bool
    approval_ms: int | None = None


class Calls(Struct):
    open: dict[str, OpenCall] = {}
    prompts: dict[str, int] = {}  # when each permission was asked for
    logs_prompts: bool = False  # early versions do not

    def start(self, request: Request, key: str, at: int) -> Call:
        call_id, name, given = request.tool_call_id or key, request.name, request.arguments
        # Early versions have one tool for files, and say what it does in an argument.
        action = named(given, "command") if name == "str_replace_editor" else None
        call = tool_call(key, at, call_id, action or name, given)
        call.name, call.awaits_agents = name, name == "read_agent"
        self.open[call_id] = OpenCall(key, name, call.diff is not None)
        return call

    def run(self, data: Data, key: str, at: int) -> Call:
        if call := self.open.get(data.tool_call_id or ""):
            return Call(call.key, at, data.tool_call_id or "", call.name, began_running=True)
        request = Request(data.tool_call_id, data.tool_name or "tool", arguments(data))
        return self.start(request, key, at)

    def ask(self, data: Data, at: int) -> None:
        remember(self.prompts, str(data.request_id), at)

    def answer(self, data: Data, at: int) -> Iterator[Result]:
        """Some versions write nothing more about a call that was declined."""
        asked = self.prompts.pop(str(data.request_id), None)
        call = self.open.get(call_id := data.tool_call_id or "")
        if call is None or asked is None or data.decision_source not in (None, "human_response"):
            return
        call.approval_ms = (call.approval_ms or 0) + max(at - asked, 0)
        if isinstance(data.result, Answer) and data.result.kind == "denied-interactively-by-user":
            yield self._timed(Result(call.key, at, call_id, "refused", code="user-rejected"), call)

    def end(self, data: Data, at: int) -> Iterator[Result]:
        call = self.open.pop(call_id := data.tool_call_id or "", None)
        if call is None:
            return
        answer = data.result if isinstance(data.result, Answer) else Answer(data.result)
        result = Result(call.key, at, call_id, output=output_text(answer.content))
        if data.success is False:
            _note_error(result, data.error)
        elif call.name.endswith(_SHELLS):
            _note_exit(result, data.shell_execution.exit_code if data.shell_execution else None)
        elif call.edits and answer.detailed_content:
            result.diff = _diff(output_text(msgspec.json.decode(answer.detailed_content)))
        yield self._timed(result, call)

    def _timed(self, result: Result, call: OpenCall) -> Result:
        if call.approval_ms is not None or self.logs_prompts:
            result.was_asked, result.approval_ms = call.approval_ms is not None, call.approval_ms
        return result


def arguments(data: Data) -> object:
    return msgspec.json.decode(data.arguments) if data.arguments else None


def _note_error(result: Result, error: object) -> None:
    message, code = first_text(error) or named(error, "message"), named(error, "code")
    result.outcome, result.error, result.output = "failed", message, result.output or None
    if code in ("denied", "rejected"):
        is_owners = code == "rejected" or (message or "").startswith("The user rejected")
        refuse(result, "user-rejected" if is_owners else "permission-rule")


def _note_exit(result: Result, code: int | None) -> None:
    """A command that exits with an error is still a success."""
    output = result.output or ""
    if ending := _EXIT.search(output, max(output.rfind("<") - 1, len(output) - 200, 0)):
        result.size, output = text_size(output), output[: ending.start()]
        result.output, code = output, int(ending[1]) if code is None else code
    if code:
        result.outcome, result.error = "failed", exit_error(code, output)


def _diff(text: str) -> str | None:
    """It is in git's form, with `a/` and `b/` in place of each absolute path's first slash."""
    parts = _FILE_IN_DIFF.split(text)[1:]
    found = [
        diffs.file_diff(_absolute(old), _absolute(new), hunks.rstrip("\n"))
        for old, new, hunks in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    ]
    return "".join(found) or None


def _absolute(path: str) -> str:
    return path if _DRIVE.match(path) else f"/{path}"
