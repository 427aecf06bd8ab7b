"""Reads a recording in the order written. Changes to the model's history are never applied,
since the work that they drop did happen."""

import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from typing import Any

import msgspec

from agent_record.facts import (
    Anchor,
    Call,
    Compaction,
    Injection,
    Prompt,
    Response,
    Say,
    Skill,
    Spawn,
    Thinking,
    natural_key,
)
from agent_record.readers import genai
from agent_record.readers.base import INTERRUPTED, Reader, Reading, Unreadable, hashed_key, remember
from agent_record.readers.gemini import shapes
from agent_record.readers.gemini.results import result_of
from agent_record.readers.places import gemini_project_folder
from agent_record.readers.tool_input import named, tool_call
from agent_record.readers.tool_output import output_text
from agent_record.text.content import text_size
from agent_record.times import to_ms

HELD_PROMPT_MS = 250  # a prompt that was held is written this soon after the last response
SAME_WRITE_MS = 100  # history is written again in one go, and no model answers so soon
LONG_ID = 20

_CONTEXT, _SNAPSHOT = "<session_context>", "<state_snapshot>"
_INJECTED = (
    "<hook_context>",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "System: ",
)
_SHELL_ESCAPE = re.compile(r"I ran the following shell command:\s*```\w*\n(.*?)\n```", re.DOTALL)
_PATH_END = re.compile(r"[/\\]|$")
_ENDED = ("success", "error", "cancelled")
_document = msgspec.json.Decoder(shapes.Document).decode
_identified = msgspec.json.Decoder(shapes.Identified).decode


class GeminiReader(Reader[shapes.Line]):
    line_type = shapes.Line
    line_keys = frozenset({"id", "timestamp", "type"})
    known_types = frozenset({"user", "gemini", "qwen", "info"})

    project_hash: str | None = None
    started: int = 0
    is_subagent: bool = False
    writes_snapshots: bool = False
    rewritten_at: int | None = None  # while history is being written again
    prompt: tuple[str, int] | None = None  # the key and time of one that is not yet answered
    response: tuple[str, int] | None = None  # the last, if it has made no call
    read_so_far: dict[str, bool] = {}  # a message is written again each time it gains something

    @staticmethod
    def recognises(line: dict[str, Any]) -> bool:
        is_message = line.get("type") == "gemini" and "id" in line and "timestamp" in line
        return is_message or "$set" in line or ("sessionId" in line and "projectHash" in line)

    @staticmethod
    def rows(path: str, document: bytes) -> Iterator[tuple[str, bytes]]:
        yield "", document
        for message in map(bytes, _document(document).messages):
            yield str(_identified(message).id) if message[:1] == b"{" else "", message

    def read(self, line: shapes.Line, out: Reading) -> None:
        if line.session_id and not line.type:
            self._header(line, out)
        elif line.update:
            self._update(line.update, out)
        elif line.patch or line.rewind:
            self.rewritten_at = None
        elif line.type in self.known_types:
            self._message(line, out)
        elif line.type not in ("warning", "error"):
            out.unknown_types[line.type] += 1

    def finish(self, out: Reading) -> None:
        folder = gemini_project_folder(out.path)
        with suppress(OSError):
            root = (folder / ".project_root").read_text("utf-8-sig", "replace")
            out.thread.project = root.strip() or out.thread.project
        if out.thread.client and not out.thread.project:
            known = out.side_file(folder.parent.parent / "projects.json", shapes.Projects)
            for path, name in known.projects.items() if known else ():
                if name == folder.name or self._is_project(path):
                    out.thread.project = path
        if not out.thread.project:  # early versions name it only by its hash
            files = {fact.target for fact in out.thread.facts if type(fact) is Call and fact.target}
            folders = {file[: end.start()] for file in files for end in _PATH_END.finditer(file)}
            out.thread.project = next(filter(self._is_project, folders), None)

    def _is_project(self, folder: str) -> bool:
        return sha256(folder.encode()).hexdigest() == self.project_hash

    def _header(self, line: shapes.Line, out: Reading) -> None:
        thread, folder = out.thread, out.path.parent
        if not thread.id and line.session_id:
            thread.id, self.project_hash = line.session_id, line.project_hash
            self.started = to_ms(line.start_time) if line.start_time else 0
            self.is_subagent = line.kind == "subagent"
            if self.is_subagent and folder.parent.name == "chats":
                thread.id, thread.parent = _agent_name(thread.id, folder.name), folder.name
        self._title(line.summary, out)

    def _title(self, summary: str | None, out: Reading) -> None:
        if summary and not self.is_subagent:
            out.thread.title = summary

    def _update(self, update: shapes.Update, out: Reading) -> None:
        self._title(update.summary, out)
        if update.messages is not None:
            self.rewritten_at = None
            for message in update.messages:
                if message.type == "user" and message.id and message.timestamp:
                    at = to_ms(message.timestamp)
                    out.copying = at < self.started
                    self._history(message, at, _text(message.content), out)

    def _history(self, message: shapes.Remembered, at: int, text: str, out: Reading) -> None:
        if text.startswith(_CONTEXT):  # it has the same id in every session
            self.writes_snapshots = True
        elif _is_snapshot(text):
            self.writes_snapshots = True
            out.add(Compaction(natural_key(message.id, at), at))
        elif text:  # a session that imports it must not take it for a prompt of its own
            out.add(Anchor(natural_key(message.id, at), at))

    def _message(self, line: shapes.Line, out: Reading) -> None:
        if not (line.id and line.timestamp):
            raise Unreadable("it has no id or no time")
        at, text = to_ms(line.timestamp), _text(line.content)
        key = natural_key(line.id, at)
        out.copying = at < self.started
        if line.type == "user":
            opens_history = text.startswith(_CONTEXT) or _is_snapshot(text)
            if self._is_rewritten(at) or opens_history:
                self.rewritten_at = at if out.thread.client and not out.copying else None
                return self._history(line, at, text, out)
        elif line.type != "info" and not (line.tokens or line.model or line.tool_calls):
            return self._invented_reply(at, out)
        self.rewritten_at = None
        if not out.thread.id:
            raise Unreadable("no header before it names its session")
        if not out.thread.client:  # each start of the client leaves a file with no work in it
            out.thread.client = "qwen" if ".qwen" in out.path.parts else "gemini"
        if line.type == "qwen":  # whose early versions wrote this format
            out.thread.client = "qwen"
        if line.type == "user":
            self._prompt(line, key, at, text, out)
        elif line.type != "info":
            self._response(line, key, at, text, out)
        elif text == "Request cancelled.":
            out.add(Prompt(key, at, "interrupt", INTERRUPTED))
        elif line.content == "" and not self.writes_snapshots:
            out.add(Compaction(key, at))

    def _is_rewritten(self, at: int) -> bool:
        return self.rewritten_at is not None and at - self.rewritten_at < SAME_WRITE_MS

    def _invented_reply(self, at: int, out: Reading) -> None:
        """No model wrote it. Straight after a prompt, it shows that both are history."""
        if self.prompt and 0 <= at - self.prompt[1] < SAME_WRITE_MS and not out.copying:
            if prompt := out.earlier(Prompt, self.prompt[0]):
                prompt.origin, prompt.text, prompt.size = "notice", None, 0
            self.prompt, self.rewritten_at = None, at
        elif self._is_rewritten(at):
            self.rewritten_at = at

    def _prompt(self, line: shapes.Line, key: str, at: int, sent: str, out: Reading) -> None:
        parts = _parts(line.content)
        if any(part.function_response for part in parts):
            return
        out.saw(at)
        typed = [part for part in parts if not (part.text or "").startswith(_INJECTED)]
        if not typed or sent == "Please continue.":
            return out.add(Injection(key, at, text_size(sent)))
        text = _text(line.display_content) or genai.as_typed([genai.Part(p.text) for p in typed])
        prompt = Prompt(key, at, "typed", text.strip(), line.id, size=text_size(sent))
        if escape := _SHELL_ESCAPE.match(text):
            prompt.origin, prompt.text = "local", f"!{escape[1]}"
        elif self.is_subagent:
            out.thread.name = out.thread.name or hashed_key(text.strip())
        prompt.queued = bool(self.response and 0 <= at - self.response[1] < HELD_PROMPT_MS)
        self.prompt, self.response = (key, at), None
        out.add(prompt)

    def _response(self, line: shapes.Line, key: str, at: int, text: str, out: Reading) -> None:
        out.saw(at)
        self.prompt = None
        if line.tokens or text or line.thoughts:
            self.response = key, at
            out.add(_with_tokens(Response(key, at, at, line.model), line.tokens))
            if self._is_new(key):
                thoughts = [f"{each.subject}\n{each.description}" for each in line.thoughts or ()]
                if thoughts:
                    out.add(Thinking(key, at, "\n\n".join(map(str.strip, thoughts))))
                if text.strip():
                    out.add(Say(key, at, text))
        if line.tool_calls:
            # A call that was interrupted lands on a message of its own, stamped at its end.
            asked_by, asked_at = self.response or (key, at)
            self.response = None
            for written in line.tool_calls:
                self._call(written, asked_by, asked_at, out)

    def _call(self, written: shapes.ToolCall, asked_by: str, at: int, out: Reading) -> None:
        key = natural_key(written.id, asked_by)
        ended = to_ms(written.timestamp) if written.timestamp else at
        call = tool_call(key, at, written.id, written.name, written.args)
        if call.skills and _is_typed_skill(written, at):
            return out.add(Skill(key, ended, call.skills[0], "user"))
        if self._is_new(key):
            out.add(call)
            if call.name == "invoke_agent":
                call.agent_type = named(written.args, "agent_name")
                brief = hashed_key((named(written.args, "prompt") or "").strip())
                out.add(Spawn(key, at, name=brief, call=call.id, expects_transcript=False))
            elif call.name == "complete_task" and isinstance(written.args, dict):
                answer = written.args.get("result", written.args)
                out.add(Say(key, at, named(answer, "response") or output_text(answer)))
        if written.status in _ENDED and self._is_new(f"{key} ended"):
            out.saw(ended)
            out.add(result_of(call, written, ended, out.path))
            if written.agent_id:
                child = _agent_name(written.agent_id, out.thread.id)
                out.add(Spawn(f"{key}/{written.agent_id}", ended, child, call=call.id))

    def _is_new(self, key: str) -> bool:
        is_new = key not in self.read_so_far
        remember(self.read_so_far, key, True)
        return is_new


def _with_tokens(response: Response, tokens: shapes.Tokens | None) -> Response:
    if tokens:
        response.input = max(0, tokens.input - tokens.cached) + (tokens.tool or 0)
        response.cache_read, response.output = tokens.cached, tokens.output + (tokens.thoughts or 0)
    return response


def _is_typed_skill(written: shapes.ToolCall, asked_at: int) -> bool:
    """The client's own call has its time in its id, and is added to whatever message is last."""
    made = re.match(r"activate_skill-(\d{13})-", written.id)
    return made is not None and written.status == "success" and abs(int(made[1]) - asked_at) > 1000


def _agent_name(agent: str, session: str) -> str:
    return agent if len(agent) >= LONG_ID else f"{agent}@{session}"


def _is_snapshot(text: str) -> bool:
    is_wrapped = text.rstrip().endswith("</state_snapshot>") and not text.startswith(_CONTEXT)
    return is_wrapped or text.startswith(_SNAPSHOT)


def _parts(content: shapes.Content) -> list[shapes.Part]:
    parts = content if isinstance(content, list) else [content] if content else []
    return [shapes.Part(part) if isinstance(part, str) else part for part in parts]


def _text(content: shapes.Content) -> str:
    if isinstance(content, str):
        return content
    return "".join([part.text for part in _parts(content) if part.text and not part.thought])
