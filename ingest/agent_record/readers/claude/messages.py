"""Tells what a person typed from what Claude Code writes in their name."""

import re
from typing import Literal

from msgspec import Struct

from agent_record.facts import Spawn
from agent_record.readers.base import hashed_key, remember
from agent_record.readers.claude.shapes import Attachment, Block
from agent_record.text.content import text_size

Origin = Literal["typed", "command", "local", "interrupt", "notice"]

_WRAPPERS = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics")
_OUTPUT = ("<local-command-", "<bash-stdout>", "<bash-stderr>", "<user-prompt-submit-hook>")
_NOTICES = ("<task-notification>", "<teammate-message", "<agent-notification>", "<bash-notif")
# Another agent's message can come behind a line of the client's own.
_RELAYED = re.compile(r"[^\n]{0,200}:\n<(teammate-message|cross-session-message|agent-message)\b")
_HOOKS_THAT_ADD_CONTEXT = ("SessionStart", "UserPromptSubmit")
_AGENT_ID = re.compile(r"a[0-9a-f]{6,}|[0-9a-f]{8}")


class Queue(Struct):
    """Messages typed while a turn ran. Each version records them differently, and some twice."""

    typed_at: dict[str, int] = {}
    shown: dict[str, str] = {}  # which of its two records each delivered message came from

    def enqueue(self, text: str, at: int) -> None:
        self.shown.pop(hashed_key(text), None)
        remember(self.typed_at, hashed_key(text), at)

    def take(self, text: str) -> int | None:
        """When the message was typed, if it went through the queue."""
        return self.typed_at.pop(hashed_key(text), None)

    def is_repeat(self, text: str, record: str) -> bool:
        """Whether this delivery was already seen in the other kind of record."""
        if self.shown.pop(hashed_key(text), record) != record:
            return True
        remember(self.shown, hashed_key(text), record)
        return False


def text_of(content: str | list[Block] | None) -> str:
    """A message's text, without the editor and reminder wrappers around it."""
    if isinstance(content, list):
        texts = (_unwrap(block.text) for block in content if block.type == "text" and block.text)
        return "\n".join(filter(None, texts))
    return _unwrap(content or "")


def size_of(content: str | list[Block] | None) -> int:
    """The bytes of a message's text, wrappers and all."""
    if isinstance(content, list):
        return sum([text_size(block.text) for block in content if block.text])
    return text_size(content or "")


def attached_size(attached: Attachment) -> int:
    """About how many bytes an attachment adds to the context, where its wording is not written."""
    if attached.type == "hook_system_message" or (
        attached.type == "hook_success" and attached.hook_event not in _HOOKS_THAT_ADD_CONTEXT
    ):
        return 0
    shown = (
        attached.content, attached.text, attached.snippet, attached.files, attached.skills,
        attached.added_lines, attached.added_blocks,
    )  # fmt: skip
    return sum([size for size in map(len, shown) if size > len("null")])


def _unwrap(text: str) -> str:
    while True:
        text = text.strip()
        if not (text.startswith("<") or text.endswith(">")):
            return text
        for name in _WRAPPERS:
            opening, closing = f"<{name}>", f"</{name}>"
            if text.startswith(opening) and closing in text:
                text = text.partition(closing)[2]
                break
            if text.endswith(closing) and opening in text:
                text = text.rpartition(opening)[0]
                break
        else:
            return text


def classify(text: str, author: str | None) -> tuple[Origin, str | None] | None:
    """Where a user line came from, and how it reads. None for the output of a command."""
    if text.startswith("[Request interrupted by user"):
        return "interrupt", text
    if text.startswith(("<command-name>", "<command-message>")):
        name = tag(text, "command-name") or tag(text, "command-message") or ""
        typed = f"/{name.lstrip('/')} {tag(text, 'command-args') or ''}".rstrip()
        return "local" if text.startswith("<command-name>") else "command", typed
    if text.startswith("<bash-input>"):
        return "local", f"!{tag(text, 'bash-input') or ''}"
    if text.startswith("<user-memory-input>"):
        return "local", f"#{tag(text, 'user-memory-input') or ''}"
    if author == "human":
        return "typed", text
    if text.startswith(_OUTPUT):
        return None
    if author or text.startswith(_NOTICES) or _RELAYED.match(text):
        return "notice", None
    return "typed", text


def notified_agents(text: str, at: int, session: str) -> list[Spawn]:
    """The subagent whose end a notification reports."""
    agent = tag(text, "task-id") if text.startswith("<task-notification>") else None
    if not agent or not is_agent_id(agent):
        return []
    call, failed = tag(text, "tool-use-id"), tag(text, "status") == "failed"
    error = tag(text, "summary") if failed else None
    key = f"{agent}:{call}:{'failed' if failed else 'ended'}"
    return [Spawn(key, at, f"{agent}@{session}", call=call, failed=failed, error=error)]


def is_agent_id(text: str) -> bool:
    return _AGENT_ID.fullmatch(text) is not None


def tag(text: str, name: str) -> str | None:
    _, found, rest = text.partition(f"<{name}>")
    return rest.partition(f"</{name}>")[0].strip() if found else None
