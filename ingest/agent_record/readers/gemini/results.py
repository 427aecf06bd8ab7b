"""What a call's result says: its true outcome, its output and its diff."""

import re
from pathlib import Path

from agent_record.facts import Call, Result
from agent_record.readers import genai
from agent_record.readers.gemini.shapes import ToolCall
from agent_record.readers.tool_output import refuse

# The client calls these a success.
_GAVE_UP = re.compile(
    r"Subagent '[^']*' (failed|finished\.\nTermination Reason: (?!GOAL))"
    r"|Command was automatically cancelled"
)


def result_of(call: Call, written: ToolCall, at: int, transcript: Path) -> Result:
    result = Result(call.key, at, call.id)
    if answer := _own_answer(written):
        genai.read_response(result, answer, transcript)
    display = genai.display_of(written.result_display)
    result.diff = genai.file_diff(call.target, display.file_diff)
    may_give_up = call.shell or not (call.target or call.is_instant)
    has_given_up = may_give_up and _GAVE_UP.match(result.output or "")
    if written.status != "success" or display.state == "error" or has_given_up:
        error = result.error or result.output or written.status or ""
        result.outcome, result.error = "failed", error
        if written.status == "cancelled" and re.search("User (denied|did not allow)", error):
            refuse(result, "user-rejected")
            result.was_asked, result.approval_ms = True, max(at - call.at, 0)
        elif written.status == "error" and re.match("Tool execution .*denied by policy", error):
            refuse(result, "permission-rule")
        elif written.status == "error" and error.startswith("Tool execution blocked"):
            refuse(result, "permission-rule")
            result.gate = "BeforeTool"
    return result


def _own_answer(written: ToolCall) -> genai.FunctionResponse | None:
    """A result may hold the parts of its whole batch. Early versions put files beside it."""
    parts = written.result if isinstance(written.result, list) else [written.result]
    for part in parts:
        if isinstance(part, str):
            return genai.FunctionResponse(name=written.name, response={"output": part})
        if part and (answer := part.function_response) and answer.id in (None, written.id):
            answer.parts = answer.parts or [each for each in parts if isinstance(each, genai.Part)]
            return answer
    return None
