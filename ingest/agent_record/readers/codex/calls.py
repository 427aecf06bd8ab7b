"""Tool calls: pairing them with outputs, with the commands that scripts ran, and with subagents."""

from functools import cached_property

from msgspec import Struct

from agent_record.facts import Result, Spawn
from agent_record.readers.base import Reading, remember
from agent_record.readers.codex import outputs, tools
from agent_record.readers.codex.history import History
from agent_record.readers.codex.shapes import Duration, Item, Payload, embedded
from agent_record.readers.tool_input import named
from agent_record.readers.tool_output import base64_binary, output_text, refuse

_SCRIPTS_KEPT = 500  # a command is written when it ends, which can be many scripts later
_AGENT_TOOLS = {"spawn_agent", "wait", "wait_agent"}


class OpenCall(Struct, array_like=True, gc=False):
    key: str
    name: str
    status: str | None = None  # `declined` or `failed`, where an item said so
    has_diff: bool = False
    ran_ms: int | None = None


class Calls(Struct, dict=True):
    open: dict[str, OpenCall] = {}
    aborted: dict[str, str] = {}  # the key of each such result in this turn
    scripts: list[tuple[int, str]] = []  # the start and id of the latest
    running: dict[str, str] = {}  # the call that started each process or script
    never_asks: bool = False  # for approval

    @cached_property
    def diffs(self) -> dict[str, str]:
        """Each awaits its call's output. As text, they are no part of the state that is stored."""
        return {}

    def start(self, asked: Payload, at: int, history: History, out: Reading) -> None:
        call_id = asked.call_id or asked.id or ""
        call = tools.direct_call(history.call_key(call_id), at, call_id, asked)
        self.open[call_id] = OpenCall(call.key, call.name)
        if call.name == "exec":
            self.scripts.append((at, call_id))
            del self.scripts[:-_SCRIPTS_KEPT]
        elif process := tools.polled(call):
            typed = named(call.input, "chars")
            call.detail = f"{process}, typed {typed!r}" if typed else process
            call.polls = self.running.get(process)
        out.add(call)

    def hosted(self, item: Payload, at: int, history: History, out: Reading) -> None:
        """One line holds the call and its end, and nothing says when it began."""
        key = history.key("hosted", f"{item.action}")
        out.add(tools.hosted_call(key, at, item.id or key, item))
        result = Result(key, at, item.id or key, "failed" if item.status == "failed" else "ok")
        result.output = base64_binary("image", item.result)
        out.add(result)

    def end(self, answer: Payload, at: int, out: Reading) -> None:
        call_id = answer.call_id or ""
        call = self.open.pop(call_id, None)
        if call is None:
            return
        given = answer.output or answer.tools
        flagged = isinstance(given, dict) and given.get("success") is False
        output = output_text(given.get("content") if isinstance(given, dict) else given)
        if output.startswith("aborted by user"):
            self.aborted[call_id] = call.key
        result = outputs.direct_result(call.key, at, call_id, call.name, output)
        if call.has_diff:
            out.needs_whole_file |= call_id not in self.diffs
            result.diff = self.diffs.pop(call_id, None)
        if result.ran_ms is None:
            result.ran_ms = call.ran_ms
        if self.never_asks or call.name == "write_stdin":
            result.was_asked = False
        if call.name not in ("write_stdin", "wait") and (process := outputs.left_running(output)):
            remember(self.running, process, call_id)
        if result.outcome == "ok" and (flagged or call.status == "failed"):
            result.outcome, result.error = "failed", output
        if call.status == "declined" and result.outcome == "failed":
            refuse(result, "user-rejected")
        out.add(result)
        if call.name in _AGENT_TOOLS and (report := embedded(output, outputs.AgentReport)):
            if call.name == "spawn_agent":
                self.spawned(report.agent_id, call_id, at, out)
            self.note_states(report.status, at, out)

    def ran(
        self, item: Item, item_id: str, began: int, at: int, history: History, out: Reading
    ) -> None:
        """A tool ended. It is a direct call's, or else a script's."""
        asked_by, ran_ms = item_id, None
        if isinstance(item.duration, Duration) and not item.command:  # a command's is too short
            ran_ms = item.duration.secs * 1000 + item.duration.nanos // 1_000_000
        if direct := self.open.get(item_id):
            direct.ran_ms = ran_ms
            if outputs.has_failed(item) and not item.command:
                direct.status = "failed"
            if item.changes:
                direct.has_diff, self.diffs[item_id] = True, tools.applied(item.changes)
        elif item_id.startswith("exec-"):
            key, began = history.call_key(item_id), min(began, max(at - (ran_ms or 0), 0))
            call = tools.nested_call(key, began, item_id, item)
            call.script = self._script_at(at if history.copying else began)
            asked_by = call.script or ""
            out.add(call)
            out.add(outputs.nested_result(key, at, item_id, item))
        if item.status == "declined":
            self._declined(asked_by, out)

    def _declined(self, call_id: str, out: Reading) -> None:
        """The output, before or after this, says only that the call was aborted."""
        if call_id in self.open:
            self.open[call_id].status = "declined"
        elif call_id in self.aborted and (result := out.earlier(Result, self.aborted[call_id])):
            refuse(result, "user-rejected")

    def spawned(self, child: str | None, call_id: str | None, at: int, out: Reading) -> None:
        if child:
            out.add(Spawn(f"{child}/started", at, child, call=call_id))

    def note_states(self, states: object, at: int, out: Reading) -> None:
        for child, error in outputs.errored_agents(states):
            out.add(Spawn(f"{child}/errored", at, child, failed=True, error=error))

    def _script_at(self, moment: int) -> str | None:
        return next((id for start, id in reversed(self.scripts) if start <= moment), None)
