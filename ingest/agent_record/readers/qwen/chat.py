"""A chat record: one Qwen Code session, or one of its subagents."""

import re
from typing import Any

from msgspec import field

from agent_record.facts import (
    Compaction,
    Injection,
    Prompt,
    Response,
    Say,
    Skill,
    Thinking,
    natural_key,
)
from agent_record.readers.base import Reader, Reading, Unreadable, began_before, note_folder
from agent_record.readers.genai import Part, as_typed, text_of
from agent_record.readers.places import subagent_metadata
from agent_record.readers.qwen.calls import Calls, skill_body
from agent_record.readers.qwen.shapes import Ending, Event, Line, Metadata, Payload, Usage
from agent_record.readers.usage import set_tokens
from agent_record.text.content import skill_hash, text_size
from agent_record.times import to_ms

_TYPES = frozenset({"user", "assistant", "tool_result", "system"})
_OWN_PROMPT_ID = "########"  # a subagent's has its name between the first two
_EXPANDS_WITHIN_MS = 250
_SKILL_FOLDER = re.compile(r"Base directory for this skill: .*[/\\]([^/\\\n]+)")
_AFTER_ARGUMENTS = "\n\nYour invocation arguments"
_SLOW_COMMANDS = ("compress", "summarize", "summary")  # a queued prompt may follow one at once


class QwenReader(Reader[Line]):
    line_type = Line
    line_keys = frozenset({"uuid", "sessionId", "type"})
    known_types = _TYPES

    calls: Calls = field(default_factory=Calls)
    model: str | None = None  # a subagent's, from its metadata
    is_responding: bool = False  # a subagent's response takes several lines
    requested_at: int | None = None
    command: tuple[str, int | None] | None = None  # its name, and by when it must have expanded

    @staticmethod
    def recognises(line: dict[str, Any]) -> bool:
        message = line.get("message")
        has_parts = isinstance(message, dict) and "parts" in message
        return (has_parts or "systemPayload" in line) and "uuid" in line and "sessionId" in line

    def start(self, out: Reading) -> None:
        if not out.path.name.startswith("agent-"):
            return
        metadata = out.side_file(subagent_metadata(str(out.path))[0], Metadata)
        if metadata is None:
            return
        thread, flags = out.thread, metadata.persisted_cli_flags
        model = metadata.model or (flags.model if flags else None)
        out.needs_whole_file |= bool(thread.id) and model != self.model
        self.model = model
        thread.agent_type, thread.title = metadata.agent_type, metadata.description
        thread.call = metadata.tool_use_id or thread.call
        thread.failed = metadata.status in ("failed", "cancelled")
        thread.parent = metadata.parent_agent_id

    def read(self, line: Line, out: Reading) -> None:
        kind, thread = line.type, out.thread
        if kind not in _TYPES:
            out.unknown_types[kind] += 1
            return
        if line.timestamp is None:
            raise Unreadable("it has no time")
        if not thread.id:
            self._identify(line, out)
        at = to_ms(line.timestamp)
        key, parts = natural_key(line.uuid or kind, at), line.message.parts if line.message else []
        out.copying = line.forked_from is not None
        if line.forked_from:
            thread.continues = line.forked_from.session_id
        before = len(thread.facts)
        if kind == "system":
            if line.system_payload:
                self._system(line, line.system_payload, key, at, out)
        elif kind == "assistant":
            self._response(line, parts, key, at, out)
        else:
            self.is_responding = False
            if kind == "user":
                self._user(line, parts, key, at, out)
            for number, part in enumerate(parts):
                if answer := part.function_response:
                    ending = line.tool_call_result or Ending()
                    self.calls.end(answer, ending, f"{key}/{number}", at, out)
        if len(thread.facts) > before:
            out.saw(at)
            if line.cwd != thread.project:
                note_folder(thread.facts[before:], line.cwd, thread.project)

    def finish(self, out: Reading) -> None:
        thread = out.thread
        agent, is_subagent, session = thread.id.partition("@")
        if is_subagent:
            thread.name = thread.call or agent.removeprefix(f"{thread.agent_type}-")
            thread.parent = thread.parent and f"{thread.parent.partition('@')[0]}@{session}"

    def _identify(self, line: Line, out: Reading) -> None:
        thread, session = out.thread, line.session_id or out.path.name.partition(".")[0]
        thread.id = f"{line.agent_id}@{session}" if line.agent_id else session
        thread.client, thread.version = "qwen", line.version
        thread.lacks_start = line.parent_uuid is not None
        thread.project, thread.branch = line.cwd, line.git_branch
        thread.agent_type = thread.agent_type or line.agent_name

    def _system(self, line: Line, payload: Payload, key: str, at: int, out: Reading) -> None:
        if payload.ui_event:
            self._telemetry(payload.ui_event, key, at, out)
        elif line.subtype == "chat_compression":
            out.add(Compaction(key, at))
        elif payload.custom_title:
            out.thread.title = payload.custom_title
        elif payload.phase == "invocation" and (typed := payload.raw_command):
            name, is_sent = typed.lstrip("/").partition(" ")[0], payload.sent_to_model
            out.add(Prompt(key, at, "command" if is_sent else "local", typed, line.uuid))
            # Early versions do not say whether it goes to the model.
            may_be_sent = is_sent is None and name not in _SLOW_COMMANDS
            deadline = None if is_sent else at + _EXPANDS_WITHIN_MS
            self.command = (name, deadline) if is_sent or may_be_sent else None

    def _telemetry(self, event: Event, key: str, at: int, out: Reading) -> None:
        prompt_id = event.prompt_id or ""
        if event.name.endswith("tool_call"):
            if event.call_id or _OWN_PROMPT_ID in prompt_id or "#" not in prompt_id:
                self.calls.timed(event)
        elif event.name.endswith("api_response"):
            began = began_before(at, at - round(event.duration_ms or 0))
            if prompt_id.startswith("compress-"):
                usage = Usage(event.input_token_count, event.cached_content_token_count)
                usage.total_token_count = event.total_token_count
                out.add(_with_usage(Response(key, began, at, event.model, aside=True), usage))
            elif _OWN_PROMPT_ID in prompt_id:
                self.requested_at = began

    def _user(self, line: Line, parts: list[Part], key: str, at: int, out: Reading) -> None:
        command, self.command, self.requested_at = self.command, None, None
        whole, is_queued = text_of(parts), line.subtype == "mid_turn_user_message"
        if not is_queued:
            self.calls.open.clear()  # any left were cut off with the client
        name = command[0] if command and at <= (command[1] or at) else None
        if not (name or line.subtype or line.agent_id) and (found := _SKILL_FOLDER.match(whole)):
            name = found[1]  # a headless run writes only what its command expands to
            given = whole.partition(f"\n\n/{name} ")[2].partition(_AFTER_ARGUMENTS)[0]
            out.add(Prompt(key, at, "command", f"/{name} {given}".strip(), line.uuid))
        if name and not line.subtype:
            out.add(Injection(key, at, text_size(whole)))
            if (body := skill_body(whole)) != whole:
                body = body.partition(f"\n\n/{name} ")[0]
                out.add(Skill(key, at, name, "user", skill_hash(body)))
        elif line.agent_id or is_queued or _is_typed(line):
            shown = line.system_payload.display_text if line.system_payload else None
            prompt = Prompt(key, at, "typed", shown or as_typed(parts), line.uuid, queued=is_queued)
            prompt.size = text_size(whole)
            out.add(prompt)
        else:
            out.add(Prompt(key, at, "notice", size=text_size(whole)))

    def _response(self, line: Line, parts: list[Part], key: str, at: int, out: Reading) -> None:
        if line.usage_metadata or line.model or not self.is_responding:
            began = began_before(at, self.requested_at)
            response = Response(key, began, at, line.model or self.model)
            if line.git_branch != out.thread.branch:
                response.branch = line.git_branch
            out.add(_with_usage(response, line.usage_metadata or Usage()))
        self.is_responding, self.requested_at, self.command = True, None, None
        if (thought := text_of(parts, thought=True)).strip():
            out.add(Thinking(key, at, thought))
        if (said := text_of(parts)).strip():
            out.add(Say(key, at, said))
        self.calls.start([part.function_call for part in parts if part.function_call], key, at, out)


def _is_typed(line: Line) -> bool:
    return line.subtype in (None, "realtime_message") and line.provenance in (None, "real_user")


def _with_usage(response: Response, usage: Usage) -> Response:
    """Whether the candidates' count holds the thoughts depends on the provider."""
    prompt, total = usage.prompt_token_count, usage.total_token_count
    output = usage.candidates_token_count
    if prompt is not None and total is not None and total > prompt:
        output = total - prompt
    cached = usage.cached_content_token_count
    return set_tokens(response, prompt=prompt, cache_read=cached, output=output)
