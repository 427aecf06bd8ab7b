"""Takes content off the facts: measures and judges it for link, then masks and caps it."""

import re
from collections.abc import Callable
from typing import Any, Literal

import msgspec
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest, xxh32_intdigest

from agent_record.content import Entry, Item, Kind, Withheld
from agent_record.facts import AnyFact, Call, Prompt, Result, Say, Thinking, content_id
from agent_record.text.arguments import each_text, mask_arguments, readable
from agent_record.text.capping import CUT, ITEM_BYTES, LEFT_OUT, Masked, cap
from agent_record.text.failures import ends_in_failure
from agent_record.text.git_output import may_publish, note_published
from agent_record.text.paths import NO_FILE
from agent_record.text.secret_files import (
    cause_alone,
    is_secret_file,
    withheld,
    without_secret_documents,
)

# In a diff. Beginning with plain text, and not with ^, makes it many times faster to find.
FILE_HEADER = re.compile(r"--- (?<![^\n]--- )(.+)\n\+\+\+ (.+)\n(?=@@)")

# What a result needs to know of its call, by thread and call id. Few calls have a mark.
Marks = dict[str, Withheld | Literal["skill", "git"]]

_LEFT_OUT = re.compile("({})".format(r"(\d{1,10})".join(map(re.escape, LEFT_OUT.split("{}")))))
_SPOKEN = (Say, Thinking, Prompt)
_pack = msgspec.msgpack.Encoder().encode
_encode = msgspec.json.Encoder().encode
_SKILL_NOISE = re.compile(
    r"^ *\d+[\t→]|\ABase directory for this skill:.*|^ARGUMENTS: (?s:.*)|<system-reminder>(?s:.*)",
    re.MULTILINE,
)
_FRONT_MATTER = re.compile(r"\A\s*---\r?\n.*?\n---", re.DOTALL)


def binary(media_type: str | None, size: int) -> str:
    """What stands in an output for an image or other binary of `size` bytes."""
    return f"[{media_type or 'binary'}, {size:,} bytes]"


def skill_hash(body: str) -> str:
    """The same whether the client injected a skill, or a tool read its file."""
    words = _FRONT_MATTER.sub("", _SKILL_NOISE.sub("", body)).split()
    return xxh3_64_hexdigest(" ".join(words).encode())[:8]


class ContentPass:
    """`marks` last from one pass over a file to the next, in which a result may come."""

    def __init__(self, marks: Marks, masked: Masked, *, keeps: bool) -> None:
        self.marks = dict(marks)
        self._clean = masked.capped
        self.awaited: set[str] = set()  # files that would complete an output
        self._keeps = keeps
        self._thread = ""
        self._items: list[Item] = []
        self._is_command: dict[str, bool] = {}  # by call id. Link judges one from an earlier pass
        self._asked: dict[str, tuple[Call, Any]] = {}  # diffs that a client's own may yet replace

    def take(self, thread: str, facts: list[AnyFact]) -> list[Item]:
        self._thread, self._items = thread, []
        for fact in facts:
            if type(fact) is Result:
                self._result(fact)
            elif type(fact) is Call:
                self._call(fact)
            elif isinstance(fact, _SPOKEN) and fact.text:
                fact.size = fact.size or text_size(fact.text)
                if type(fact) is Say:
                    self._keep(fact, Kind.SAY, fact.text)
                elif type(fact) is Thinking:
                    self._keep(fact, Kind.THINKING, fact.text)
                    fact.text = None
        for call, diff in self._asked.values():
            self._keep(call, Kind.ASKED_DIFF, diff() if callable(diff) else diff)
        self._asked.clear()
        return self._items

    def _call(self, call: Call) -> None:
        if call.diff and not callable(call.diff):
            call.edits = _paths_in(call.diff)
        self._is_command[call.id] = call.shell
        reason = withheld(call)
        name = f"{self._thread} {call.id}"
        if reason:
            self.marks[name] = reason
            if call.script:  # which prints what its commands print
                self.marks[f"{self._thread} {call.script}"] = reason
        elif call.skills and call.how == "read":
            self.marks[name] = "skill"
        elif may_publish(call):
            self.marks[name] = "git"
        elif call.polls and (mark := self.marks.get(f"{self._thread} {call.polls}")):
            self.marks[name] = mark  # it prints the rest of that call's output
        elif self.marks and call.key != call.id and call.input is not None:  # an id used again
            self.marks.pop(name, None)
        if call.input is not None:
            given = _encode(call.input)
            call.size, call.input_hash = len(given), xxh32_intdigest(given)
        if reason:
            call.detail = call.detail and without_secret_documents(call.detail)
            self._withhold(call, Kind.INPUT, reason)
            self._withhold(call, Kind.OUTPUT, reason)  # in case it was written before the call
        elif self._keeps:
            if call.input is not None:
                self._add(call, Kind.INPUT, _packed(call.input, self._clean), call.size or 0)
            if call.diff:
                self._asked[call.key] = call, call.diff
        call.input = call.diff = None

    def _result(self, result: Result) -> None:
        output = result.output or result.error
        size = None
        if self._is_command.pop(result.call, True) and result.outcome == "ok" and result.output:
            result.hides_failure = ends_in_failure(result.output)
        name = f"{self._thread} {result.call}"
        mark = self.marks.get(name)
        if result.diff:
            result.edits = _paths_in(result.diff)
        for path in (result.target, *result.edits):
            if path and is_secret_file(path):
                mark = "secret_file"
        if mark == "secret_file" or mark == "environment":
            self._withhold(result, Kind.OUTPUT, mark)
            result.error = cause_alone(result.error)
        else:
            if mark == "skill" and result.output:
                result.skill_hash = skill_hash(result.output)
            elif mark == "git" and output:
                note_published(result, output)
                if result.commits or result.remote or result.pull_request:
                    del self.marks[name]
            size = self._keep(result, Kind.OUTPUT, output, result.whole_size)
            if result.diff:
                self._keep(result, Kind.DIFF, result.diff)
                self._asked.pop(result.key, None)
        if result.size is None and output is not None:
            result.size = size or text_size(output)
        self.awaited.update(result.awaits)
        result.output, result.diff, result.awaits = None, None, ()

    def _keep(self, fact: AnyFact, kind: Kind, text: str | None, whole: int | None = None) -> int:
        """Returns the size of the text if it is kept, which spares encoding it twice."""
        if not (text and self._keeps):
            return 0
        if "\0" in (head := text[:4096]) and "\ufffd" in head:
            kept = binary(None, whole or text_size(text))
        else:
            kept = self._clean(text)
        data = kept.encode()
        size = len(data) if kept is text else text_size(text)
        self._add(fact, kind, data, whole or size)
        return size

    def _add(self, fact: AnyFact, kind: Kind, data: bytes, size: int) -> None:
        is_cut = size > ITEM_BYTES and CUT.encode() in data
        entry = Entry(content_id(self._thread, fact), kind, fact.at, len(data), size, is_cut)
        entry.is_preview = type(fact) is Result and bool(fact.awaits)
        self._items.append(Item(entry, data))

    def _withhold(self, fact: AnyFact, kind: Kind, reason: Withheld) -> None:
        if self._keeps:
            self._add(fact, kind, b"", 0)
            self._items[-1].entry.withheld = reason


def _paths_in(diff: str) -> tuple[str, ...]:
    paths = (path for header in FILE_HEADER.findall(diff) for path in header)
    return tuple(path for path in dict.fromkeys(paths) if path != NO_FILE)


def _packed(arguments: Any, clean: Callable[[str], str]) -> bytes:
    masked = mask_arguments(arguments, clean)
    data = _pack(masked)
    return data if len(data) <= ITEM_BYTES else _pack(cap(readable(masked), ITEM_BYTES - 8))


def masked_again(item: Item) -> Item:
    """Apply today's rules to what was stored under older ones."""
    clean = Masked().capped
    return (
        _holding(item, _packed(item.value(), clean)) if item.is_packed else with_text(item, clean)
    )


def with_text(item: Item, change: Callable[[str], str]) -> Item:
    changed = each_text(item.value(), change)
    return _holding(item, _pack(changed) if item.is_packed else changed.encode())


def _holding(item: Item, data: bytes) -> Item:
    return Item(replace(item.entry, length=len(data)), data)


def text_size(text: str) -> int:
    if text.isascii():
        return len(text)
    left_out = _LEFT_OUT.findall(text) if len(text) > ITEM_BYTES else ()
    return len(text.encode()) + sum(int(size) - len(note.encode()) for note, size in left_out)
