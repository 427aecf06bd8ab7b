"""events.jsonl: one Copilot CLI session, with the lines of its subagents mixed in."""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from msgspec import field
from msgspec.structs import replace

from agent_record.facts import (
    AnyFact,
    Compaction,
    Injection,
    Prompt,
    Response,
    Say,
    Skill,
    Spawn,
    Thinking,
    Thread,
    natural_key,
)
from agent_record.readers.base import INTERRUPTED, Reader, Reading, Unreadable, note_folder
from agent_record.readers.copilot.agents import AgentState, with_usage
from agent_record.readers.copilot.calls import Calls, arguments
from agent_record.readers.copilot.history import add_history
from agent_record.readers.copilot.shapes import Answer, Data, Event, Request
from agent_record.readers.tool_input import first_text, named
from agent_record.readers.tool_output import output_text
from agent_record.text.content import skill_hash, text_size
from agent_record.text.git_output import remote_name
from agent_record.times import to_ms

_READ = frozenset(
    """abort assistant.message assistant.reasoning assistant.turn_start permission.completed
    permission.requested session.compaction_complete session.context_changed session.error
    session.import_legacy session.info session.model_change session.resume session.start
    session.usage_record skill.invoked skill.invoked_ref subagent.completed subagent.failed
    subagent.started system.notification tool.execution_complete tool.execution_start
    tool.user_requested user.message""".split()  # noqa: SIM905
)
_FAMILIES = {kind.partition(".")[0] for kind in _READ} | {"hook", "model", "mcp", "workflow"}
_FORKED_FROM = re.compile(r"Forked from .*\(([0-9a-f-]{36})\) as ", re.S)
_WORKSPACE_ENTRY = re.compile(r"^(name|summary|cwd|branch):.*(?:\n(?:[ \t].*)?$)*", re.M)
_ADDED_TO_PROMPT = re.compile(r"<(current_datetime|reminder|agent_instructions)>[^<]*</\1>")


class CopilotReader(Reader[Event]):
    line_type = Event
    line_keys = frozenset({"type", "data", "timestamp"})
    known_types = _READ

    agents: dict[str, AgentState] = {}
    calls: Calls = field(default_factory=Calls)
    cwd: str | None = None
    branch: str | None = None  # if it is no longer the first
    copies_until: int = 0  # a fork opens with lines from before its start
    names_models: bool = False
    typed_skill: bool = False

    @staticmethod
    def recognises(line: dict[str, Any]) -> bool:
        return str(line.get("type")) in _READ and "data" in line and "parentId" in line

    def read(self, event: Event, out: Reading) -> None:
        kind, data = event.type, event.data or Data()
        if kind not in _READ:
            if kind.partition(".")[0] not in _FAMILIES:
                out.unknown_types[kind] += 1
            return
        if event.timestamp is None:
            raise Unreadable("it has no time")
        at = to_ms(event.timestamp)
        if not out.thread.id:
            self._identify(data if kind == "session.start" else None, at, out)
        elif at >= self.copies_until:
            self.copies_until = 0
        if data.legacy_session:
            return add_history(data.legacy_session, out)
        key = natural_key(event.id or kind, at)
        if kind.startswith("subagent."):
            facts = [self._subagent(event, data, key, at, out)]
            thread = out.thread
        else:
            thread = self._thread_of(event.agent_id or data.parent_tool_call_id, out)
            agent = self.agents.get(thread.id) or self.agents.setdefault(thread.id, AgentState())
            facts = list(self._facts(event, data, agent, key, at, thread is out.thread, out))
        if not facts:
            return
        if self.cwd != out.thread.project:
            note_folder(facts, self.cwd, out.thread.project)
        thread.facts += facts
        if self.copies_until:
            thread.inherited.update(fact.key for fact in facts)
        if not self.copies_until or thread is not out.thread:
            thread.saw(at)

    def finish(self, out: Reading) -> None:
        path = out.path.with_name("workspace.yaml")
        try:
            self._read_workspace(path.read_text("utf-8-sig"), out.thread)
        except FileNotFoundError:
            pass
        except (OSError, ValueError, yaml.YAMLError) as error:
            out.unreadable_side_files.append((path, str(error).partition("\n")[0]))

    def _read_workspace(self, text: str, thread: Thread) -> None:
        """Only the entries that are needed are parsed, since the parser is slow."""
        entries = {found[1]: found[0] for found in _WORKSPACE_ENTRY.finditer(text)}

        def value(name: str) -> str | None:
            entry = entries.get(name)
            return named(yaml.load(entry, yaml.BaseLoader), name) if entry else None

        thread.title = value("name") or value("summary")
        if thread.project is None:  # early versions' events do not say where they ran
            thread.project, thread.branch = value("cwd"), value("branch")

    def _identify(self, start: Data | None, at: int, out: Reading) -> None:
        thread, path = out.thread, out.path
        stem = path.name.partition(".")[0]
        thread.client, thread.lacks_start = "copilot", start is None
        thread.id = (start and start.session_id) or (path.parent.name if stem == "events" else stem)
        if start:
            thread.version, self.copies_until = start.copilot_version, at
            self.calls.logs_prompts = not (thread.version or "0.").startswith("0.")

    def _thread_of(self, agent: str | None, out: Reading) -> Thread:
        if agent is None:
            return out.thread
        thread = out.other(f"{agent}@{out.thread.id}")
        thread.client, thread.version = "copilot", out.thread.version
        thread.lacks_start = out.thread.lacks_start
        return thread

    def _subagent(self, event: Event, data: Data, key: str, at: int, out: Reading) -> AnyFact:
        """In early versions its id is that of the call."""
        if not (agent := event.agent_id or data.tool_call_id):
            raise Unreadable("it names no subagent")
        child = self._thread_of(agent, out)
        spawn = Spawn(key, at, child.id, call=data.tool_call_id, agent_type=data.agent_name)
        if event.type == "subagent.started":
            if agent != data.tool_call_id:  # or else it describes the type, and not the work
                child.title = data.agent_description
            elif not self.copies_until:
                child.saw(at)  # it has no brief, and may fail before it has any line
            self.agents[child.id] = AgentState(first_text(data.model))
        else:
            spawn.failed = event.type == "subagent.failed" or data.cancelled is True
            spawn.error = first_text(data.error)
            self.agents.pop(child.id, None)
        return spawn

    def _facts(
        self,
        event: Event,
        data: Data,
        agent: AgentState,
        key: str,
        at: int,
        is_root: bool,
        out: Reading,
    ) -> Iterator[AnyFact]:
        kind = event.type
        if kind == "tool.execution_start":
            yield self.calls.run(data, key, at)
        elif kind == "tool.execution_complete":
            if data.is_user_requested and isinstance(data.result, Answer):
                yield Injection(key, at, text_size(output_text(data.result.content)))
            agent.model = agent.model or first_text(data.model)  # some versions name it only here
            yield from self.calls.end(data, at)
        elif kind == "assistant.turn_start":
            yield from agent.close()
            agent.requested_at = at
        elif kind == "assistant.message":
            yield from self._message(data, agent, key, at)
        elif kind == "session.usage_record":
            if data.usage and data.usage.initiator != "compaction":
                yield from agent.pay(data.usage, key, at)
        elif kind == "assistant.reasoning":
            if thought := first_text(data.content):
                yield Thinking(key, at, thought)
        elif kind == "user.message":
            yield self._prompt(event, data, agent, key, at, is_root)
        elif kind == "system.notification":
            yield Prompt(key, at, "notice", size=text_size(output_text(data.content)))
        elif kind == "permission.requested":
            self.calls.ask(data, at)
        elif kind == "permission.completed":
            yield from self.calls.answer(data, at)
        elif kind.startswith("skill."):
            yield from self._skill(data, agent, key, at)
        elif kind == "tool.user_requested":
            yield Prompt(key, at, "local", f"!{named(arguments(data), 'command') or ''}", event.id)
        elif kind == "session.compaction_complete":
            if data.success is not False:
                yield Compaction(key, at)
            if usage := data.compaction_tokens_used:
                yield with_usage(Response(key, at, at, agent.model, aside=True), usage)
        elif kind in ("abort", "session.error"):
            yield from agent.close()
            agent.is_working = False
            if kind == "abort" and is_root:
                yield Prompt(key, at, "interrupt", INTERRUPTED)
        else:
            agent.model = data.new_model or data.selected_model or agent.model
            agent.is_working &= kind != "session.resume"
            if is_root:
                self._describe(data, out.thread)

    def _describe(self, data: Data, thread: Thread) -> None:
        context = data.context or data
        if context.cwd:
            self.cwd = context.cwd
            if thread.project is None:
                thread.project, thread.branch = context.cwd, context.branch
                if context.repository:
                    host = context.repository_host or "github.com"
                    thread.remote = remote_name(f"https://{host}/{context.repository}")
            self.branch = None if context.branch == thread.branch else context.branch
        if data.info_type == "fork" and (found := _FORKED_FROM.match(str(data.message))):
            thread.continues = found[1]

    def _prompt(
        self, event: Event, data: Data, agent: AgentState, key: str, at: int, is_root: bool
    ) -> AnyFact:
        text, source = output_text(data.content), first_text(data.source) or "user"
        size = len(data.transformed_content) or text_size(text)
        if source.startswith("skill-"):
            return Injection(key, at, size)
        if is_root and (source != "user" or data.is_autopilot_continuation):
            return Prompt(key, at, "notice", size=size)
        if not data.transformed_content:  # early versions have only what the model was sent
            text = _ADDED_TO_PROMPT.sub("", text).strip()
        prompt = Prompt(key, at, "typed", text, event.id, data.interaction_id, size=size)
        prompt.queued = data.delivery != "idle" if data.delivery else agent.is_working
        if self.typed_skill and text.startswith("/"):
            prompt.origin = "command"
        self.typed_skill = False
        return prompt

    def _message(self, data: Data, agent: AgentState, key: str, at: int) -> Iterator[AnyFact]:
        model, requests = first_text(data.model), data.tool_requests or list[Request]()
        self.names_models |= model is not None
        # One that names no model is the client's own, as it fetches a background job's output.
        if model or not self.names_models:
            agent.model, agent.is_working = model or agent.model, bool(requests)
            yield replace(agent.respond(data, key, at), branch=self.branch)
        if data.reasoning_text:
            yield Thinking(key, at, data.reasoning_text)
        if (text := output_text(data.content)).strip():
            yield Say(key, at, text)
        for number, request in enumerate(requests):
            yield self.calls.start(request, f"{key}/{number}", at)
            if request.name == "skill":
                agent.skill_call = request.tool_call_id

    def _skill(self, data: Data, agent: AgentState, key: str, at: int) -> Iterator[AnyFact]:
        body = first_text(data.content)
        version = skill_hash(body) if body else None
        name, trigger = first_text(data.name), data.trigger
        if name and trigger in ("user-invoked", "context-load"):
            self.typed_skill = trigger == "user-invoked"
            yield Skill(key, at, name, "user" if self.typed_skill else "preload", version)
        elif body:
            yield Injection(key, at, text_size(body), agent.skill_call, version)
