"""Google's message parts, and the tools that Gemini CLI and its fork Qwen Code share."""

import re
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct

from agent_record.facts import Result
from agent_record.readers import diffs
from agent_record.readers.tool_output import base64_binary, follow, output_text, path_parts
from agent_record.text.content import text_size

SHELL = "run_shell_command"
_ATTACHED_FILES = "--- Content from referenced files ---"
_UNTRUSTED, _UNTRUSTED_END = "<untrusted_context>\n", "\n</untrusted_context>"
_SAVED_TO = re.compile(r"(?:saved to|full output see):? (.+?[/\\]tmp[/\\].+?\.\w+)\.?\r?$", re.M)
_PRINTED = re.compile(r"^(?:Output|Stdout): ", re.M)
_FORM_FIELD = re.compile(
    r"(Error|Stderr|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)"
)
_NOTHING = ("(none)", "(empty)", "0")


class FunctionCall(Struct, gc=False):
    id: str | None = None
    name: str = "tool"
    args: Any = None


class Blob(Struct, rename="camel", gc=False):
    mime_type: str | None = None
    data: str | None = None


class FunctionResponse(Struct, gc=False):
    id: str | None = None
    name: str = "tool"
    response: dict[str, Any] | None = None
    parts: "list[Part] | None" = None


class Part(Struct, rename="camel", gc=False):
    text: str | None = None
    thought: bool | None = None
    inline_data: Blob | None = None
    function_call: FunctionCall | None = None
    function_response: FunctionResponse | None = None


class Display(Struct, rename="camel", gc=False):
    """What the terminal showed of a result, where that is more than its output again."""

    type: object = None
    state: object = None
    status: object = None
    terminate_reason: object = None
    file_diff: str | None = None
    file_path: str | None = None
    file_name: str | None = None


_NO_DISPLAY, _decode_display = Display(), msgspec.json.Decoder(Display).decode


def display_of(shown: Raw) -> Display:
    """Text, or a grid of styled cells, is large and is left undecoded."""
    return _decode_display(shown) if bytes(memoryview(shown)[:1]) == b"{" else _NO_DISPLAY


def text_of(parts: list[Part], *, thought: bool = False) -> str:
    return "".join([part.text for part in parts if part.text and bool(part.thought) == thought])


def as_typed(parts: list[Part]) -> str:
    """A prompt, without the reminders and the files that the client added to it."""
    typed = (part.text for part in parts if part.text)
    text = "\n".join(each for each in typed if not each.lstrip().startswith("<system-reminder>"))
    return text.partition(_ATTACHED_FILES)[0].strip()


def read_response(result: Result, answer: FunctionResponse, transcript: Path) -> None:
    """Fill in the output, and fail it for an error or a command's exit code."""
    response = answer.response or {}
    error = output_text(response.get("error"))
    text = error or output_text(response.get("output", response.get("content", response or None)))
    result.output, result.size = text, text_size(text)
    for part in answer.parts or ():
        if blob := part.inline_data:
            result.output = output_text([result.output, base64_binary(blob.mime_type, blob.data)])
    if "tmp" in text[:1000] and (saved := _SAVED_TO.search(text, 0, 1000)):
        names = path_parts(saved[1])
        follow(result, _tmp_folder(transcript), *names[len(names) - names[::-1].index("tmp") :])
    if result.output.startswith(_UNTRUSTED):
        result.output = result.output.removeprefix(_UNTRUSTED).removesuffix(_UNTRUSTED_END)
    if answer.name == SHELL and (form := _read_form(result.output)):
        result.output, cause = form
        error = f"{cause}\n{result.output}".rstrip() if cause else error
    if error:
        result.outcome, result.error = "failed", error


def file_diff(path: str | None, diff: str | None) -> str | None:
    """An edit's `fileDiff` names only the file, and not its folder."""
    return diffs.file_diff(path, path, diff) if path and diff else None


def _tmp_folder(transcript: Path) -> Path:
    """The client's own. A transcript is in it or in `projects`, below a folder for its project."""
    kinds = (each for each in transcript.parents if each.name in ("chats", "subagents"))
    return next(kinds, transcript.parent).parent.parent.parent / "tmp"


def _read_form(form: str) -> tuple[str, str | None] | None:
    """What a command printed, and why it failed. The fields come last, as output can mimic them."""
    if not (start := _PRINTED.search(form)):
        return None
    form, fields = form.rstrip().removesuffix(_UNTRUSTED_END), {}
    end = len(form)
    is_short = "Command: " not in form[: start.start()]  # Gemini's, which leaves out empty fields
    while (newline := form.rfind("\n", start.end(), end)) >= 0:
        field = _FORM_FIELD.fullmatch(form, newline + 1, end)
        if field is None or field[1] in fields or (is_short and field[1] in ("Error", "Stderr")):
            break
        end, fields[field[1]] = newline, None if field[2] in _NOTHING else field[2]
        if field[1] == "Stderr" or (field[1] == "Error" and start[0] == "Output: "):
            break
    cause = fields.get("Error")
    if code := fields.get("Exit Code"):
        cause = f"Exit code {code}"
    elif signal := fields.get("Signal"):
        cause = f"Stopped by signal {signal}"
    printed = form[start.end() : end]
    if printed == "(empty)":
        printed = ""
    stderr = fields.get("Stderr")
    return output_text([printed, stderr]) if stderr else printed, cause
