"""Names what looks like a transcript and is not one, such as the saved output of a headless run."""

from typing import Any

from agent_record.readers.base import Reader, Unreadable

_BESIDE = "; the transcripts are in the `chats` folder beside it"
_SAVED_CHAT = f"it is a chat that Gemini CLI saved, which has no times{_BESIDE}"
_BY_KEYS = {
    "message messageId sessionId timestamp type": (
        f"it is Gemini CLI's list of what was typed, with none of the work{_BESIDE}"
    ),
    "parts role": _SAVED_CHAT,
    "authType history": _SAVED_CHAT,
    "info messages": (
        "it is the output of `opencode export`; `opencode import` puts it in OpenCode's database,"
        " which is read"
    ),
}


class HeadlessOutput(Reader[None]):
    @staticmethod
    def recognises(line: dict[str, Any]) -> bool:
        if isinstance(first := line.get("first_item"), dict):
            line = first
        if cause := _BY_KEYS.get(" ".join(sorted(line))):
            raise Unreadable(cause)
        kind, session = line.get("type"), line.get("session_id")
        if kind == "thread.started" and (thread := line.get("thread_id")):
            command, place = "codex exec --json", f"~/.codex/sessions/*/*/*/*-{thread}.jsonl"
        elif kind in ("turn.started", "item.started", "item.completed", "turn.completed"):
            command, place = "codex exec --json", "~/.codex/sessions"
        elif kind == "init" and session and "model" in line:
            command = "gemini --output-format stream-json"
            place = f"~/.gemini/tmp/*/chats/session-*-{str(session)[:8]}.jsonl"
        elif kind in ("step_start", "text", "tool_use") and line.keys() >= {"sessionID", "part"}:
            command, place = "opencode run --format json", "~/.local/share/opencode/opencode.db"
        elif not session or "sessionId" in line or "parentUuid" in line:
            return False
        elif "qwen_code_version" in line:
            command = "qwen --output-format stream-json"
            place = f"~/.qwen/projects/*/chats/{session}.jsonl"
        elif kind in ("system", "assistant", "user", "result", "stream_event") and "uuid" in line:
            command = "claude -p --output-format stream-json"
            place = f"~/.claude/projects/*/{session}.jsonl"
        else:
            return False
        raise Unreadable(
            f"it is the saved output of `{command}`, which lacks the times that a trace needs;"
            f" the transcript is {place[:200]} on the machine that ran it"
        )
