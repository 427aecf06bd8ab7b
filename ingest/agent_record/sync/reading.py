"""Reads one file, or what was appended to it, into packed parts. It never touches the record."""

import gzip
import os
import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice, product
from pathlib import Path
from pkgutil import resolve_name
from typing import IO, Any, Literal, cast

import msgspec
from msgspec.structs import replace

from agent_record.facts import Thread
from agent_record.readers.base import Reader
from agent_record.readers.lines import Recovery
from agent_record.readers.plugins import Format, formats
from agent_record.store.parts import Part, unpack, zstd
from agent_record.sync.changes import DEVICE_BITS, stamp
from agent_record.sync.discover import Problem
from agent_record.sync.scan import MAX_LINE_BYTES, Cursor, Scan

BUFFER_BYTES = 256 * 1024
LINES_TO_RECOGNISE = 200
_WIDE_STARTS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff", b'{\0"\0', b'\0{\0"')

How = Literal["appended", "reread", "rewritten", "failed"]


class ReadRequest(msgspec.Struct, array_like=True):
    path: str
    size: int
    source: int | None
    cursor: bytes | None
    host: str


class ReadResult(msgspec.Struct):
    """`how` relates it to the last reading:

    appended   the parts hold only what is new
    reread     the file has only grown, and the parts hold all of it
    rewritten  the file no longer begins as it did
    failed     nothing was read
    """

    path: str
    source: int | None
    how: How = "failed"
    format: str | None = None
    stamp: str = ""
    device: int = 0
    cursor: bytes | None = None
    thread: str = ""
    client: str | None = None
    parts: list[Part] = []
    bytes_read: int = 0
    unknown_types: dict[str, int] = {}
    problem: str | None = None
    side_problems: list[Problem] = []


def read_file(job: ReadRequest) -> ReadResult:
    try:
        return _read(job)
    except FileNotFoundError:
        return ReadResult(job.path, job.source)
    except (gzip.BadGzipFile, zlib.error, zstd.ZstdError) as error:
        problem = f"it cannot be decompressed: {error}"
    except OSError as error:
        problem = f"it cannot be read: {error.strerror or error}"
    except Exception as error:  # a reader's fault costs only its file
        problem = f"its reader failed: {type(error).__name__}: {error}"
    return ReadResult(job.path, job.source, problem=problem)


def _read(job: ReadRequest) -> ReadResult:
    status = os.stat(job.path)
    if not stat.S_ISREG(status.st_mode):
        return ReadResult(job.path, job.source, problem="it is not an ordinary file")
    outcome = ReadResult(job.path, job.source, "rewritten", device=status.st_dev & DEVICE_BITS)
    with _open(job.path) as file:
        found, outcome.problem = _recognise(file)
        outcome.format = found.name if found else None
        # Stamped first, so that whatever is written while we read is seen as a change.
        outcome.stamp = stamp(job.path, status, outcome.format)
        last = msgspec.msgpack.decode(job.cursor, type=Cursor) if job.cursor else None
        if found is None:
            # The client may go on appending to a file that was emptied.
            outcome.cursor = msgspec.msgpack.encode(replace(last, digest=None)) if last else None
            return outcome
        new_scan = partial(Scan, file, Path(job.path), found, reader_of(found))
        scan, outcome.how = _scan(new_scan, last)
    outcome.parts, outcome.cursor = scan.results(job.host)
    if not found.reader.startswith("agent_record."):
        for part in outcome.parts:
            unpack(part.facts)  # a plugin's ill-typed fact fails here, and not in link
    outcome.thread, outcome.bytes_read = scan.out.thread.id, scan.bytes_read
    outcome.client = scan.out.thread.client
    outcome.unknown_types = dict(scan.out.unknown_types)
    outcome.side_problems = [
        Problem(str(path), f"it cannot be read: {cause}")
        for path, cause in scan.out.unreadable_side_files
    ]
    if scan.is_cut_short:
        outcome.problem = "its compressed data is cut short; what comes before the cut was read"
    return outcome


def _scan(new_scan: Callable[[], Scan], last: Cursor | None) -> tuple[Scan, How]:
    scan = new_scan()
    has_only_grown = last is not None and scan.still_begins_as(last)
    if last and has_only_grown and scan.resume(last):
        scan.run()
        if scan.out.thread.id == last.header.id and not scan.out.needs_whole_file:
            return scan, "appended"
    scan = new_scan()
    scan.run()
    if last and not has_only_grown and _goes_on_from(scan.out.thread, last.header):
        sequel = new_scan()
        if sequel.resume(replace(last, offset=0, lines=0, in_long_line=False, is_sequel=True)):
            sequel.run()
            return sequel, "rewritten"
    return scan, "reread" if last and has_only_grown and not last.is_sequel else "rewritten"


def _goes_on_from(thread: Thread, before: Thread) -> bool:
    """Whether a file that was emptied or replaced now holds only what its agent did next."""
    if not thread.id:
        return bool(before.id)
    is_later = thread.at is None or thread.at >= (before.ended or 0)
    return thread.lacks_start and thread.id == before.id and is_later


@cache
def reader_of(known: Format) -> type[Reader[Any]]:
    reader: type[Reader[Any]] = resolve_name(known.reader)
    return reader


def _open(path: str) -> IO[bytes]:
    if path.endswith(".zst"):
        return cast(IO[bytes], zstd.open(path))
    if path.endswith(".gz"):
        return cast(IO[bytes], gzip.open(path))
    return open(path, "rb", BUFFER_BYTES)


def _recognise(file: IO[bytes]) -> tuple[Format | None, str | None]:
    """The file's format, or why it has none. One with no whole line yet has neither."""
    has_content, failure = False, None
    for number, line in enumerate(_first_lines(file)):
        if number == 0 and line.startswith(_WIDE_STARTS):
            return None, "it is not UTF-8, but UTF-16 or UTF-32; save it as UTF-8"
        records = Recovery(line).records
        for record, known in product(records, formats().values()):
            try:
                if reader_of(known).recognises(record):
                    return known, None
            except Exception as error:  # one plugin's fault must not hide another's files
                failure = error
        text = line.removeprefix(b"\xef\xbb\xbf").strip()
        is_half_written = text.startswith(b"{") and not line.endswith(b"\n")
        has_content |= bool(records or (text and not is_half_written))
    if failure:
        raise failure
    return None, "it is not a transcript of any known client" if has_content else None


def _first_lines(file: IO[bytes]) -> Iterator[bytes]:
    with suppress(EOFError):
        for line in islice(iter(lambda: file.readline(MAX_LINE_BYTES), b""), LINES_TO_RECOGNISE):
            if len(line) < MAX_LINE_BYTES:
                yield line
