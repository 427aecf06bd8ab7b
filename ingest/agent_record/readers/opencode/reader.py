"""Reads one session's rows.

A fork copies messages under new ids, so a key is made of a message's time and the prompt before it.
"""

import re
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec import Raw

from agent_record.facts import (
    Call,
    Compaction,
    Injection,
    Prompt,
    Response,
    Result,
    Say,
    Skill,
    Spawn,
    Thinking,
)
from agent_record.readers.base import (
    INTERRUPTED,
    Listed,
    Reader,
    Reading,
    Unreadable,
    hashed_key,
    note_folder,
)
from agent_record.readers.opencode import shapes, storage
from agent_record.readers.opencode.calls import call_facts
from agent_record.readers.opencode.shapes import Message, MessageRow, Tokens
from agent_record.readers.tool_input import first_text, named
from agent_record.text.content import skill_hash, text_size
from agent_record.times import LATEST

DELIVERED_WITHIN_MS = 1000  # 2.x stamps a prompt that was held when the step before it ends

_OWNERS_SHELL = "The following tool was executed by the user"
_BRIEF_OPENING = "You are a subagent spawned by another session.\n"
_TRUE = Raw(b"true")
_UNTITLED = re.compile(r"(New|Child) session - \d{4}-")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"', re.DOTALL)
_PASSED_OVER = frozenset({"agent-switched", "model-switched"})


class OpenCodeReader(Reader[shapes.Row]):
    """Its state is never stored, since a session that has changed is read again whole."""

    line_type = shapes.Row
    line_keys = frozenset({"row", "data"})
    known_types = frozenset({"text", "reasoning", "tool", "step-finish"})
    tables = storage.TABLES

    created: int = 0
    data_folder: Path = Path()
    message: MessageRow | None = None  # it waits for its parts
    folder: str | None = None  # where the agent is
    prompt: str = ""  # the last one's key
    busy_until: int = 0  # a prompt before this was typed while the turn ran
    acting_for: str | None = None  # the client answers a shell escape or a subtask itself

    @staticmethod
    def recognises(line: dict[str, Any]) -> bool:
        if isinstance(tables := line.get("tables"), list):
            return "session_v2" in tables or {"session", "message", "part"} <= set(tables)
        return str(line.get("id")).startswith("ses_") and "time" in line and "version" in line

    @staticmethod
    def rows(path: str, document: bytes) -> Iterable[tuple[str, bytes]]:
        return storage.file_rows(path, document)

    @staticmethod
    def sessions(db: sqlite3.Connection) -> Iterable[Listed]:
        return storage.sessions(db)

    @staticmethod
    def session_rows(db: sqlite3.Connection, session: str) -> Iterable[tuple[str, bytes]]:
        return storage.database_rows(db, session)

    def start(self, out: Reading) -> None:
        storages = [folder for folder in out.path.parents if folder.name == "storage"]
        is_file = storages and out.path.suffix == ".json"
        self.data_folder = (storages[0] if is_file else out.path).parent

    def read(self, row: shapes.Row, out: Reading) -> None:
        if isinstance(row, shapes.PartRow):
            if self.message and self.message.id == row.of:
                row.data.id = row.id
                self.message.data.content.append(row.data)
        elif isinstance(row, MessageRow):
            self._take_message(out)
            if not 0 < (row.data.time.created or 0) <= LATEST:
                raise Unreadable("it has no time")
            self.message = row
        else:
            thread, session = out.thread, row.data
            thread.id, thread.client, thread.version = row.id, "opencode", session.version
            thread.project, thread.continues = session.directory, session.fork_of
            thread.parent, self.created = session.parent, session.time.created or 0
            thread.agent_type = session.agent if session.parent else None
            thread.title = None if _UNTITLED.match(session.title or "") else session.title

    def finish(self, out: Reading) -> None:
        self._take_message(out)
        if out.thread.at is None and self.created:
            out.thread.saw(self.created)

    def _take_message(self, out: Reading) -> None:
        row, self.message = self.message, None
        if row is None:
            return
        message, kind = row.data, row.of or row.data.role
        at = message.time.created or 0
        key = hashed_key(self.prompt, at)
        out.copying = at < self.created
        count = len(out.thread.facts)
        if kind == "user":
            self._user(row, key, at, out)
        elif kind == "assistant":
            self._assistant(row, key, at, out)
        elif kind == "idle":
            self.busy_until = 0
        elif kind == "shell":
            out.add(Prompt(key, at, "local", f"!{message.command}"))
        elif kind == "compaction":
            if message.status == "completed":
                out.add(Compaction(key, at))
            if message.tokens:
                out.add(_response(row, key, at, at, message.tokens, message.cost, aside=True))
        elif kind == "skill" and message.name:
            out.add(Skill(key, at, message.name, "user", skill_hash(message.text)))
        elif kind == "location-switched":
            self.folder = named(message.location, "directory")
        elif kind in ("synthetic", "system"):
            self._notice(message, key, at, out)
        elif kind not in _PASSED_OVER:
            out.unknown_types[kind] += 1
        self.folder = (message.path and message.path.cwd) or self.folder
        if self.folder != out.thread.project:
            note_folder(out.thread.facts[count:], self.folder, out.thread.project)

    def _user(self, row: MessageRow, key: str, at: int, out: Reading) -> None:
        message, thread = row.data, out.thread
        blocks = {block.type: block for block in message.content}
        texts = [each for each in message.content if each.type == "text" and not each.ignored]
        typed = message.text or "\n".join([each.text for each in texts if not each.synthetic])
        size = text_size(message.text) + sum(text_size(each.text) for each in texts)
        self.acting_for = "shell" if texts and texts[0].text == _OWNERS_SHELL else None
        prompt = Prompt(key, at, "typed", _as_typed(typed), row.id, size=size)
        if subtask := blocks.get("subtask"):
            self.acting_for, prompt.origin = "subtask", "command"
            prompt.text = f"/{subtask.command}" if subtask.command else subtask.prompt
        if "compaction" in blocks:
            out.add(Compaction(key, at))
        elif prompt.text or row.of or "file" in blocks:
            # Subagents are often started at once with one brief, and are never forked.
            opening = (prompt.text or "").split(maxsplit=1)[:1]
            self.prompt = prompt.key = hashed_key(thread.parent and thread.id, at, *opening)
            prompt.queued = at < self.busy_until
            out.saw(at)
            out.add(prompt)
            for name in filter(None, (named(each, "name", "id") for each in message.skills or ())):
                out.add(Skill(hashed_key(prompt.key, name), at, name, "user"))
        elif size:
            out.add(Injection(key, at, size))

    def _notice(self, message: Message, key: str, at: int, out: Reading) -> None:
        metadata, size = message.metadata, text_size(message.text)
        if metadata and (child := first_text(metadata.child)):
            out.add(Prompt(key, at, "notice", size=size))
            out.add(Spawn(key, at, child, failed=metadata.state in ("error", "failed")))
        else:
            self.acting_for = "shell" if message.text == _OWNERS_SHELL else self.acting_for
            out.add(Injection(key, at, size))

    def _assistant(self, row: MessageRow, key: str, at: int, out: Reading) -> None:
        message, thread = row.data, out.thread
        acting_for, self.acting_for = self.acting_for, None
        if acting_for == "shell":
            commands = (
                named(each.state.input, "command") for each in message.content if each.state
            )
            return out.add(Prompt(key, at, "local", f"!{first_text(*commands) or ''}"))
        completed, is_summary = message.time.completed, message.summary == _TRUE
        ended = max(at, _streamed(message) or completed or at)
        out.saw(at)
        out.saw(completed or ended)
        if not acting_for:
            for response in _responses(row, key, at, ended, aside=is_summary):
                out.add(response)
        if is_summary:
            return None
        if message.path:
            thread.project = thread.project or message.path.cwd
        if thread.parent:
            thread.agent_type = thread.agent_type or message.agent or message.mode
        was_declined = self._blocks(message, key, at, out)
        error = message.error and (message.error.name or message.error.type or "error")
        if error in ("MessageAbortedError", "aborted") and not was_declined:
            out.add(Prompt(f"{key}/interrupt", completed or ended, "interrupt", INTERRUPTED))
        held = DELIVERED_WITHIN_MS if row.of and not error else 0
        self.busy_until = completed + held if completed else 0
        return None

    def _blocks(self, message: Message, key: str, at: int, out: Reading) -> bool:
        """Returns whether the owner declined a call."""
        was_declined, count, began = False, 0, at
        for block in message.content:
            if block.type == "tool" and block.state:
                for fact in call_facts(block, block.state, key, began, self.data_folder):
                    at = fact.at if type(fact) is Call else at  # text in 2.x has no time
                    out.saw(fact.at)
                    out.add(fact)
                    was_declined |= type(fact) is Result and fact.code == "user-rejected"
            elif block.type in ("text", "reasoning") and block.text.strip() and not block.synthetic:
                count += 1
                at = (block.time and (block.time.start or block.time.created)) or at
                said = Say if block.type == "text" else Thinking
                out.add(said(f"{key}/{count}", at, block.text))
        return was_declined


def _as_typed(text: str) -> str:
    """`opencode run` puts quotes around an argument that has a space."""
    text = text.removeprefix(_BRIEF_OPENING).strip()
    quoted = _QUOTED.fullmatch(text)
    return quoted[1].replace('\\"', '"') if quoted and " " in text else text


def _streamed(message: Message) -> int | None:
    """1.x completes a message only when its calls end. The model was done as the last one began."""
    states = (block.state for block in message.content if block.state)
    starts = [state.time.start for state in states if state.time and state.time.start]
    return message.time.streamed or max(starts, default=None)


def _responses(row: MessageRow, key: str, at: int, ended: int, *, aside: bool) -> list[Response]:
    """Early versions made several requests in one message, which kept only the last one's usage."""
    message = row.data
    steps = [block for block in message.content if block.type == "step-finish" and block.tokens]
    if len(steps) > 1:
        return [
            _response(row, f"{key}+{number}", at, ended, step.tokens, step.cost, aside=aside)
            for number, step in enumerate(steps)
        ]
    response = _response(row, key, at, ended, message.tokens, message.cost, aside=aside)
    has_work = any(block.type in ("text", "reasoning", "tool") for block in message.content)
    return [response] if has_work or response.output is not None else []


def _response(
    row: MessageRow,
    key: str,
    at: int,
    ended: int,
    tokens: Tokens | None,
    cost: float | None,
    *,
    aside: bool,
) -> Response:
    message = row.data
    model = message.model_id or (message.model.id if message.model else None)
    response = Response(key, at, ended, model, aside=aside)
    # Zeros stand until the response's calls have ended, and stay if they never do.
    counted = tokens.input + tokens.cache.read + tokens.cache.write + tokens.output if tokens else 0
    if tokens and counted:
        # Whether the output count leaves out reasoning depends on the version and the provider.
        is_apart = tokens.total == counted + tokens.reasoning or tokens.reasoning > tokens.output
        if tokens.total is None:
            is_apart |= bool(row.of) or message.provider_id.startswith("google")
        response.input = tokens.input
        response.output = tokens.output + (tokens.reasoning if is_apart else 0)
        response.cache_read, response.cache_write = tokens.cache.read, tokens.cache.write
        response.stated_cost = cost if cost and cost > 0 else None
    return response
