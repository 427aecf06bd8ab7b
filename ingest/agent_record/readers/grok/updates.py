"""updates.jsonl, a session's transcript, with the summary and subagent files beside it."""

from typing import Any
from urllib.parse import unquote

from msgspec import field

from agent_record.facts import (
    Compaction,
    Prompt,
    Response,
    Say,
    Skill,
    Spawn,
    Thinking,
)
from agent_record.readers.base import (
    INTERRUPTED,
    QUEUED_WITHIN_MS,
    Reader,
    Reading,
    Unreadable,
    hashed_key,
)
from agent_record.readers.grok.calls import Calls
from agent_record.readers.grok.shapes import (
    Block,
    Event,
    Line,
    Marks,
    Shown,
    SubagentMeta,
    Summary,
    Update,
    Usage,
    text_of,
)
from agent_record.readers.tool_input import first_text, tool_call
from agent_record.readers.usage import set_tokens
from agent_record.text.content import text_size
from agent_record.text.git_output import remote_name
from agent_record.times import LATEST

_SKIPPED = {
    "available_commands_update",
    "auto_compact_started",
    "background_tasks",
    "current_mode_update",
    "image_dropped",
    "plan",
    "retry_state",
    "rewind_marker",
    "task_completed",
}
_DID_NOT_FINISH = ("failed", "error", "cancelled")
_SAME_PROMPT_MS = 100  # a prompt cancelled before any reply leaves its index to the next


class GrokReader(Reader[Line]):
    line_type = Line
    line_keys = frozenset({"method", "params"})

    copying: bool = False
    model: str | None = None
    turn: Response | None = None  # all of the running turn's responses: usage comes by the turn
    running: list[str] = []
    subagents_ended: list[str] = []
    calls: Calls = field(default_factory=Calls)
    open_prompt: tuple[str, int, int] | None = None  # key, index and time: more blocks may come
    turn_began: int | None = None
    idle_since: int | None = None
    compaction_line: str | None = None  # one of the two that a compaction writes

    @staticmethod
    def recognises(line: dict[str, Any]) -> bool:
        return str(line.get("method")).endswith("session/update") and "timestamp" in line

    def start(self, out: Reading) -> None:
        out.copying = self.copying
        self.calls.read_approvals(out)

    def read(self, line: Line, out: Reading) -> None:
        if line.params is None or line.params.update is None:
            raise Unreadable("it holds no update")
        update, event, thread = line.params.update, line.params.event, out.thread
        # The outer time is whole seconds, and a fork rewrites it.
        at = event.agent_timestamp_ms or int((line.timestamp or 0) * 1000)
        if not 0 < at <= LATEST:
            raise Unreadable("it has no time")
        if not thread.id:
            thread.id, thread.client = line.params.session_id or out.path.parent.name, "grok"
        if event.event_id:
            key = f"{event.event_id}@{at}"
            out.copying = self.copying = not event.event_id.startswith(thread.id)
            if self.copying and thread.at is None:
                thread.continues = event.event_id.rpartition("-")[0] or None
        else:
            key = hashed_key(
                thread.id, at, update.kind, update.call_id, update.child_session_id, text_of(update)
            )
        self._update(update, event, key, at, out)
        out.saw(at)

    def finish(self, out: Reading) -> None:
        thread, folder = out.thread, out.path.parent
        if not thread.id:
            return
        self._end_responses(None, out)
        summary = self._summary(out)
        encoded = folder.parent.name
        thread.project = (summary.info.cwd if summary.info else None) or (
            unquote(encoded) if "%2F" in encoded or "%5C" in encoded else None
        )
        thread.branch = summary.head_branch
        if len(remotes := summary.git_remotes or []) == 1:  # it does not say which is the origin
            thread.remote = remote_name(first_text(*remotes))
        if (summary.session_kind or "").startswith("subagent"):
            thread.agent_type = summary.agent_name
        else:
            thread.title = summary.generated_title
            thread.continues = summary.parent_session_id or thread.continues
        for path in sorted(folder.glob("subagents/*/meta.json")):
            if meta := out.side_file(path, SubagentMeta):
                child = out.other(path.parent.name)
                child.presumed_parent = meta.parent_session_id or thread.id
                child.agent_type, child.title = meta.subagent_type, meta.description
                child.failed = meta.status in _DID_NOT_FINISH

    def _summary(self, out: Reading) -> Summary:
        return out.side_file(out.path.with_name("summary.json"), Summary) or Summary()

    def _update(self, update: Update, event: Event, key: str, at: int, out: Reading) -> None:
        kind = update.kind
        if kind == "tool_call_update":
            self.calls.update(update, key, at, out)
        elif kind == "tool_call":
            self._start_call(update, key, at, out)
        elif kind in ("agent_message_chunk", "agent_thought_chunk"):
            self._responded(key, at, out)
            if (text := text_of(update)).strip():
                out.add((Say if kind == "agent_message_chunk" else Thinking)(key, at, text))
        elif kind == "user_message_chunk":
            self._user_message(update, event.event_id, key, at, out)
        elif kind == "turn_completed":
            if update.usage is not None and self.turn is None:
                self._responded(key, at, out)
            self._end_responses(update.usage, out)
            interrupted = event.cancellation_category in (None, "MidTurnAbort")
            if update.stop_reason == "cancelled" and interrupted:
                out.add(Prompt(key, at, "interrupt", INTERRUPTED))
            self.idle_since, self.open_prompt, self.turn_began = at, None, None
        elif kind in ("subagent_spawned", "subagent_finished"):
            self._subagent(update, key, at, out)
        elif kind in ("compaction_checkpoint", "auto_compact_completed"):
            is_second = self.compaction_line not in (None, kind)
            self.compaction_line = None if is_second else kind
            if not is_second:
                out.add(Compaction(key, at))
        elif kind == "task_backgrounded":
            if call := self.calls.open.get(update.tool_call_id or ""):
                call.is_backgrounded = True
        elif kind not in _SKIPPED:
            out.unknown_types[kind] += 1

    def _user_message(
        self, update: Update, event_id: str | None, key: str, at: int, out: Reading
    ) -> None:
        marks = update.marks or Marks()
        shown = (update.content.shown if isinstance(update.content, Block) else None) or Shown()
        text = shown.text or text_of(update)
        if self._continues_prompt(marks, text, at, out):
            return
        prompt = Prompt(key, at, "typed", text or None, event_id, queued=marks.interjection)
        if not marks.interjection:
            self._end_responses(None, out)
            self.turn_began = at
            waited = at - self.idle_since if self.idle_since else -1
            prompt.queued = (
                0 <= waited <= QUEUED_WITHIN_MS and self._summary(out).session_kind != "headless"
            )
        if marks.hide_from_scrollback:
            prompt.origin, prompt.text, prompt.size = "notice", None, text_size(text)
        elif shown.bash_command is not None:
            prompt.origin, prompt.text = "local", f"!{shown.bash_command}"
        elif shown.skill:
            prompt.origin = "command"
        out.add(prompt)
        if shown.skill and (words := text.lstrip("/").split()):
            out.add(Skill(key, at, words[0].rpartition(":")[2], "user"))
        self.model = marks.model_id or self.model
        self.open_prompt = None if marks.prompt_index is None else (key, marks.prompt_index, at)
        self.idle_since = self.compaction_line = None

    def _continues_prompt(self, marks: Marks, text: str, at: int, out: Reading) -> bool:
        """Each content block of a prompt is a line of its own."""
        if self.open_prompt is None:
            return False
        key, index, began = self.open_prompt
        if index != marks.prompt_index or (text and abs(at - began) > _SAME_PROMPT_MS):
            return False
        first = out.earlier(Prompt, key) if text else None
        # Text further back may already have been masked, and nothing may be added to that.
        if first and first.origin == "typed" and first in out.thread.facts[-2:]:
            first.text = f"{first.text}\n{text}" if first.text else text
        return True

    def _responded(self, key: str, at: int, out: Reading) -> None:
        self.open_prompt = None
        if self.turn is None:
            out.thread.lacks_start |= self.turn_began is None and self.model is None
            self.turn = Response(key, min(self.turn_began or at, at), at, self.model)
            out.add(self.turn)
        self.turn.ended = max(at, self.turn.ended)

    def _end_responses(self, usage: Usage | None, out: Reading) -> None:
        turn, subagents = self.turn, tuple(self.subagents_ended)
        self.turn, self.subagents_ended = None, []
        if turn is None:
            return
        if usage is None:
            return out.add(turn)
        if usage.model_calls is not None and usage.model_calls == usage.num_turns:
            subagents = ()  # every call that it counts was the agent's own
        by_model = usage.model_usage or {turn.model or "": usage}
        for number, model in enumerate(sorted(by_model, key=lambda name: name != turn.model)):
            used = by_model[model]
            key = f"{turn.key}/{number}" if number else turn.key
            response = Response(key, turn.at, turn.ended, model or None, includes=subagents)
            response.several_requests = used.model_calls != 1
            response.stated_cost = (used.cost_usd_ticks or 0) / 1e10 or None
            set_tokens(
                response,
                prompt=used.input_tokens,
                cache_read=used.cached_read_tokens,
                cache_write=used.cache_creation_tokens,
                output=used.output_tokens,
            )
            out.add(response)

    def _start_call(self, update: Update, key: str, at: int, out: Reading) -> None:
        marks = update.marks or Marks()
        if marks.bash_mode or update.call_id is None:
            return
        name = (marks.tool.name if marks.tool else None) or update.title or "tool"
        self._responded(key, at, out)
        call = tool_call(key, at, update.call_id, name, update.given)
        tasks = update.given.get("task_ids") if isinstance(update.given, dict) else None
        if isinstance(tasks, list):
            call.awaits_agents = any(task in self.running for task in tasks)
        self.calls.start(call, out)
        self.calls.update(update, key, at, out)

    def _subagent(self, update: Update, key: str, at: int, out: Reading) -> None:
        child = update.child_session_id
        if child is None:
            raise Unreadable("it names no subagent")
        spawn = Spawn(key, at, child, agent_type=update.subagent_type)
        spawn.failed, spawn.error = update.status in _DID_NOT_FINISH, first_text(update.error)
        out.add(spawn)
        self.running = [other for other in self.running if other != child]
        if update.kind == "subagent_spawned":
            self.running.append(child)
            out.other(child).title = update.description
        elif self.turn is not None or self.turn_began is not None:
            self.subagents_ended.append(child)
            if self.turn is not None:
                self.turn.ended = max(at, self.turn.ended)
