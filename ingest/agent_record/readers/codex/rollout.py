"""A rollout: one Codex thread, legacy or paginated."""

import html
import re
from typing import Any

from msgspec import field

from agent_record.facts import Compaction, Injection, Prompt, Say, Skill, Thinking, Thread
from agent_record.readers.base import (
    INTERRUPTED,
    QUEUED_WITHIN_MS,
    Reader,
    Reading,
    Unreadable,
    began_before,
    hashed_key,
    note_folder,
)
from agent_record.readers.codex.calls import Calls
from agent_record.readers.codex.history import History, cede_copy, original_of
from agent_record.readers.codex.outputs import AgentReport
from agent_record.readers.codex.responses import Responses
from agent_record.readers.codex.shapes import (
    Item,
    Line,
    Payload,
    Source,
    SubagentSource,
    Usage,
    embedded,
    text_of,
)
from agent_record.readers.tool_input import named
from agent_record.text.content import skill_hash, text_size
from agent_record.text.git_output import remote_name
from agent_record.times import to_ms

_CALLS = {"function_call", "custom_tool_call", "local_shell_call", "tool_search_call"}
_OUTPUTS = {"function_call_output", "custom_tool_call_output", "tool_search_output"}
_HOSTED = {"web_search_call", "image_generation_call"}
_TOOL_EVENTS = {
    "exec_command_end", "patch_apply_end", "mcp_tool_call_end", "web_search_end",
    "view_image_tool_call", "image_generation_end",
}  # fmt: skip
_TOOL_ITEMS = {
    "CommandExecution", "FileChange", "McpToolCall", "DynamicToolCall", "WebSearch", "ImageView",
    "ImageGeneration",
}  # fmt: skip
_LINES = {"session_meta", "turn_context", "response_item", "event_msg", "compacted"}
# Bookkeeping, and what repeats another line.
_SKIPPED = frozenset(
    """world_state inter_agent_communication_metadata additional_tools ghost_snapshot compaction
    agent_message agent_reasoning agent_reasoning_raw_content context_compacted
    thread_settings_applied thread_rolled_back thread_name_updated entered_review_mode
    exited_review_mode collab_close_end collab_waiting_end collab_agent_interaction_end
    dynamic_tool_call_request dynamic_tool_call_response thread_goal_updated error AgentMessage
    Reasoning Plan ContextCompaction EnteredReviewMode ExitedReviewMode""".split()  # noqa: SIM905
)
_INSTRUCTIONS = ("# AGENTS.md instructions", "<environment_context>", "<user_instructions>")
_INJECTED = re.compile(r"# AGENTS\.md instructions|<(?!image\b)[\w ]+[>=]")
_EDITOR_WRAPPER = re.compile(r"\s*# .*?^## My request[^:\n]*:\s*", re.M | re.S)
_GOAL = re.compile(
    r'<(?:codex_internal_context source="goal"|goal_context)>.*?'
    r"<((?:untrusted_)?objective)>\s*(.*?)\s*</\1>",
    re.S,
)
_SKILL = re.compile(r"<skill>\s*<name>(?:[^<]*:)?([^<]+)</name>")
_SHELL_ESCAPE = re.compile(r"<user_shell_command>\s*<command>\n?(.*?)\n?</command>", re.S)
_ID_IN_FILE_NAME = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_CIPHERTEXT = "gAAAAA"


class RolloutReader(Reader[Line]):
    line_type = Line
    line_keys = frozenset({"timestamp", "type", "payload"})
    known_types = frozenset(
        {*_LINES, *_CALLS, *_OUTPUTS, "token_usage_record", "token_count", "message"}
        | {"user_message", "item_completed", "UserMessage", "CommandExecution", "FileChange"}
    )

    history: History = field(default_factory=History)
    responses: Responses = field(default_factory=Responses)
    calls: Calls = field(default_factory=Calls)
    in_header: bool = True
    interactive: bool = True
    subagent: bool = False
    opened: bool = False  # some message has opened the first task
    working: bool = False  # the agent owes an answer
    steerable: bool = False  # a prompt now would be one typed while the turn ran
    idle_since: int | None = None
    turn_was_queued: bool = False
    cwd: str | None = None
    last_prompt: str | None = None  # its key, while nothing has followed it
    unanswered: tuple[str, int] | None = None  # the hash and time of the last prompt
    goal: str | None = None  # the hash of its objective

    @staticmethod
    def recognises(line: dict[str, Any]) -> bool:
        return str(line.get("type")) in _LINES and isinstance(line.get("payload"), dict)

    def start(self, out: Reading) -> None:
        if self.history.has_import and out.thread.continues is None:
            out.needs_whole_file = original_of(out) is not None

    def read(self, line: Line, out: Reading) -> None:
        kind, payload = line.type, line.payload
        if kind not in _LINES and kind != "token_usage_record":
            return self._skip(kind, out)
        if payload is None or line.timestamp is None:
            raise Unreadable("it has no time or payload")
        at = to_ms(line.timestamp)
        self.history.reach(at, line.ordinal)
        if self.in_header:
            self._header(kind, payload, out)
        out.copying = self.history.copying
        facts, before = out.thread.facts, len(out.thread.facts)
        if kind == "event_msg":
            self._event(payload, at, out)
        elif kind == "response_item":
            self._response_item(line, payload, at, out)
        elif kind == "token_usage_record":
            self._usage(self.responses.usage_in_record(payload), at, out)
        elif kind == "turn_context":
            self.responses.model = payload.model or self.responses.model
            self.calls.never_asks = payload.approval_policy == "never"
            self._move(payload.cwd, out)
            self.responses.usage_came_first = False
            self.steerable &= self.history.turn is not None
        elif kind == "compacted":
            self.responses.close(out)
            out.add(Compaction(self.history.key("compaction"), at))
        if len(facts) > before:
            note_folder(facts[before:], self.cwd, out.thread.project)
            self.last_prompt = facts[-1].key if type(facts[-1]) is Prompt else None
        out.saw(at)

    def _move(self, cwd: str | None, out: Reading) -> None:
        """Older versions write a turn's context after its prompt."""
        if cwd and cwd != self.cwd:
            is_late = self.last_prompt and self.working and self.cwd
            if is_late and (prompt := out.earlier(Prompt, self.last_prompt or "")):
                prompt.cwd = None
                note_folder([prompt], cwd, out.thread.project)
            self.cwd = cwd

    def finish(self, out: Reading) -> None:
        out.copying = self.history.copying
        self.responses.close(out)
        if self.history.has_import and not self.history.forked:
            cede_copy(out)

    def _skip(self, kind: str, out: Reading, within: str = "") -> None:
        if kind not in _SKIPPED:
            out.unknown_types[within + kind] += 1

    def _header(self, kind: str, meta: Payload, out: Reading) -> None:
        """The first `session_meta` is the thread's own. Each that follows begins a copy."""
        thread = out.thread
        self.in_header = kind == "session_meta"
        if not thread.id:
            own = meta if self.in_header else Payload()
            in_name = _ID_IN_FILE_NAME.search(out.path.name)
            thread.id = own.id or (in_name[0] if in_name else "")
            if not thread.id:
                self.in_header = True
                raise Unreadable("neither a header nor the file's name gives its thread")
            self._identify(own, thread)
            thread.lacks_start = not self.in_header
            self.history.enter(thread.id)
        elif self.in_header and meta.id and meta.id != thread.id:
            self.history.forked = self.history.copying = True
            self.history.enter(meta.id)
            if not self.subagent:
                thread.continues = thread.continues or meta.id

    def _identify(self, meta: Payload, thread: Thread) -> None:
        thread.client = "codex"
        thread.version = meta.cli_version
        thread.project = meta.cwd
        if meta.git:
            thread.branch, thread.remote = meta.git.branch, remote_name(meta.git.repository_url)
        self.interactive = meta.source != "exec" and meta.originator != "codex_exec"
        self.history.forked = meta.forked_from_id is not None
        self.history.own_from_ordinal = meta.subagent_history_start_ordinal
        role = meta.source.subagent if isinstance(meta.source, Source) else None
        self.subagent = role is not None
        if role is None:
            thread.continues = meta.forked_from_id
            return
        thread.parent = meta.parent_thread_id
        if isinstance(meta.session_id, str) and meta.session_id != thread.id:
            thread.presumed_parent = meta.session_id
        if not isinstance(role, SubagentSource):
            thread.agent_type, thread.helper = role, role == "compact"
        elif spawn := role.thread_spawn:
            thread.parent = spawn.parent_thread_id or thread.parent
            thread.agent_type = spawn.agent_role
            thread.title = (spawn.agent_path or "").rpartition("/")[2] or spawn.agent_nickname

    def _event(self, event: Payload, at: int, out: Reading) -> None:
        kind, history = event.type, self.history
        if kind == "token_count":
            follows_others = history.forked or (out.thread.lacks_start and self.opened)
            self._usage(self.responses.usage_in_counters(event.info, follows_others), at, out)
        elif kind == "item_completed" and event.item is not None:
            self._item(event, event.item, at, out)
        elif kind == "user_message":
            self._typed(event.message or "", at, out)
        elif kind in ("task_started", "turn_started"):
            self._start_turn(event.turn_id, at, out)
        elif kind in ("task_complete", "turn_complete", "turn_aborted"):
            self._end_turn(event, at, out)
        elif kind in _TOOL_EVENTS:
            self.calls.ran(event, event.call_id or "", at, at, history, out)
        elif event.thread_settings:
            self.responses.tier = event.thread_settings.service_tier
        elif kind == "sub_agent_activity":
            if event.kind == "started":
                self.calls.spawned(event.agent_thread_id, event.event_id, at, out)
        elif kind == "collab_agent_spawn_end":
            self.calls.spawned(event.new_thread_id, event.call_id, at, out)
        else:
            self._skip(kind, out, "event_msg/")

    def _item(self, event: Payload, item: Item, at: int, out: Reading) -> None:
        kind, history = item.type, self.history
        if kind in _TOOL_ITEMS:
            if item.source != "user_shell":
                began = began_before(at, event.started_at_ms)
                self.calls.ran(item, item.id or "", began, at, history, out)
        elif kind == "UserMessage":
            if history.turn is None and event.turn_id:
                self._start_turn(event.turn_id, at, out)
            self._typed(text_of(item.content), at, out)
        elif kind == "SubAgentActivity":
            if item.kind == "started":
                self.calls.spawned(item.agent_thread_id, item.id, at, out)
        elif kind == "CollabAgentToolCall":
            self.calls.note_states(item.agents_states, at, out)
        else:
            self._skip(kind, out, "item_completed/")

    def _response_item(self, line: Line, item: Payload, at: int, out: Reading) -> None:
        kind, history = item.type, self.history
        self.unanswered = None
        if kind in _OUTPUTS:
            self.responses.answered = self.responses.open is not None
            self.working = self.steerable = True
            self.calls.end(item, at, out)
        elif kind in _CALLS:
            self.responses.output(at, item.call_id or "", history, out)
            self.calls.start(item, at, history, out)
            if item.name == "create_goal":
                self.goal = hashed_key(named(embedded(item.arguments, dict), "objective"))
        elif kind in _HOSTED:
            self.responses.output(at, "", history, out)
            self.calls.hosted(item, at, history, out)
        elif kind == "reasoning":
            self.responses.output(at, item.encrypted_content or "", history, out)
            if text := text_of(item.content) or text_of(item.summary):
                out.add(Thinking(history.key("thought", text), at, text))
        elif kind == "agent_message":
            self._from_agent(item, at, out)
        elif kind != "message":
            self._skip(kind, out, "response_item/")
        elif item.role != "assistant":
            text = text_of(item.content)
            if item.role != "user" or _INJECTED.match(text):
                self._injected(text, at, out)
        else:
            text = text_of(item.content)
            self.responses.output(at, text, history, out)
            if line.metadata is None or not line.metadata.compaction_output:
                self._said(text, item.phase, at, out)
            elif self.responses.open is not None:
                self.responses.open.aside = True

    def _said(self, text: str, phase: str | None, at: int, out: Reading) -> None:
        if text.strip():
            out.add(Say(self.history.key("say", text), at, text))
        if phase != "commentary":
            self.working = False
            if self.history.turn is None:
                self._rest(at)

    def _usage(self, usage: Usage | None, at: int, out: Reading) -> None:
        if usage is not None:
            self.responses.pay(usage, at, self.working, self.history, out)
            if not self.working and self.history.turn is None:
                self._rest(at)

    def _start_turn(self, turn: str | None, at: int, out: Reading) -> None:
        self.responses.close(out)
        self.turn_was_queued = self._follows_at_once(at)
        self.working = self.steerable = False
        if turn:
            self.history.start_turn(turn, out.thread.id)
            out.copying = self.history.copying
            if self.history.has_import and out.copying and out.thread.continues is None:
                out.thread.continues = original_of(out)

    def _end_turn(self, event: Payload, at: int, out: Reading) -> None:
        self.responses.close(out)
        history = self.history
        if self.subagent:
            out.thread.failed |= event.error is not None and not history.copying
        elif event.type == "turn_aborted" and event.reason in (None, "interrupted"):
            out.add(Prompt(history.key("interrupt"), at, "interrupt", INTERRUPTED))
        history.turn = self.unanswered = None
        self.calls.aborted.clear()
        self.working = False
        self._rest(at)

    def _rest(self, at: int) -> None:
        self.steerable = False
        self.idle_since = None if self.history.copying else at

    def _follows_at_once(self, at: int) -> bool:
        idle_since, self.idle_since = self.idle_since, None
        if idle_since is None or not self.interactive:
            return False
        return 0 <= at - idle_since <= QUEUED_WITHIN_MS

    def _typed(self, text: str, at: int, out: Reading) -> None:
        last, self.unanswered = self.unanswered, (hashed_key(text), at)
        if last and last[0] == hashed_key(text) and at - last[1] <= QUEUED_WITHIN_MS:
            return  # some versions write a review's prompt twice
        self.responses.close(out)
        history = self.history
        queued = self.steerable or self.turn_was_queued or self._follows_at_once(at)
        history.note_prompt(text)
        key = history.key("prompt", text)
        if wrapper := _EDITOR_WRAPPER.match(text):
            text = text[wrapper.end() :] or text
        out.add(Prompt(key, at, "typed", text, key, history.turn, queued))
        self.opened = self.working = True
        self.steerable |= history.turn is not None
        self.turn_was_queued = False

    def _injected(self, text: str, at: int, out: Reading) -> None:
        """A message of the client's. What was typed is read from the event that repeats it."""
        history = self.history
        if goal := _GOAL.match(text):
            self._pursue(html.unescape(goal[2]), at, out)
        elif text.startswith(_INSTRUCTIONS):
            if not self.opened and (history.copying or not self.subagent):
                key = history.key("instructions")
                out.add(Prompt(key, at, "instructions", None, key, history.turn))
                self.opened = True
        elif skill := _SKILL.match(text):
            body = text.partition("</path>")[2].removesuffix("</skill>")
            out.add(Skill(history.key("skill", skill[1]), at, skill[1], "user", skill_hash(body)))
        elif escape := _SHELL_ESCAPE.match(text):
            typed = f"!{escape[1]}"
            out.add(Prompt(history.key("escape", typed), at, "local", typed, size=0))
        elif text.startswith("<subagent_notification>"):
            report = embedded(text[text.find("{") : text.rfind("}") + 1], AgentReport)
            if report is not None:
                states = {report.agent_id or report.agent_path or "/": report.status}
                self.calls.note_states(states, at, out)
        if self.opened:
            out.add(Injection(history.key("injected", text), at, text_size(text)))

    def _pursue(self, objective: str, at: int, out: Reading) -> None:
        """A goal is typed once, and then given again whenever the agent stops short of it."""
        known, self.goal = self.goal, hashed_key(objective)
        if known != self.goal:
            self._typed(objective, at, out)
        elif not self.working:
            out.add(Prompt(self.history.key("notice"), at, "notice"))
        self.working = True

    def _from_agent(self, message: Payload, at: int, out: Reading) -> None:
        """A brief from the agent above, or a report from one below."""
        history = self.history
        heading, _, text = text_of(message.content).partition("Payload:\n")
        if self.subagent and "FINAL_ANSWER" not in heading and not history.copying:
            for part in message.content if isinstance(message.content, list) else ():
                if part.encrypted_content and not part.encrypted_content.startswith(_CIPHERTEXT):
                    text += part.encrypted_content
            out.add(Prompt(history.key("brief"), at, "typed", text or None))
        elif not self.working:
            out.add(Prompt(history.key("notice"), at, "notice", size=text_size(text)))
        else:
            out.add(Injection(history.key("injected", text), at, text_size(text)))
        self.working = True
