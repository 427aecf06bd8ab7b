"""What a source is, and the pass in which it feeds a reader."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple, Protocol

import msgspec
from xxhash import xxh3_64_hexdigest

from agent_record.combine import drop_passing_remarks, each_once
from agent_record.content import Spool, pack_chunks
from agent_record.facts import Damage, Thread
from agent_record.readers.base import Reader, Reading, Unreadable
from agent_record.readers.plugins import Format, formats
from agent_record.readers.sources.recovery import Recovery
from agent_record.text.capping import Masked
from agent_record.text.content import ContentPass, Marks
from agent_record.text.prepare import prepare_facts, prepare_header

MAX_REPORTED_LINES = 1000
WHOLE_TEXT_BYTES = 16 * 1024 * 1024  # how much is read before the text held so far is capped
NOT_A_TRANSCRIPT = "it is not a transcript of any known client"

# appended: only what is new was read. reread: the file has only grown, and all of it was read.
# rewritten: it no longer begins as it did. failed: nothing was read.
How = Literal["appended", "reread", "rewritten", "failed"]


class ScanRequest(NamedTuple):
    """What to read. A source hands it on to each `Scan`."""

    format: Format
    cursor: bytes | None = None
    from_start: bool = False  # read again what the cursor has passed
    marks: Marks = {}
    spool: str | None = None  # where content may wait. None when it is not kept


class Source(Protocol):
    """An open file. It raises `Unreadable` when none of it can be read."""

    path: str
    problem: str | None  # what is wrong with it, if no reader recognises a sample

    def samples(self) -> Iterable[dict[str, Any]]:
        """What a reader may recognise it by."""

    def read(self, request: ScanRequest) -> "Scan":
        """Feed the reader what is new since the cursor."""


class Scan:
    """One pass of one reader. Damage is reported here, and all text is masked and capped."""

    def __init__(self, path: str, request: ScanRequest) -> None:
        self.format = request.format
        self.masked = Masked()
        self.content = ContentPass(request.marks, self.masked, keeps=bool(request.spool))
        self.spool = Spool(request.spool) if request.spool else None
        self.reader = reader_of(self.format)()
        self.decoder = _decoder(type(self.reader))
        self.out = Reading(Path(path), Thread())
        self.how: How = "rewritten"
        self.cursor: bytes | None = None
        self.problem: str | None = None
        self.lines = self.bytes_read = self.reports = 0
        self._next_capping = WHOLE_TEXT_BYTES
        self.damage: dict[str, int] = {}  # how often each damaged line has occurred
        self._prepared: dict[int, int] = {}

    def take(self, line: bytes) -> None:
        try:
            try:
                decoded = self.decoder.decode(line)
            except (ValueError, RecursionError):
                self.recover(line)
            else:
                self.reader.read(decoded, self.out)
        except (Unreadable, OverflowError) as error:
            self.report(line, str(error))
        except (UnicodeDecodeError, msgspec.DecodeError):  # in a field that was decoded late
            self.recover(line)
        if self.bytes_read > self._next_capping:
            self._next_capping = self.bytes_read + WHOLE_TEXT_BYTES
            self.prepare(leaving=2)
            self.masked.clear()

    def recover(self, line: bytes, *, may_grow: bool = False) -> None:
        reader = type(self.reader)
        recovery = Recovery(line if may_grow else line + b"\n", reader.line_keys)
        for decoded in recovery.lines(reader, self.decoder):
            try:
                self.reader.read(decoded, self.out)
            except (Unreadable, OverflowError, msgspec.DecodeError) as error:
                recovery.damage = recovery.damage or str(error)
        if recovery.damage and (recovery.records or not may_grow):
            self.report(line, recovery.damage)

    def report(self, line: bytes, cause: str) -> None:
        self.reports += 1
        path, reported = self.out.path, sum(self.damage.values())
        if reported >= MAX_REPORTED_LINES:
            return
        if reported == MAX_REPORTED_LINES - 1:
            cause += "; damaged lines after this one are not listed"
        content = xxh3_64_hexdigest(line.strip())
        self.damage[content] = occurrence = self.damage.get(content, 0) + 1
        name = f"{path.parent.name}/{path.name}".encode(errors="replace").decode()
        detail = f"{name}, {self.position()}: {cause}"
        self.out.thread.facts.append(Damage(f"{content}#{occurrence}", 0, detail))

    def position(self) -> str:
        return f"line {self.lines}"

    def prepare(self, leaving: int) -> None:
        """Mask and cap all but the last few facts, which the reader may still add to."""
        for thread in (self.out.thread, *self.out.others.values()):
            done = self._prepared.get(id(thread), 0)
            self._prepared[id(thread)] = until = max(done, len(thread.facts) - leaving)
            facts = thread.facts[done:until]
            items = self.content.take(thread.id, facts)
            if self.spool and thread.id:
                self.spool.add(pack_chunks(thread.id, items))
            thread.facts[done:until] = facts = drop_passing_remarks(facts)
            prepare_facts(facts, self.masked)

    def threads(self) -> Iterable[Thread]:
        """What the pass found, ready to be stored."""
        self.prepare(leaving=0)
        for thread in (self.out.thread, *self.out.others.values()):
            if not thread.id:
                thread = Thread(facts=[fact for fact in thread.facts if type(fact) is Damage])
            if thread.id or thread.facts:
                thread.facts = each_once(thread.facts)
                prepare_header(thread, self.masked)
                yield thread


def recognise(source: Source) -> Format | None:
    failure = None
    candidates = _likeliest_first(os.path.dirname(source.path))
    for sample in source.samples():
        for known in candidates:
            try:
                if reader_of(known).recognises(sample):
                    return known
            except Unreadable as error:
                source.problem = str(error)
                return None
            except Exception as error:  # one plugin's fault must not hide another's files
                failure = error
    if failure:
        raise failure
    return None


def _likeliest_first(folder: str) -> list[Format]:
    """A reader is imported only when those before it have not recognised a file."""
    inside = f"{folder}/".replace(os.sep, "/")

    def lives_elsewhere(known: Format) -> bool:
        has_home = known.folder or known.moved_places
        return bool(has_home) and f"/{known.folder or known.name}/" not in inside

    return sorted(formats().values(), key=lives_elsewhere)


@cache
def reader_of(known: Format) -> type[Reader[Any]]:
    reader: type[Reader[Any]] = resolve_name(known.reader)
    return reader


@cache
def _decoder(reader: type[Reader[Any]]) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(reader.line_type, strict=False)
