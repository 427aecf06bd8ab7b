"""Qwen Code's tool calls. Results are written in batches, so their times come from telemetry."""

from msgspec import Struct

from agent_record.facts import Result, Spawn
from agent_record.readers import genai
from agent_record.readers.base import Reading
from agent_record.readers.genai import Display, FunctionCall, FunctionResponse
from agent_record.readers.qwen.shapes import Ending, Event
from agent_record.readers.tool_input import first_text, named, tool_call
from agent_record.readers.tool_output import refuse
from agent_record.text.content import skill_hash

_ASKED = ("accept", "reject", "modify")  # `auto_accept` is also "always", said at a prompt


class OpenCall(Struct, array_like=True, gc=False):
    key: str
    at: int
    name: str
    in_batch: bool
    duration_ms: int | None = None
    decision: str | None = None


class Calls(Struct):
    open: dict[str, OpenCall] = {}

    def start(self, asked: list[FunctionCall], key: str, at: int, out: Reading) -> None:
        for number, each in enumerate(asked):
            name, given = each.name, each.args
            if name == "tool_call" and (wrapped := named(given, "name")):
                name, given = wrapped, given.get("arguments")
            call_id = each.id or each.name
            call = OpenCall(f"{key}/{number}", at, name, len(asked) > 1)
            self.open.pop(call_id, None)
            self.open[call_id] = call
            out.add(tool_call(call.key, at, call_id, name, given))

    def timed(self, event: Event) -> None:
        """Early versions name only the tool, and keep the order of the calls."""
        if event.call_id:
            call = self.open.get(event.call_id)
        else:
            waiting = (each for each in self.open.values() if each.duration_ms is None)
            call = next((each for each in waiting if each.name == event.function_name), None)
        if call and event.duration_ms is not None:
            call.duration_ms, call.decision = round(event.duration_ms), event.decision

    def end(
        self, answer: FunctionResponse, ending: Ending, key: str, at: int, out: Reading
    ) -> None:
        call_id = answer.id or answer.name
        call = self.open.pop(call_id, None) or OpenCall(key, at, answer.name, False)
        result = Result(key, at, call_id)
        answer.name = call.name
        genai.read_response(result, answer, out.path)
        display = genai.display_of(ending.result_display)
        _judge(result, ending, display)
        result.diff = genai.file_diff(display.file_path or display.file_name, display.file_diff)
        duration = ending.duration_ms if call.duration_ms is None else call.duration_ms
        if call.in_batch and duration is not None:
            result.at = min(call.at + duration, at)
        if call.decision in _ASKED:
            result.was_asked = True
            result.approval_ms = duration if call.decision == "reject" else None
        if call.name == "skill" and result.outcome == "ok":
            result.skill_hash = skill_hash(skill_body(result.output or ""))
        out.add(result)
        if display.type == "task_execution":
            out.add(Spawn(key, at, name=call_id, call=call_id))


def skill_body(expansion: str) -> str:
    """Without the lines that say where the skill is."""
    is_placed = expansion.startswith("Base directory for this skill:")
    return expansion.partition("\n\n")[2] if is_placed else expansion


def _judge(result: Result, ending: Ending, display: Display) -> None:
    if ending.status in ("error", "cancelled") or display.status in ("failed", "cancelled"):
        result.outcome = "failed"
        result.error = first_text(result.error, result.output, display.terminate_reason)
    error = result.error or ""
    if "User did not allow" in error[:100]:
        refuse(result, "user-rejected")
    elif ending.error_type == "execution_denied" or "denied by permission rules" in error[:200]:
        refuse(result, "permission-rule")
    elif ending.error_type in ("invalid_tool_params", "tool_not_registered"):
        refuse(result, "host")
