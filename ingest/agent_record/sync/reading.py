"""Reads one file, or what was appended to it, into packed parts. It never touches the record."""

import os
import stat
from contextlib import AbstractContextManager, nullcontext

import msgspec

from agent_record.content import Spool
from agent_record.readers.base import Unreadable
from agent_record.readers.sources.base import How, ScanRequest, Source, recognise
from agent_record.readers.sources.database import open_database
from agent_record.readers.sources.json_file import whole_json
from agent_record.readers.sources.json_lines import emptied, open_source
from agent_record.store.parts import Part, pack, unpack
from agent_record.sync.changes import DEVICE_BITS, InDatabase, cause_of, has_arrived, stamp
from agent_record.sync.discover import Problem


class ReadRequest(msgspec.Struct, array_like=True):
    path: str
    size: int
    source: int | None
    host: str
    spool: str | None  # where content may wait. None when it is not kept
    cursor: bytes | None = None
    marks: bytes | None = None
    has_content: bool = True
    awaited: bytes | None = None
    inside: InDatabase | None = None


class ReadResult(msgspec.Struct):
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
    content: Spool | None = None
    marks: bytes | None = None
    awaited: bytes | None = None
    bytes_read: int = 0
    unknown_types: dict[str, int] = {}
    problem: str | None = None
    side_problems: list[Problem] = []


def read_file(request: ReadRequest) -> ReadResult:
    try:
        return _read(request)
    except FileNotFoundError:
        problem = None
    except Exception as error:  # a reader's fault costs only its file
        problem = cause_of(error)
    return ReadResult(request.path, request.source, problem=problem)


def _open(path: str, inside: InDatabase | None) -> AbstractContextManager[Source]:
    if inside:
        return open_database(inside.database, inside.session)
    if path.endswith(".json") and (document := whole_json(path)):
        return nullcontext(document)
    return open_source(path)


def _read(request: ReadRequest) -> ReadResult:
    path, inside = request.path, request.inside
    status = os.stat(inside.database if inside else path)
    if not stat.S_ISREG(status.st_mode):
        raise Unreadable("it is not an ordinary file")
    result = ReadResult(path, request.source, how="rewritten", device=status.st_dev & DEVICE_BITS)
    with _open(path, inside) as source:
        known = recognise(source)
        result.format = known.name if known else None
        # Stamped first, so that whatever is written while we read is seen as a change.
        result.stamp = inside.stamp if inside else stamp(path, status, result.format)
        if known is None:
            result.problem = source.problem
            result.cursor = emptied(request.cursor)
            result.marks = request.marks
            return result
        marks = msgspec.msgpack.decode(request.marks) if request.marks else {}
        lacks_content = bool(request.spool) and not request.has_content
        from_start = lacks_content or has_arrived(request.awaited)
        scan = source.read(ScanRequest(known, request.cursor, from_start, marks, request.spool))
    for thread in scan.threads():
        thread.host = request.host if thread.client else None
        result.parts.append(pack(thread))
        if not known.reader.startswith("agent_record."):
            unpack(result.parts[-1].facts)  # a plugin's ill-typed fact fails here, and not in link
    result.how, result.cursor, result.problem = scan.how, scan.cursor, scan.problem
    result.content = scan.spool
    result.marks = msgspec.msgpack.encode(scan.content.marks) if scan.content.marks else None
    earlier = [request.awaited] if request.awaited and scan.how == "appended" else []
    result.awaited = b"\0".join([*earlier, *map(os.fsencode, scan.content.awaited)]) or None
    result.thread, result.client = scan.out.thread.id, scan.out.thread.client
    result.bytes_read, result.unknown_types = scan.bytes_read, dict(scan.out.unknown_types)
    result.side_problems = [
        Problem(str(side), f"it cannot be read: {cause}")
        for side, cause in scan.out.unreadable_side_files
    ]
    return result
