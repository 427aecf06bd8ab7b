"""The format before 0.0.342: one JSON file, whose timeline is what the terminal showed.

Resuming such a session copies it into the first lines of an event log, and deletes the file.
"""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Raw

from agent_record.facts import AnyFact, Prompt, Response, Say, natural_key
from agent_record.readers.base import INTERRUPTED, Reader, Reading
from agent_record.readers.copilot.calls import Calls
from agent_record.readers.copilot.shapes import Answer, Data, Entry, History, Request
from agent_record.readers.tool_input import named
from agent_record.times import to_ms

SAME_RESPONSE_MS = 100  # a response's text and calls are entered together


class HistoryReader(Reader[History]):
    line_type = History
    known_types = frozenset({"user", "copilot", "tool_call_requested", "tool_call_completed"})

    @staticmethod
    def recognises(line: dict[str, Any]) -> bool:
        return line.keys() >= {"sessionId", "chatMessages", "timeline"}

    def read(self, history: History, out: Reading) -> None:
        out.thread.id = history.session_id
        add_history(history, out)


def add_history(history: History, out: Reading) -> None:
    for fact in _facts(history.timeline):
        out.thread.client = "copilot"
        out.thread.facts.append(fact)
        out.thread.saw(fact.at)


def _facts(timeline: list[Entry]) -> Iterator[AnyFact]:
    calls, responded = Calls(), 0
    for entry in timeline:
        if entry.timestamp is None:
            continue
        at = to_ms(entry.timestamp)
        key = natural_key(entry.id, at)
        if entry.type == "user":
            yield Prompt(key, at, "typed", entry.text, entry.id)
        elif entry.text == "Operation cancelled by user" and entry.type == "info":
            yield Prompt(key, at, "interrupt", INTERRUPTED)
        elif entry.name == "local_shell":
            yield Prompt(key, at, "local", f"!{named(entry.arguments, 'command') or ''}", entry.id)
        elif entry.type == "copilot" or entry.call_id:
            if entry.call_id not in calls.open:
                if at > responded + SAME_RESPONSE_MS:
                    yield Response(key, at, at)
                responded = at
                if entry.call_id:
                    yield calls.start(Request(entry.call_id, entry.name, entry.arguments), key, at)
                elif entry.text.strip():
                    yield Say(key, at, entry.text)
            if entry.result:
                yield from calls.end(
                    _ending(entry.call_id, entry.result.type, entry.result.log), at
                )


def _ending(call: str | None, kind: str, log: str) -> Data:
    """As an event would have it. A call that the client's death cut off is marked rejected."""
    if kind == "success":
        answer = Answer(log, Raw(msgspec.json.encode(log)))
        return Data(tool_call_id=call, success=True, result=answer)
    code = None if log.endswith("interrupted.") else kind
    return Data(tool_call_id=call, success=False, error={"code": code, "message": log})
