"""Grok's tool calls: how each ended, what it printed or changed, and its wait for approval."""

import re
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from agent_record.facts import Call, Result, Spawn
from agent_record.readers import diffs
from agent_record.readers.base import REMEMBERED, Reading, hashed_key
from agent_record.readers.grok.shapes import (
    Block,
    Permission,
    Replacement,
    ToolOutput,
    Update,
    text_of,
)
from agent_record.readers.tool_input import first_text, named
from agent_record.readers.tool_output import follow, output_text, path_parts, refuse
from agent_record.text.content import text_size
from agent_record.times import to_ms

SHORTEST_PROMPT_MS = 100  # a rule's decision is logged as a wait too
_CLOCK_SLACK_MS = 5
_SUBAGENT_ID = re.compile(r"^subagent_id: (\S+)", re.M)
_TEXT_FIELDS = ("tool_output_for_prompt", "content", "output", "text")
_decode_output = msgspec.json.Decoder(
    ToolOutput | list[msgspec.Raw] | str | float | bool | None
).decode


class OpenCall(Struct, array_like=True, gc=False):
    name: str
    at: int
    next_at: int | None = None  # when the call after it began
    is_backgrounded: bool = False


class Calls(Struct):
    open: dict[str, OpenCall] = {}
    approvals: list[tuple[int, int]] = []  # when each was asked for, and how long it took
    log_start: str = ""  # a hash of its first line, since it may be replaced
    log_offset: int = 0

    def read_approvals(self, out: Reading) -> None:
        """The log beside the transcript has them, and is usually written before it."""
        del self.approvals[:-REMEMBERED]
        path = out.path.with_name("events.jsonl")
        if not path.is_file():
            return
        with suppress(OSError), path.open("rb") as log:
            if self.log_start != (start := hashed_key(log.readline())):
                self.log_start, self.log_offset = start, 0
            log.seek(self.log_offset)
            while (line := log.readline()).endswith(b"\n"):
                self.log_offset += len(line)
                if b'"permission_resolved"' in line:
                    with suppress(ValueError):
                        self._note_approval(msgspec.json.decode(line, type=Permission), out)

    def _note_approval(self, permission: Permission, out: Reading) -> None:
        if permission.wait_ms >= SHORTEST_PROMPT_MS:
            resolved = to_ms(permission.ts)
            self.approvals.append((resolved - permission.wait_ms, permission.wait_ms))
            out.needs_whole_file |= resolved - _CLOCK_SLACK_MS <= (out.thread.ended or 0)

    def start(self, call: Call, out: Reading) -> None:
        if self.open and (last := next(reversed(self.open.values()))).next_at is None:
            last.next_at = call.at
        self.open[call.id] = OpenCall(call.name, call.at)
        out.add(call)

    def update(self, update: Update, key: str, at: int, out: Reading) -> None:
        if update.status not in ("completed", "failed") or update.call_id not in self.open:
            return
        call, text = self.open.pop(update.call_id), text_of(update)
        output = _decode_output(update.output) if update.output else None
        details = output if isinstance(output, ToolOutput) else ToolOutput()
        result = Result(key, at, update.call_id, output=text, diff=_diff(update))
        if not text and output is not None:
            result.output = _text_in(msgspec.json.decode(update.output))
        if isinstance(details.output_for_prompt, str):
            result.size = text_size(details.output_for_prompt)
        if details.truncated and isinstance(details.output_file, str):
            follow(result, out.path.parent, *path_parts(details.output_file)[-2:])
        if not call.is_backgrounded:
            _judge(result, call.name, update.status == "failed", output, text)
        self._note_wait(call, result)
        out.add(result)
        if call.name == "spawn_subagent":
            found = _SUBAGENT_ID.search(first_text(details.text) or "")
            if child := first_text(details.subagent_id, found and found[1]):
                out.add(Spawn(key, at, child, call=update.call_id))

    def _note_wait(self, call: OpenCall, result: Result) -> None:
        """The log names no call, but each is approved before the next one begins."""
        for approval in self.approvals:
            asked, waited = approval
            if call.at - _CLOCK_SLACK_MS <= asked < (call.next_at or result.at):
                result.was_asked, result.approval_ms = True, waited
                return self.approvals.remove(approval)


def _judge(result: Result, name: str, has_failed: bool, output: object, text: str) -> None:
    """A command that exits with an error is still `completed`."""
    if has_failed:
        result.outcome, result.error = "failed", text or None
        if output is None and text.startswith(("User rejected", "User cancelled")):
            refuse(result, "user-rejected")
        elif output is None and "was not executed" in text:
            refuse(result, "permission-rule")
    elif isinstance(output, ToolOutput) and output.type != "BackgroundTaskStarted":
        if output.timed_out:
            cause = "Timed out"
        elif output.signal:
            cause = f"Stopped by signal {output.signal}"
        elif output.exit_code and (name, output.exit_code) != ("grep", 1):
            cause = f"Exit code {output.exit_code}"
        else:
            return
        result.outcome, result.error = "failed", f"{cause}\n{text}".rstrip()


def _text_in(output: Any) -> str:
    """Some tools give no text of their own, but only a tagged object."""
    for holder in (output, *output.values()) if isinstance(output, dict) else ():
        if text := named(holder, *_TEXT_FIELDS):
            return text
    return output_text(output)


def _diff(update: Update) -> str | None:
    blocks = update.content if isinstance(update.content, list) else ()
    edited = [(block.path, block) for block in blocks if block.path and block.new_text is not None]
    return "".join([diffs.file_diff(path, path, _hunks(block)) for path, block in edited]) or None


def _hunks(block: Block) -> str:
    if not (block.shown and block.shown.details):
        first = None if block.old_text else 1
        return diffs.compared(block.old_text or "", block.new_text or "", first, first)
    hunks = []
    for each in block.shown.details:
        old, new = _in_context(each, each.old_string), _in_context(each, each.new_string)
        above = each.context_before.count("\n")
        starts = [line and line - above for line in (each.old_line, each.new_line)]
        hunks.append(diffs.compared(old, new, *starts))
    return "".join(hunks)


def _in_context(replacement: Replacement, text: str) -> str:
    lines = replacement.line_prefix + text
    ending = "\n" if lines and not lines.endswith("\n") else ""
    return replacement.context_before + lines + ending + replacement.context_after
