"""How a Codex call ended, and what it printed. No field says so: both are read from text."""

import re
from collections.abc import Iterator

from msgspec import Struct

from agent_record.facts import Result
from agent_record.readers.codex.shapes import Item, McpResult, embedded
from agent_record.readers.tool_input import first_text, named
from agent_record.readers.tool_output import exit_error, output_text, refuse
from agent_record.text.content import text_size

RUNS_A_PROCESS = {"apply_patch", "exec_command", "shell", "shell_command", "write_stdin"}
_EXIT_CODE = re.compile(r"\n(?:Process exited with code|Exit code:) (-?\d{1,10})\r?$", re.M)
_WALL_TIME = re.compile(r"\nWall time: (\d{1,7}(?:\.\d+)?) seconds")
_STILL_RUNNING = re.compile(r" running with (session|cell) ID (\w+)")
_NEVER_RAN = ("aborted", "execution error", "failed to parse function arguments", "unsupported ")
_NOT_APPLIED = ("apply_patch verification", "patch rejected", "exec command rejected")


class _Exit(Struct):
    exit_code: int | None = None


class _JsonOutput(Struct):
    output: str = ""
    metadata: _Exit | None = None


class AgentReport(Struct):
    """What `spawn_agent`, `wait` and `close_agent` return, and what a notification holds."""

    agent_id: str | None = None
    agent_path: str | None = None
    status: object = None


def direct_result(key: str, at: int, call_id: str, name: str, output: str) -> Result:
    result = Result(key, at, call_id, output=output, size=text_size(output))
    if (error := _error_before_running(name, output)) is not None:
        result.outcome, result.error = "failed", error
        if output.startswith(("patch rejected", "exec command rejected")) or (
            output.startswith(("Script failed", f"{name} failed")) and "Rejected(" in error
        ):
            refuse(result, "user-rejected" if "rejected by user" in error else "permission-rule")
    elif name in RUNS_A_PROCESS:
        _read_process(result, output)
    return result


def nested_result(key: str, at: int, call_id: str, item: Item) -> Result:
    """The model is given only what the script prints, so this has no size."""
    result = Result(key, at, call_id, output=_printed(item), size=0)
    if item.status == "declined":
        refuse(result, "user-rejected")
    elif item.exit_code or has_failed(item):
        result.outcome = "failed"
        result.error = exit_error(item.exit_code, result.output or "") or None
    return result


def has_failed(item: Item) -> bool:
    answer = item.result
    if isinstance(answer, McpResult) and (answer.err or (answer.ok or answer).is_error):
        return True
    return item.status == "failed"


def left_running(output: str) -> str | None:
    """The process or script that goes on, named as `tools.polled` names it."""
    found = _STILL_RUNNING.search(output[:200].partition("\nOutput:")[0])
    return f"{found[1]} {found[2]}" if found else None


def errored_agents(states: object) -> Iterator[tuple[str, str | None]]:
    """Each thread that a map of subagents' states shows to have failed, with its error."""
    for child, state in states.items() if isinstance(states, dict) else ():
        # Later versions name a subagent by its path, which is not an id.
        if isinstance(state, dict) and "errored" in state and not child.startswith("/"):
            yield child, first_text(state["errored"])


def _printed(item: Item) -> str | None:
    if isinstance(item.result, McpResult):
        answer = item.result.ok or item.result
        return output_text(item.result.err or answer.structured_content or answer.content)
    printed = item.aggregated_output or item.stderr or item.stdout or named(item.error, "message")
    return printed or output_text(item.results or item.content_items)


def _error_before_running(name: str, output: str) -> str | None:
    if name in ("exec", "wait") and output.startswith("Script failed"):
        return output.rpartition("Script error:\n")[2]
    if output.startswith((f"{name} failed", *_NEVER_RAN)):
        return output
    if name == "spawn_agent" and not output.lstrip().startswith("{"):
        return output
    return output if name in RUNS_A_PROCESS and output.startswith(_NOT_APPLIED) else None


def _read_process(result: Result, output: str) -> None:
    """What it printed comes in JSON, or after a header."""
    code: int | None = None
    if output.startswith("{"):
        if (ran := embedded(output, _JsonOutput)) and ran.metadata:
            result.output, code = ran.output, ran.metadata.exit_code
        printed = result.output or ""
    else:
        # Some versions open with the command, which can hold any line.
        start = max(output.find("\nChunk ID: "), 0) if output.startswith("Command: ") else 0
        end = 0 if output.startswith("Output:") else output.find("\nOutput:", start)
        header = "\n" + (output[start:] if end < 0 else output[start:end])
        printed = "" if end < 0 else output[end + len("\nOutput:\n") :]
        if found := _EXIT_CODE.search(header):
            code = int(found[1])
        if wall_time := _WALL_TIME.search(header):
            result.ran_ms = round(float(wall_time[1]) * 1000)
        if end > 0 and (found or wall_time):
            result.output = printed
    if code:
        result.outcome, result.error = "failed", exit_error(code, printed)
