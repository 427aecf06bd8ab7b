"""Feeds a file's lines to its reader, and remembers where to go on from when the file grows."""

from functools import cache
from pathlib import Path
from typing import IO, Any

import msgspec
from msgspec.structs import replace
from xxhash import xxh3_64, xxh3_64_hexdigest

from agent_record.combine import drop_passing_remarks, each_once
from agent_record.facts import Damage, Thread
from agent_record.readers.base import Reader, Reading, Unreadable
from agent_record.readers.lines import Recovery
from agent_record.readers.plugins import Format
from agent_record.store.parts import Part, pack
from agent_record.text.prepare import prepare_facts, prepare_header

MAX_LINE_BYTES = 256 * 1024 * 1024 + 2  # with its CRLF
MAX_REPORTED_LINES = 1000
CHUNK_BYTES = 1024 * 1024
WHOLE_TEXT_BYTES = 16 * 1024 * 1024  # how much is read before the text held so far is capped


class Cursor(msgspec.Struct, array_like=True):
    format: str
    version: int
    size: int  # of all that was read, with any unfinished last line
    digest: int | None
    offset: int  # of the first byte after the last line ending
    lines: int
    state: bytes
    header: Thread
    damage: dict[str, int]
    in_long_line: bool
    is_sequel: bool  # reading began with the state that the file's earlier content left


@cache
def _decoder(reader: type[Reader[Any]]) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(reader.line_type, strict=False)


class Scan:
    def __init__(self, file: IO[bytes], path: Path, known: Format, reader: type[Reader[Any]]):
        file.seek(0)
        self.file = file
        self.format = known
        self.reader = reader()
        self.decoder = _decoder(reader)
        self.out = Reading(path, Thread())
        self.hash = xxh3_64()
        self.offset = self.lines = self.bytes_read = 0
        self.is_cut_short = self._in_long_line = self._is_sequel = False
        self._damage: dict[str, int] = {}
        self._prepared: dict[int, int] = {}
        self._cursor: Cursor | None = None

    def still_begins_as(self, last: Cursor) -> bool:
        try:
            self._skip(last.offset, self.hash)
            with_last_line = self.hash.copy()
            self._skip(last.size - last.offset, with_last_line)
        except EOFError:
            return False
        return with_last_line.intdigest() == last.digest

    def _skip(self, size: int, digest: xxh3_64) -> None:
        while size and (chunk := self.file.read(min(size, CHUNK_BYTES))):
            digest.update(chunk)
            size -= len(chunk)

    def resume(self, last: Cursor) -> bool:
        """Go on from the cursor. False when the reader has changed since."""
        if (last.format, last.version) != (self.format.name, self.format.version):
            return False
        try:
            self.reader = msgspec.msgpack.decode(last.state, type=type(self.reader))
        except msgspec.DecodeError:
            return False
        self.file.seek(last.offset)
        self.out.thread = replace(last.header, facts=[], inherited=set())
        self.offset, self.lines, self._damage = last.offset, last.lines, last.damage
        self._in_long_line, self._is_sequel = last.in_long_line, last.is_sequel
        return True

    def run(self) -> None:
        start, unfinished = self.offset, b""
        self.reader.start(self.out)
        try:
            unfinished = self._read_whole_lines()
        except EOFError:
            self.is_cut_short = True
        self.hash.update(unfinished)
        # A title can be forgotten, so it is kept only with the facts.
        header = replace(self.out.thread, facts=[], inherited=set(), title=None)
        prepare_header(header)
        self._cursor = Cursor(
            self.format.name, self.format.version, self.offset + len(unfinished),
            self.hash.intdigest(), self.offset, self.lines, msgspec.msgpack.encode(self.reader),
            header, dict(self._damage),
            self._in_long_line, self._is_sequel,
        )  # fmt: skip
        self.bytes_read = self._cursor.size - start
        if unfinished:
            self.lines += 1
            self._recover(unfinished)
        self.reader.finish(self.out)

    def _read_whole_lines(self) -> bytes:
        """Returns the last line, if it has no ending yet."""
        readline, digest, decode = self.file.readline, self.hash.update, self.decoder.decode
        read, out = self.reader.read, self.out
        next_capping = self.offset + WHOLE_TEXT_BYTES
        self._skip_long_line()
        while (line := readline(MAX_LINE_BYTES)).endswith(b"\n") or len(line) == MAX_LINE_BYTES:
            self.lines += 1
            self.offset += len(line)
            digest(line)
            if line[-1] != 10:
                del line
                self._report(b"", "it is longer than 256 MB")
                self._in_long_line = True
                self._skip_long_line()
                continue
            try:
                try:
                    decoded = decode(line)
                except (ValueError, RecursionError):
                    self._recover(line)
                else:
                    read(decoded, out)
            except (Unreadable, OverflowError) as error:
                self._report(line, str(error))
            except (UnicodeDecodeError, msgspec.DecodeError):  # in a field that was decoded late
                self._recover(line)
            if self.offset > next_capping:
                next_capping = self.offset + WHOLE_TEXT_BYTES
                self._prepare(leaving=2)
        return line

    def _skip_long_line(self) -> None:
        while self._in_long_line and (chunk := self.file.readline(CHUNK_BYTES)):
            self.offset += len(chunk)
            self.hash.update(chunk)
            self._in_long_line = not chunk.endswith(b"\n")

    def _recover(self, line: bytes) -> None:
        reader = type(self.reader)
        recovery = Recovery(line, reader.line_keys)
        for decoded in recovery.lines(reader, self.decoder):
            try:
                self.reader.read(decoded, self.out)
            except (Unreadable, OverflowError, msgspec.DecodeError) as error:
                recovery.damage = recovery.damage or str(error)
        if recovery.damage and (recovery.records or line.endswith(b"\n")):
            self._report(line, recovery.damage)

    def _report(self, line: bytes, cause: str) -> None:
        path, reported = self.out.path, sum(self._damage.values())
        if reported >= MAX_REPORTED_LINES:
            return
        if reported == MAX_REPORTED_LINES - 1:
            cause += "; damaged lines after this one are not listed"
        content = xxh3_64_hexdigest(line.strip())
        self._damage[content] = occurrence = self._damage.get(content, 0) + 1
        name = f"{path.parent.name}/{path.name}".encode(errors="replace").decode()
        detail = f"{name}, line {self.lines}: {cause}"
        self.out.thread.facts.append(Damage(f"{content}#{occurrence}", 0, detail))

    def _prepare(self, leaving: int) -> None:
        for thread in self._threads():
            done = self._prepared.get(id(thread), 0)
            self._prepared[id(thread)] = until = max(done, len(thread.facts) - leaving)
            thread.facts[done:until] = facts = drop_passing_remarks(thread.facts[done:until])
            prepare_facts(facts)

    def _threads(self) -> list[Thread]:
        return [self.out.thread, *self.out.others.values()]

    def results(self, host: str) -> tuple[list[Part], bytes]:
        self._prepare(leaving=0)
        parts = []
        for thread in self._threads():
            if not thread.id:
                thread = Thread(facts=[fact for fact in thread.facts if type(fact) is Damage])
            if thread.id or thread.facts:
                thread.facts = each_once(thread.facts)
                thread.host = host if thread.client else None
                prepare_header(thread)
                parts.append(pack(thread))
        return parts, msgspec.msgpack.encode(self._cursor)
