"""Follows a Claude Code transcript line by line."""

import re
from typing import Any

from msgspec import field

from agent_record.facts import (
    Anchor,
    Compaction,
    Injection,
    Prompt,
    PullRequest,
    Response,
    Say,
    Skill,
    Spawn,
    Thinking,
    Thread,
    Title,
    natural_key,
)
from agent_record.readers.base import Reader, Reading, Unreadable, hashed_key, note_folder, remember
from agent_record.readers.claude.calls import AGENT_TOOLS, read_call, read_result
from agent_record.readers.claude.messages import (
    Queue,
    attached_size,
    classify,
    is_agent_id,
    notified_agents,
    size_of,
    tag,
    text_of,
)
from agent_record.readers.claude.responses import add_usage, aside_responses
from agent_record.readers.claude.shapes import (
    BOOKKEEPING,
    CONVERSATION,
    PARTS,
    Attachment,
    Block,
    Line,
    ToolUseResult,
)
from agent_record.readers.claude.threads import Threads, version_of
from agent_record.text.content import skill_hash
from agent_record.times import to_ms

LAST_VERSION_WITH_SUMMARIES = (2, 1, 75)
TURN_ENDS_WITHIN_MS = 60_000  # of its last response, as its Stop hooks time out
IDLE_DELIVERY_MS = 1000  # a message that waits longer than this found the session busy
_ECHOED_COMMAND = re.compile(r"/(compact|exit)(\s|$)")


class ClaudeReader(Reader[Line], omit_defaults=True):
    line_type = Line
    line_keys = frozenset({"type", "sessionId"})
    known_types = CONVERSATION | PARTS

    threads: Threads = field(default_factory=Threads)
    queue: Queue = field(default_factory=Queue)
    streaming: dict[str, tuple[str, Response]] = {}  # each thread's latest response, with its id
    briefed: set[str] = set()
    last_work: int = 0
    title_rank: int = 0
    typed_command: str | None = None  # a skill's body may follow
    copying_parent: bool = False  # a forked subagent opens with its parent's call
    has_summaries: bool | None = None
    running_since: dict[str, int | None] = {}  # by call, where a line says when it began to run

    @staticmethod
    def recognises(line: dict[str, Any]) -> bool:
        kind = line.get("type")
        if not isinstance(kind, str):
            return False
        if kind in CONVERSATION:
            return "sessionId" in line or "uuid" in line
        return kind in BOOKKEEPING and not line.keys().isdisjoint(
            ("sessionId", "leafUuid", "messageId", "parentLastUuid")
        )

    def start(self, out: Reading) -> None:
        for thread_id, (_, response) in self.streaming.items():  # more of each may follow
            if thread_id == out.thread.id:
                out.thread.facts.append(response)
            elif "@" in thread_id:
                out.other(thread_id).facts.append(response)

    def read(self, line: Line, out: Reading) -> None:
        kind = line.type
        if kind not in CONVERSATION:
            self._read_bookkeeping(line, out)
            return
        if line.timestamp is None:
            raise Unreadable("it has no time")
        at = to_ms(line.timestamp)
        thread = self.threads.of(line, out)
        copied = line.forked_from is not None or self.copying_parent
        before = len(thread.facts)
        if kind == "assistant":
            self._read_response(line, at, thread)
        elif kind == "user":
            self._read_user(line, at, thread, out)
        elif line.attachment and line.attachment.type == "queued_command":
            self._read_delivery(line, line.attachment, at, thread)
        elif line.attachment:
            if size := len(line.rendered) or attached_size(line.attachment):
                thread.facts.append(Injection(_key(line, at), at, size))
        elif line.subtype == "compact_boundary":
            thread.facts.append(Compaction(_key(line, at), at))
        elif line.subtype == "local_command" and isinstance(line.content, str):
            typed = classify(line.content.strip(), None)
            if typed and typed[0] in ("local", "command"):
                thread.facts.append(Prompt(_key(line, at), at, "local", typed[1], line.uuid))
        if line.cwd != thread.project:
            note_folder(thread.facts[before:], line.cwd, thread.project)
        if self.has_summaries is not False:
            self._anchor(line, at, thread)
        if copied:
            thread.inherited.update(fact.key for fact in thread.facts[before:])
            if line.forked_from and not line.is_sidechain:
                thread.continues = line.forked_from.session_id
            self.copying_parent &= kind != "user"
        else:
            thread.saw(at)

    def finish(self, out: Reading) -> None:
        self.threads.add_metadata(out)

    def _anchor(self, line: Line, at: int, thread: Thread) -> None:
        """In older versions, any line may be the one that a summary in another file titles."""
        if self.has_summaries is None:
            self.has_summaries = version_of(line) <= LAST_VERSION_WITH_SUMMARIES
        if self.has_summaries and line.uuid and not line.is_sidechain:
            thread.facts.append(Anchor(line.uuid, at))

    def _read_response(self, line: Line, at: int, thread: Thread) -> None:
        message = line.message
        if message is None or message.model == "<synthetic>" or line.is_api_error_message:
            return
        self.last_work, self.typed_command = at, None
        facts, message_id = thread.facts, message.id or line.uuid or ""
        latest = self.streaming.get(thread.id)
        if latest and latest[0] == message_id:
            response = latest[1]
            if at > response.ended:
                response.ended = at
        else:
            response = Response(natural_key(message_id, at), at, at, message.model)
            if line.git_branch != thread.branch:
                response.branch = line.git_branch or None
            self.streaming[thread.id] = message_id, response
            facts.append(response)
            if line.process_session and not line.is_sidechain:
                self.threads.note_process(line, thread, is_first=latest is None)
        if usage := message.usage:
            add_usage(response, usage, message.stop_reason is not None)
            if usage.iterations:
                facts += aside_responses(response, usage)
        if message.diagnostics and message.diagnostics.cache_miss_reason:
            reason = message.diagnostics.cache_miss_reason.type
            response.miss_reason = None if reason == "unavailable" else reason
        content, said = message.content, ""
        blocks = [Block("text", content)] if isinstance(content, str) else content or ()
        for number, block in enumerate(blocks):
            if block.type == "tool_use":
                facts.append(read_call(block, at))
                if block.name in (*AGENT_TOOLS, "Skill"):  # its subagent's progress is under its id
                    remember(self.running_since, block.id or "", None)
                if block.name in AGENT_TOOLS:
                    self._name_subagent(block, at, thread)
            elif block.type == "text" and block.text:
                said = f"{said}\n{block.text}" if said else block.text
            elif block.thinking:
                facts.append(Thinking(f"{_key(line, at)}/{number}", at, block.thinking))
        if said and not said.isspace():
            facts.append(Say(_key(line, at), at, said))

    def _name_subagent(self, call: Block, at: int, thread: Thread) -> None:
        """A teammate is known by its name, and a subagent of version 1 only by its brief."""
        name, brief = map((call.input or {}).get, ("name", "prompt"))
        if not isinstance(name, str):
            if not (self.has_summaries and isinstance(brief, str)):
                return
            name = hashed_key(brief.strip())
        key = natural_key(call.id or "", at)
        thread.facts.append(Spawn(key, at, name=name, call=call.id, expects_transcript=False))

    def _read_user(self, line: Line, at: int, thread: Thread, out: Reading) -> None:
        content = line.message.content if line.message else None
        if isinstance(content, list):
            has_results = False
            for block in content:
                if block.type == "tool_result":
                    has_results = True
                    self._read_result(line, block, at, thread, out)
            if has_results and not self.copying_parent:
                if len(content) > 1 and (size := size_of(content)):
                    thread.facts.append(Injection(_key(line, at), at, size))
                return
        if line.is_compact_summary:
            return
        text = text_of(content)
        follows_brief = line.is_meta and line.parent_uuid  # in a file that has lost its start
        if line.is_sidechain and thread.id not in self.briefed and not follows_brief:
            self.briefed.add(thread.id)
            thread.helper |= text == "Warmup"
            if line.agent_id is None:
                thread.name = hashed_key(text)
            thread.facts.append(Prompt(_key(line, at), at, "typed", text, line.uuid))
        elif line.is_meta:
            self._read_injected(line, text, size_of(content), at, thread)
        elif text or (isinstance(content, list) and any(b.type != "text" for b in content)):
            self._read_prompt(line, text, size_of(content), at, thread)

    def _read_result(self, line: Line, block: Block, at: int, thread: Thread, out: Reading) -> None:
        self.last_work = at
        result = read_result(block, line, at, out.path)
        if (began := self.running_since.pop(result.call, None)) is not None:
            result.ran_ms = max(at - began, 0)
        thread.facts.append(result)
        details = line.tool_use_result
        if type(details) is ToolUseResult and isinstance(details.agent_id, str):
            child = f"{details.agent_id}@{line.session_id or self.threads.session}"
            agent_type = details.agent_type if isinstance(details.agent_type, str) else None
            spawn = Spawn(f"{result.key}:agent", at, child, call=result.call, agent_type=agent_type)
            spawn.expects_transcript = is_agent_id(details.agent_id)
            thread.facts.append(spawn)
            self.streaming.pop(child, None)

    def _read_injected(self, line: Line, text: str, size: int, at: int, thread: Thread) -> None:
        key, facts = _key(line, at), thread.facts
        if text.startswith("Stop hook feedback"):
            return facts.append(Prompt(key, at, "hook", text, line.uuid))
        if line.source_call:
            return facts.append(Injection(key, at, size, line.source_call, skill_hash(text)))
        if self.typed_command and text.startswith("Base directory for this skill:"):
            facts.append(Skill(key, at, self.typed_command, "user", skill_hash(text)))
            self.typed_command = None
        elif line.is_sidechain and "<skill-format>true" in text[:1000]:
            if name := tag(text, "command-name"):
                body = text.partition("</skill-format>")[2].lstrip()
                facts.append(Skill(key, at, name, "preload", skill_hash(body)))
        elif line.origin:
            return self._add_notice(key, text, at, thread)
        facts.append(Injection(key, at, size))

    def _read_prompt(self, line: Line, text: str, size: int, at: int, thread: Thread) -> None:
        author = line.origin.kind if line.origin else None
        if line.prompt_source == "system":
            author = author or "system"
        if not (author or line.prompt_source) and _ECHOED_COMMAND.match(text):
            return
        found = classify(text, author)
        if found is None:
            thread.facts.append(Injection(_key(line, at), at, size))
            return
        origin, typed = found
        if origin == "notice":
            self._add_notice(_key(line, at), text, at, thread)
            return
        if typed and origin in ("command", "local") and typed.startswith("/"):
            self.typed_command = typed[1:].partition(" ")[0]
        if origin != "interrupt" and (latest := self.streaming.get(thread.id)):
            self.streaming[thread.id] = "", latest[1]  # a short id may now be used again
        queued = self._was_queued(line.prompt_source, self.queue.take(text), at)
        prompt = Prompt(_key(line, at), at, origin, typed, line.uuid, line.prompt_id, queued)
        prompt.size = size
        thread.facts.append(prompt)

    def _was_queued(self, source: str | None, typed_at: int | None, at: int) -> bool:
        """Remote Control marks a message as queued even when the session was idle."""
        if typed_at is None:
            return source == "queued" and at - self.last_work < TURN_ENDS_WITHIN_MS
        has_waited = source == "queued" and at - typed_at > IDLE_DELIVERY_MS
        return has_waited or (source != "typed" and typed_at < self.last_work)

    def _read_delivery(self, line: Line, attachment: Attachment, at: int, thread: Thread) -> None:
        """A message handed to the agent in the middle of its turn."""
        key, text = _key(line, at), text_of(attachment.prompt)
        thread.facts += notified_agents(text, at, self.threads.session)
        is_prompt = attachment.command_mode in (None, "prompt") and not attachment.is_meta
        author = attachment.origin.kind if attachment.origin else None
        found = classify(text, author) if is_prompt else None
        if found is None or found[0] == "notice":
            thread.facts.append(Injection(key, at, size_of(attachment.prompt)))
            return
        self.queue.take(text)
        if self.queue.is_repeat(text, "attachment"):
            thread.facts.append(Anchor(key, at))  # so that a fork's copy is seen as one
        else:
            thread.facts.append(Prompt(key, at, *found, line.uuid, queued=True))

    def _add_notice(self, key: str, text: str, at: int, thread: Thread) -> None:
        thread.facts.append(Prompt(key, at, "notice", size=size_of(text)))
        thread.facts += notified_agents(text, at, self.threads.session)

    def _read_bookkeeping(self, line: Line, out: Reading) -> None:
        kind = line.type
        if kind not in BOOKKEEPING:
            out.unknown_types[kind] += 1
        elif line.data and line.data.agent_id and isinstance(line.data.message, Line):
            self._read_retold(line, line.data.agent_id, line.data.message, out)
        elif kind in ("progress", "call-started"):
            self._note_running(line)
        elif kind == "queue-operation":
            if line.timestamp and isinstance(line.content, str) and self.threads.session:
                self._read_queue(line, text_of(line.content), to_ms(line.timestamp), out.thread)
        elif kind == "pr-link":
            if line.pr_url and line.timestamp:
                at = to_ms(line.timestamp)
                out.thread.facts.append(PullRequest(hashed_key(line.pr_url, at), at, line.pr_url))
        elif kind == "fork-context-ref":
            self.copying_parent = True
        elif kind == "summary":
            if line.leaf_uuid and isinstance(line.summary, str):
                title = Title(line.leaf_uuid, 0, line.summary)
                out.other(f"title:{line.leaf_uuid}").facts.append(title)
        else:
            for rank, text in enumerate((line.agent_name, line.ai_title, line.custom_title)):
                if text and rank >= self.title_rank:
                    out.thread.title, self.title_rank = text, rank

    def _read_retold(self, progress: Line, agent: str, line: Line, out: Reading) -> None:
        """Some versions repeat a subagent's calls here. Its own file, if there is one, wins."""
        if self.threads.agent or not self.threads.session or line.type not in ("user", "assistant"):
            return
        line.is_sidechain, line.agent_id, line.forked_from = True, agent, progress.forked_from
        line.cwd, line.git_branch = progress.cwd, progress.git_branch
        line.version = progress.version
        line.timestamp = line.timestamp or progress.timestamp
        thread = self.threads.of(line, out)
        thread.lacks_start = thread.is_retold = True
        if line.timestamp and progress.progress_of and thread.id not in self.streaming:
            key, at = f"{agent}:{progress.progress_of}:progress", to_ms(line.timestamp)
            out.thread.facts.append(Spawn(key, at, thread.id, call=progress.progress_of))
        self.read(line, out)

    def _note_running(self, line: Line) -> None:
        """These lines come after any permission prompt."""
        data, call = line.data, line.tool_use_id or line.progress_of
        if call is None or line.timestamp is None or call in self.running_since:
            return
        if data is None or (data.type, data.status) == ("mcp_progress", "started"):
            remember(self.running_since, call, to_ms(line.timestamp))
        elif data.type == "bash_progress" and data.elapsed_time_seconds is not None:
            began = to_ms(line.timestamp) - data.elapsed_time_seconds * 1000
            remember(self.running_since, call, began)

    def _read_queue(self, line: Line, text: str, at: int, thread: Thread) -> None:
        thread.facts += notified_agents(text, at, self.threads.session)
        if line.operation == "enqueue":
            self.queue.enqueue(text, at)
        elif line.operation == "popAll" or line.reason == "pulled_back":
            self.queue.take(text)
        elif line.reason == "absorbed_mid_turn" and classify(text, None) == ("typed", text):
            at = self.queue.take(text) or at
            if not self.queue.is_repeat(text, "queue"):
                key = f"{hashed_key(text)}@{at}"
                thread.facts.append(Prompt(key, at, "typed", text, queued=True))


def _key(line: Line, at: int) -> str:
    return natural_key(line.uuid or line.type, at)
