"""Tool calls: pairing them with outputs, with the commands that scripts ran, and with subagents."""

from msgspec import Struct

from agent_record.facts import Result, Spawn
from agent_record.readers.base import Reading
from agent_record.readers.codex import tools
from agent_record.readers.codex.history import History
from agent_record.readers.codex.shapes import Item, McpResult, Output, Payload, embedded, text_of

_SCRIPTS_KEPT = 500  # a command is written when it ends, which can be many scripts later
_AGENT_TOOLS = {"spawn_agent", "wait", "wait_agent"}


class OpenCall(Struct, array_like=True, gc=False):
    key: str
    name: str
    status: str | None = None  # `declined` or `failed`, where an item said so


class Calls(Struct):
    open: dict[str, OpenCall] = {}
    aborted: dict[str, str] = {}  # the key of each such result in this turn
    scripts: list[tuple[int, str]] = []  # the start and id of the latest

    def start(self, asked: Payload, at: int, history: History, out: Reading) -> None:
        call_id = asked.call_id or asked.id or ""
        call = tools.direct_call(history.call_key(call_id), at, call_id, asked)
        self.open[call_id] = OpenCall(call.key, call.name)
        if call.name == "exec":
            self.scripts.append((at, call_id))
            del self.scripts[:-_SCRIPTS_KEPT]
        out.add(call)

    def end(self, answer: Payload, at: int, out: Reading) -> None:
        call_id = answer.call_id or ""
        call = self.open.pop(call_id, None)
        if call is None:
            return
        output = text_of(answer.output)
        if output.startswith("aborted by user"):
            self.aborted[call_id] = call.key
        result = tools.direct_result(call.key, at, call_id, call.name, output)
        flagged = isinstance(answer.output, Output) and answer.output.success is False
        if result.outcome == "ok" and (flagged or call.status == "failed"):
            result.outcome, result.error = "failed", output
        if call.status == "declined" and result.outcome == "failed":
            result.outcome, result.code = "refused", "user-rejected"
        out.add(result)
        if call.name in _AGENT_TOOLS and (report := embedded(output, tools.AgentReport)):
            if call.name == "spawn_agent":
                self.spawned(report.agent_id, call_id, at, out)
            self.note_states(report.status, at, out)

    def ran(
        self, item: Item, item_id: str, began: int, at: int, history: History, out: Reading
    ) -> None:
        """A command, patch or MCP call ended. It is a direct call's, or else a script's."""
        asked_by = item_id
        if direct := self.open.get(item_id):
            if item.status == "failed" and not item.command:
                direct.status = "failed"
        elif item_id.startswith("exec-") and (item.command or item.changes is not None):
            key = history.call_key(item_id)
            call = tools.nested_call(key, began, item_id, item)
            call.script = self._script_at(at if history.copying else began)
            asked_by = call.script or ""
            out.add(call)
            out.add(tools.nested_result(key, at, item_id, item))
        if item.status == "declined":
            self._declined(asked_by, out)

    def mcp_answered(self, event: Payload) -> None:
        call, result = self.open.get(event.call_id or ""), event.result
        if call and isinstance(result, McpResult) and (not result.ok or result.ok.is_error):
            call.status = "failed"

    def _declined(self, call_id: str, out: Reading) -> None:
        """The output, before or after this, says only that the call was aborted."""
        if call_id in self.open:
            self.open[call_id].status = "declined"
        elif call_id in self.aborted and (result := out.earlier(Result, self.aborted[call_id])):
            result.outcome, result.code = "refused", "user-rejected"

    def spawned(self, child: str | None, call_id: str | None, at: int, out: Reading) -> None:
        if child:
            out.add(Spawn(f"{child}/started", at, child, call=call_id))

    def note_states(self, states: object, at: int, out: Reading) -> None:
        for child, error in tools.errored_agents(states):
            out.add(Spawn(f"{child}/errored", at, child, failed=True, error=error))

    def _script_at(self, moment: int) -> str | None:
        return next((id for start, id in reversed(self.scripts) if start <= moment), None)
