"""Files of JSON lines, plain or compressed, which grow at their end."""

import gzip
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import IO, Any, cast

import msgspec
from msgspec.structs import replace
from xxhash import xxh3_64

from agent_record.compression import zstd
from agent_record.facts import Thread
from agent_record.readers.base import Unreadable
from agent_record.readers.sources.base import NOT_A_TRANSCRIPT, Scan, ScanRequest
from agent_record.readers.sources.long_lines import LONG_BYTES, shortened
from agent_record.readers.sources.recovery import Recovery
from agent_record.text.prepare import prepare_header

MAX_LINE_BYTES = 256 * 1024 * 1024 + 2  # with its CRLF
BUFFER_BYTES = 256 * 1024
CHUNK_BYTES = 1024 * 1024
LINES_TO_RECOGNISE = 200
_NEWLINE = ord("\n")
_NOT_LINES = "it is a JSON array or is indented; a transcript has one object a line, as from jq -c"
_WIDE_STARTS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff", b'{\0"\0', b'\0{\0"')


class Cursor(msgspec.Struct, array_like=True):
    """Records hold these by position: a new field goes last, with a default."""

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


@contextmanager
def open_source(path: str) -> Iterator["JsonLines"]:
    module = zstd if path.endswith(".zst") else gzip if path.endswith(".gz") else None
    try:
        with module.open(path) if module else open(path, "rb", BUFFER_BYTES) as file:
            yield JsonLines(path, cast(IO[bytes], file))
    except (gzip.BadGzipFile, zlib.error, zstd.ZstdError) as error:
        raise Unreadable(f"it cannot be decompressed: {error}") from None


class JsonLines:
    def __init__(self, path: str, file: IO[bytes]) -> None:
        self.path, self.file = path, file
        self.problem: str | None = None

    def samples(self) -> Iterator[dict[str, Any]]:
        lines = iter(lambda: self.file.readline(MAX_LINE_BYTES), b"")
        with suppress(EOFError):
            for number, line in enumerate(islice(lines, LINES_TO_RECOGNISE)):
                if number == 0 and line.startswith(_WIDE_STARTS):
                    self.problem = "it is not UTF-8, but UTF-16 or UTF-32; save it as UTF-8"
                    return
                text = line.removeprefix(BOM_UTF8).strip()
                if number == 0 and (text in (b"{", b"[") or text.startswith(b"[{")):
                    self.problem = _NOT_LINES
                if len(line) < MAX_LINE_BYTES:
                    yield from (records := Recovery(line).records)
                    is_half_written = text.startswith(b"{") and not line.endswith(b"\n")
                    if records or (text and not is_half_written):
                        self.problem = self.problem or NOT_A_TRANSCRIPT

    def read(self, request: ScanRequest) -> Scan:
        last = _decoded(request.cursor)
        scan = LineScan(self, request)
        has_only_grown = last is not None and scan.still_begins_as(last)
        if last and has_only_grown and not request.from_start and scan.resume(last):
            scan.run()
            if scan.out.thread.id == last.header.id and not scan.out.needs_whole_file:
                scan.how = "appended"
                return scan
        scan = LineScan(self, request)
        scan.run()
        if last and not has_only_grown and _goes_on_from(scan.out.thread, last):
            sequel = LineScan(self, request)
            if sequel.resume(replace(last, offset=0, lines=0, in_long_line=False, is_sequel=True)):
                sequel.run()
                return sequel
        if last and has_only_grown and not last.is_sequel:
            scan.how = "reread"
        return scan


def emptied(cursor: bytes | None) -> bytes | None:
    """For a file that no longer has a format. Its client may go on appending, so state is kept."""
    last = _decoded(cursor)
    return msgspec.msgpack.encode(replace(last, digest=None)) if last else None


def without_state(cursor: bytes | None) -> bytes | None:
    """Only what shows whether the file has grown. It is then read from its start."""
    if (last := _decoded(cursor)) is None:
        return cursor
    return msgspec.msgpack.encode(replace(last, format="", state=b"", header=Thread()))


def _decoded(cursor: bytes | None) -> Cursor | None:
    try:
        return msgspec.msgpack.decode(cursor, type=Cursor) if cursor else None
    except msgspec.DecodeError:  # another source's: the file was one JSON object before
        return None


def _goes_on_from(thread: Thread, last: Cursor) -> bool:
    """Whether a file that was emptied or replaced now holds only what came next."""
    before, was_emptied = last.header, last.digest is None
    if before.id and not thread.id:
        return True
    if not (before.id or was_emptied) and (thread.at == before.at or thread.ended == before.ended):
        return False  # the same log, saved again or trimmed
    is_later = thread.at is None or thread.at >= (before.ended or 0)
    return thread.lacks_start and thread.id == before.id and is_later


class LineScan(Scan):
    def __init__(self, source: JsonLines, request: ScanRequest) -> None:
        super().__init__(source.path, request)
        self.file = source.file
        self.file.seek(0)
        self.hash = xxh3_64()
        self.offset = 0
        self._in_long_line = self._is_sequel = False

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
        self.offset, self.lines, self.damage = last.offset, last.lines, last.damage
        self._in_long_line, self._is_sequel = last.in_long_line, last.is_sequel
        return True

    def run(self) -> None:
        start, unfinished = self.offset, b""
        self.reader.start(self.out)
        try:
            unfinished = self._read_whole_lines()
        except EOFError:
            self.problem = "its compressed data is cut short; what comes before the cut was read"
        self.hash.update(unfinished)
        # A title can be forgotten, so it is kept only with the facts.
        header = replace(self.out.thread, facts=[], inherited=set(), title=None)
        prepare_header(header, self.masked)
        cursor = Cursor(
            format=self.format.name, version=self.format.version,
            size=self.offset + len(unfinished), digest=self.hash.intdigest(),
            offset=self.offset, lines=self.lines, damage=self.damage,
            state=msgspec.msgpack.encode(self.reader.state()), header=header,
            in_long_line=self._in_long_line, is_sequel=self._is_sequel,
        )  # fmt: skip
        self.cursor, self.bytes_read = msgspec.msgpack.encode(cursor), cursor.size - start
        if unfinished:
            self.lines += 1
            unfinished = shortened(unfinished) if len(unfinished) > LONG_BYTES else unfinished
            self.recover(unfinished, may_grow=True)
        self.reader.finish(self.out)

    def _read_whole_lines(self) -> bytes:
        """Returns the last line, if it has no ending yet."""
        readline, digest, take = self.file.readline, self.hash.update, self.take
        self._skip_long_line()
        while (line := readline(MAX_LINE_BYTES)).endswith(b"\n") or len(line) == MAX_LINE_BYTES:
            self.lines += 1
            self.offset += len(line)
            digest(line)
            if line[-1] != _NEWLINE:
                del line
                self.report(b"", "it is longer than 256 MB")
                self._in_long_line = True
                self._skip_long_line()
                continue
            self.bytes_read += len(line)
            if len(line) > LONG_BYTES:
                line = shortened(line)
            take(line)
        return line

    def _skip_long_line(self) -> None:
        while self._in_long_line and (chunk := self.file.readline(CHUNK_BYTES)):
            self.offset += len(chunk)
            self.hash.update(chunk)
            self._in_long_line = not chunk.endswith(b"\n")
