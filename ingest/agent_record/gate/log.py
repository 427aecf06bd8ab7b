"""Writes a gate's decision to the hook log. See docs/hooks.md."""

import json
import os
import time

from agent_record.gate.clients import CLAUDE, HookEvent
from agent_record.gate.decision import Decision
from agent_record.gate.settings import claude_folder
from agent_record.times import to_iso

_LONGEST_REASON = 500


def append(gate: str, event: HookEvent, decided: Decision) -> None:
    reason = decided.reason
    if decided.decision == "deny":  # the hook's own words, which often quote the command
        from agent_record.text.masking import mask

        reason = mask(reason)[:_LONGEST_REASON]
    line = {
        "v": 1,
        "ts": to_iso(time.time_ns() // 1_000_000),
        "event": "gate",
        "session": event.session,
        "agent": event.agent,
        "cwd": event.cwd,
        "gate": gate,
        "decision": decided.decision,
        "reason": reason,
        "repo": _repository(event.cwd),
    }
    folder = _folder(event)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    # One unbuffered write in append mode, so that the lines of hooks that run at once stay whole.
    with open(os.path.join(folder, "events.jsonl"), "ab", buffering=0, opener=_private) as log:
        log.write(f"{json.dumps(line, separators=(',', ':'))}\n".encode())


def _folder(event: HookEvent) -> str:
    """One that ingest reads. Other clients set CLAUDE_PLUGIN_DATA too, to folders of their own,
    and an ingest on a schedule may not know that Claude Code's plugins were moved."""
    is_usual = event.client is CLAUDE and not os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR")
    plugins_own = os.environ.get("CLAUDE_PLUGIN_DATA") if is_usual else None
    return plugins_own or os.path.join(claude_folder(), "plugins", "data", "agent-record")


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _repository(folder: str) -> str | None:
    while not os.path.exists(os.path.join(folder, ".git")):
        if (parent := os.path.dirname(folder)) == folder:
            return None
        folder = parent
    return folder
