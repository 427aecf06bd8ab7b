"""A session file of pi or omp. Its entries form a tree, but all of them happened: they are read
in the order written."""

import re
from typing import Any

from msgspec import Struct

from agent_record.facts import (
    Call,
    Compaction,
    Injection,
    Prompt,
    Response,
    Say,
    Skill,
    Thinking,
    Thread,
)
from agent_record.readers.base import (
    INTERRUPTED,
    Reader,
    Reading,
    Unreadable,
    began_before,
    hashed_key,
)
from agent_record.readers.pi import tools
from agent_record.readers.pi.shapes import Cost, Details, Entry, Message, Usage, text_of
from agent_record.readers.tool_input import first_text
from agent_record.readers.tool_output import output_text, path_parts
from agent_record.readers.usage import tier_variant
from agent_record.text.content import skill_hash, text_size
from agent_record.times import to_ms

_SIDE_WORK = {"compaction", "branch_summary", "usage", "model_usage"}
_READ = {"session", "message", "custom", "custom_message", "session_init", *_SIDE_WORK}
_SKIPPED = {
    "context_edit",
    "label",
    "mcp_tool_selection",
    "mode_change",
    "reset_boundary",
    "thinking_level_change",
    "ttsr_injection",
}
_INJECTED_ROLES = {"developer", "custom", "hookMessage"}
_SKIPPED_ROLES = {"system", "fileMention", "pythonExecution"}
_SESSION_NAME = re.compile(r"\d{4}-\d\d-\d\dT[\d-]+Z_([^/\\]+?)(?:\.jsonl[^/\\]*)?(?=[/\\]|$)")
_SKILL_BLOCK = re.compile(
    r'<skill name="([^"]+)"[^>]*>\n(?:References are relative .*?\n)?(.*?)\n</skill>(?:\n\n|\s*$)',
    re.S,
)


class OpenCall(Struct, array_like=True, gc=False):
    key: str
    at: int
    in_batch: bool
    name: str = ""


class PiReader(Reader[Entry]):
    line_type = Entry
    line_keys = frozenset({"type", "timestamp"})
    known_types = frozenset({*_READ, "text", "toolCall"})

    origin: str | None = None  # the session it is a fork of, or a subagent of
    forked_at: int | None = None
    # Version 1 has no entry ids, and pi makes them up when it upgrades the file.
    ids_last: bool | None = None
    began_as_version_1: bool = False
    advisor: bool = False
    titled_at: int = 0
    model: str | None = None
    openai_tier: str | None = None
    busy_until: int = 0
    open_calls: dict[str, OpenCall] = {}

    @staticmethod
    def recognises(line: dict[str, Any]) -> bool:
        kind = line.get("type")
        if kind == "message":
            return "parentId" in line and "message" in line and "recordType" not in line
        return (kind == "session" and "id" in line and "cwd" in line) or (
            kind == "title" and "pad" in line
        )

    def read(self, entry: Entry, out: Reading) -> None:
        kind, thread = entry.type, out.thread
        if kind in _READ:
            if entry.timestamp is None:
                raise Unreadable("it has no time")
            at = to_ms(entry.timestamp)
            if not thread.id:
                if kind != "session":
                    thread.lacks_start = self.ids_last = True
                self._identify(entry if kind == "session" else Entry(), at, out)
            if kind != "session":
                self._entry(entry, at, out)
        elif kind in ("title", "title_change", "session_info"):
            self._title(entry, thread)
        elif kind == "service_tier_change":
            tier = entry.service_tier
            self.openai_tier = tier.get("openai") if isinstance(tier, dict) else tier
        elif kind == "model_change":
            self.model = entry.model_id or (entry.model or "").partition("/")[2] or entry.model
        elif kind not in _SKIPPED:
            out.unknown_types[kind] += 1
        if self.ids_last is None and kind not in ("title", "session"):
            self.ids_last = kind != "message"  # later versions first note the model

    def _identify(self, header: Entry, at: int, out: Reading) -> None:
        thread = out.thread
        parent = header.parent_session or header.branched_from
        if out.path.name.startswith("__advisor") and (advised := _session_in(out.path.parent.name)):
            self.advisor = True
            thread.id, thread.client, thread.title = _session_in(parent) or advised, None, None
            return
        thread.id = header.id or _session_in(out.path.name) or ""
        if not thread.id:
            raise Unreadable("neither a header nor the file's name gives its session")
        thread.client = thread.client or "pi"
        thread.project = header.cwd
        thread.title = thread.title or header.title
        thread.saw(at)
        if parent:
            self.origin = _session_in(parent) or _stem(parent)
            self.forked_at = at
        if header.model_id or header.thinking_level:
            self.model, self.ids_last, self.began_as_version_1 = header.model_id, False, True

    def _title(self, entry: Entry, thread: Thread) -> None:
        """omp rewrites its title line in place, so that is newer than the entries before it."""
        if self.advisor:
            return
        if entry.type != "session_info":
            thread.client = "omp"
        moment = entry.updated_at or entry.timestamp
        at = to_ms(moment) if moment else 0
        if (title := entry.title or entry.name) and at >= self.titled_at:
            thread.title = title
            if entry.type == "title":
                self.titled_at = at

    def _key(self, entry: Entry, at: int) -> str:
        if self.ids_last and entry.id:
            return f"{entry.id}@{at}"
        message = entry.message or Message()
        said = "" if message.tool_call_id else text_of(message.content)
        return hashed_key(at, entry.type, message.timestamp, message.tool_call_id, said)

    def _entry(self, entry: Entry, at: int, out: Reading) -> None:
        kind, thread, message = entry.type, out.thread, entry.message
        out.copying = self.forked_at is not None and at < self.forked_at
        if self.advisor:
            if message is not None and message.role == "assistant":
                self._aside(self._key(entry, at), at, message.model, message.usage, out)
            return
        if kind == "custom":
            if entry.custom_type == "tool_execution_start" and isinstance(entry.data, Details):
                thread.client = "omp"
                if call := self.open_calls.get(call_id := str(entry.data.tool_call_id)):
                    call.at = at
                    out.add(Call(call.key, at, call_id, call.name, began_running=True))
            return  # nor is `session_exit` an end: a subagent's is written when its parent quits
        key = self._key(entry, at)
        if kind == "message":
            if message is None:
                raise Unreadable("it holds no message")
            if thread.name is None:
                thread.continues = self.origin
            self._message(message, None if self.began_as_version_1 else entry.id, key, at, out)
        elif kind == "custom_message":
            self._custom_message(entry, key, at, out)
        elif kind == "session_init":
            self._become_subagent(entry.agent, out)
        else:
            if kind == "compaction":
                out.add(Compaction(key, at))
            self._aside(key, at, entry.model or entry.model_id, entry.usage, out)
        out.saw(at)

    def _become_subagent(self, agent_type: str | None, out: Reading) -> None:
        """Its folder is copied with a fork, so the header's word on its parent comes first."""
        thread = out.thread
        thread.client, thread.agent_type = "omp", agent_type
        thread.title = thread.name = _stem(out.path.name)
        parent = self.origin or _session_in(str(out.path.parent))
        if parent != thread.id:
            thread.presumed_parent = parent

    def _message(
        self, message: Message, entry_id: str | None, key: str, at: int, out: Reading
    ) -> None:
        role = message.role
        if role == "toolResult":
            self._result(message, key, at, out)
        elif role == "assistant":
            self._response(message, key, at, out)
        elif role == "user":
            self._prompt(message, entry_id, key, at, out)
        elif role == "bashExecution":
            size = 0 if message.exclude_from_context else text_size(output_text(message.output))
            out.add(Prompt(key, at, "local", f"!{message.command or ''}", entry_id, size=size))
        elif role in _INJECTED_ROLES:
            out.add(Injection(key, at, text_size(text_of(message.content))))
        elif role not in _SKIPPED_ROLES:
            out.unknown_types[f"message/{role}"] += 1

    def _prompt(
        self, message: Message, entry_id: str | None, key: str, at: int, out: Reading
    ) -> None:
        if message.attribution:
            out.thread.client = "omp"
        if (message.attribution == "agent" or message.synthetic) and out.thread.name is None:
            return out.add(Prompt(key, at, "notice", size=text_size(text_of(message.content))))
        typed_at = began_before(at, message.timestamp)
        queued = bool(message.steering) or typed_at < self.busy_until
        text = text_of(message.content)
        if skill := _SKILL_BLOCK.match(text):
            typed = f"/skill:{skill[1]} {text[skill.end() :]}".rstrip()
            prompt = Prompt(key, typed_at, "command", typed, entry_id, size=text_size(text))
            self._typed_skill(prompt, skill[1], skill[2], out)
        else:
            out.add(Prompt(key, typed_at, "typed", text, entry_id, queued=queued))

    def _typed_skill(self, prompt: Prompt, name: str, body: str, out: Reading) -> None:
        out.add(prompt)
        out.add(Skill(prompt.key, prompt.at, name, "user", skill_hash(body)))

    def _custom_message(self, entry: Entry, key: str, at: int, out: Reading) -> None:
        details = entry.details if isinstance(entry.details, Details) else Details()
        text = output_text(entry.content)
        size = text_size(text)
        if entry.custom_type == "skill-prompt" and (name := first_text(details.name)):
            typed = first_text(details.prompt) or f"/skill:{name} {details.args or ''}".rstrip()
            body = text.partition("\n\n")[2].rpartition("\n---\n\n[Skill directory")[0] or text
            prompt = Prompt(key, at, "command", typed, entry.id, size=size)
            self._typed_skill(prompt, name, body, out)
        elif entry.custom_type == "async-result":
            out.add(Prompt(key, at, "notice", size=size))
            for spawn in tools.subagents_named(key, at, details, None):
                out.add(spawn)
        elif size:
            out.add(Injection(key, at, size))

    def _response(self, message: Message, key: str, at: int, out: Reading) -> None:
        self.model = message.model or self.model
        self.busy_until = at
        response = Response(key, began_before(at, message.timestamp), at, self.model)
        if "gpt" in (self.model or ""):
            response.variant = tier_variant(self.openai_tier)
        out.add(_with_usage(response, message.usage))
        blocks = message.content if isinstance(message.content, list) else ()
        if thoughts := [block.thinking for block in blocks if block.thinking]:
            out.add(Thinking(key, at, "\n\n".join(thoughts)))
        if (text := text_of(message.content)).strip():
            out.add(Say(key, at, text))
        asked = [block for block in blocks if block.type == "toolCall"]
        for number, block in enumerate(asked):
            call_id, name = block.id or "", block.name or "tool"
            out.add(tools.call_for(f"{key}/{number}", at, call_id, name, block.arguments))
            self.open_calls[call_id] = OpenCall(f"{key}/{number}", at, len(asked) > 1, name)
            if name == "yield" and out.thread.name and (report := tools.yielded(block.arguments)):
                out.add(Say(f"{key}/{number}", at, report))
        if message.stop_reason == "aborted":
            out.add(Prompt(key, at, "interrupt", INTERRUPTED))

    def _result(self, message: Message, key: str, at: int, out: Reading) -> None:
        self.busy_until = at
        call = self.open_calls.pop(message.tool_call_id or "", None) or OpenCall("", at, False)
        if message.nested_calls is not None:
            for fact in tools.scripts_calls(key, call.at, at, message):
                out.add(fact)
        result = tools.result_for(key, at, message, out.path)
        if call.in_batch and message.duration_ms is not None:
            # pi holds back the results of parallel calls until the slowest has ended.
            result.at = min(call.at + round(message.duration_ms), at)
        out.add(result)
        if message.tool_name in ("task", "hub", "job", "wait") and out.thread.client == "omp":
            started_by = result.call if message.tool_name == "task" else None
            for spawn in tools.subagents_named(key, at, message.details, started_by):
                out.add(spawn)
        self._aside(key, at, message.model, message.usage, out)

    def _aside(
        self, key: str, at: int, model: str | None, usage: Usage | None, out: Reading
    ) -> None:
        if usage is not None:
            response = Response(key, at, at, model or self.model, aside=True)
            out.add(_with_usage(response, usage))


def _with_usage(response: Response, usage: Usage | None) -> Response:
    if usage is not None:
        response.input, response.output = usage.input, usage.output
        response.cache_read, response.cache_write = usage.cache_read, usage.cache_write
        hour = usage.cttl.ephemeral1h if usage.cttl else usage.cache_write_hour
        response.cache_write_hour = hour or 0
        response.searches = (usage.server.web_search if usage.server else 0) or 0
        stated = usage.cost.total if isinstance(usage.cost, Cost) else usage.cost
        response.stated_cost = stated if stated and stated > 0 else None
    return response


def _session_in(path: str | None) -> str | None:
    """The id in the last part of a path that is named `<time>_<id>`."""
    found = _SESSION_NAME.findall(path or "")
    return found[-1] if found else None


def _stem(path: str) -> str:
    return path_parts(path)[-1].partition(".jsonl")[0]
