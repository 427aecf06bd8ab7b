"""A part is what one file, or one merged record, says about one thread, packed for storage."""

from enum import IntEnum
from typing import Any

import msgspec
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from agent_record.compression import compressor, zstd
from agent_record.facts import (
    Anchor,
    AnyFact,
    Call,
    Prompt,
    Response,
    Result,
    Say,
    Spawn,
    Thread,
    Title,
)

FACTS_IN_A_FRAME = 2000
SHARE_STRINGS_FROM = 20_000

_PADDING = b"\x50\x2a\x4d\x18"  # starts a frame that Zstandard skips
_COPIED = frozenset({Response, Prompt, Anchor, Title})

_compress = compressor(level=1)
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Thread).decode


class Provenance(IntEnum):
    """Where a part came from. When parts disagree, the lowest is believed."""

    LOST = 0  # a file that has since been deleted or rewritten
    LIVE = 1
    MERGED = 2  # another whole record
    SHARED_FULL = 3  # a snapshot, at each level of text
    SHARED_BRIEF = 4
    SHARED_NONE = 5
    DAMAGED = 6  # it can no longer be unpacked


class ParentClue(IntEnum):
    """How a thread's parent is known."""

    STATED = 0
    SPAWNED = 1
    SPAWNED_IN_COPY = 2
    PRESUMED = 3


class Part(msgspec.Struct, array_like=True):
    thread: str
    facts: bytes
    copy_keys: str  # a JSON list, which SQLite reads faster than it binds rows
    parents: list[tuple[str, str, int]]  # child, parent, clue


def pack(thread: Thread) -> Part:
    """A long thread takes several frames, so that it is never in memory twice, and so that its end
    can be read and written alone. The first frame has the header."""
    first, *later = _in_frames(thread.facts, FACTS_IN_A_FRAME)
    frames = [replace(thread, facts=first.facts), *later]
    return Part(thread.id, b"".join(map(_to_frame, frames)), copy_keys(thread), _parents(thread))


def unpack(blob: bytes, skip: int = 0) -> Thread:
    """Less the first `skip` facts, if it is a transcript."""
    first, *later = _split(blob)
    thread = _from_frame(first)
    skip = skip if thread.client else 0
    if passed := skip // (len(thread.facts) or 1):
        skip -= passed * len(thread.facts)
        thread.facts, later = [], later[passed - 1 :]
    for frame in later:
        facts = _from_frame(frame).facts
        if len(thread.facts) > SHARE_STRINGS_FROM:
            _share_strings(facts)
        thread.facts += facts
    del thread.facts[:skip]
    return thread


def unpack_if_whole(blob: bytes, skip: int = 0) -> Thread | None:
    try:
        return unpack(blob, skip)
    except (zstd.ZstdError, ValueError, TypeError):
        return None


def repack(blob: bytes, skip: int, thread: Thread) -> bytes:
    """The reverse of `unpack`: the facts that it skipped, and then this thread's."""
    frames = _split(blob)
    head = _from_frame(frames[0])
    size, skip = len(head.facts), skip if head.client else 0
    if not (passed := skip // (size or 1)):
        return pack(replace(thread, facts=head.facts[:skip] + thread.facts)).facts
    cut = _from_frame(frames[passed]).facts[: skip % size] if skip % size else []
    later = map(_to_frame, _in_frames(cut + thread.facts, size))
    # SQLite writes only the pages that differ if a blob keeps its length, so both ends have room.
    first = _padded([_to_frame(replace(thread, facts=head.facts))], 1024)
    return b"".join(_padded([*first, *frames[1:passed], *later], 64 * 1024))


def _padded(frames: list[bytes | memoryview], step: int) -> list[bytes | memoryview]:
    room = -(sum(map(len, frames)) + len(_PADDING) + 4) % step
    return [*frames, _PADDING + room.to_bytes(4, "little") + bytes(room)]


def _in_frames(facts: list[AnyFact], size: int) -> list[Thread]:
    return [Thread(facts=facts[start : start + size]) for start in range(0, len(facts) or 1, size)]


def _split(blob: bytes) -> list[memoryview]:
    frames: list[memoryview] = []
    rest = memoryview(blob)
    while rest or not frames:
        size = zstd.get_frame_size(rest)
        if rest[:4] != _PADDING:
            frames.append(rest[:size])
        rest = rest[size:]
    return frames


def _to_frame(thread: Thread) -> bytes:
    return _compress(_encode(thread))


def _from_frame(frame: memoryview) -> Thread:
    return _decode(zstd.ZstdDecompressor().decompress(frame))


def _share_strings(facts: list[AnyFact]) -> None:
    """A quarter of a long thread's memory would be equal ids and names."""
    share = dict[Any, Any]().setdefault
    for fact in facts:
        if type(fact) is Call:
            fact.key, fact.id = share(fact.key, fact.key), share(fact.id, fact.id)
            fact.name = share(fact.name, fact.name)
        elif type(fact) is Result:
            fact.key, fact.call = share(fact.key, fact.key), share(fact.call, fact.call)
        elif type(fact) is Response:
            fact.model = share(fact.model, fact.model)


def fingerprint(key: str) -> int:
    return xxh3_64_intdigest(key.encode()) >> 1


def copy_keys(thread: Thread) -> str:
    """Enough of a thread's keys to find its copies: a call is copied with its response."""
    keys = [
        fact.key
        for fact in thread.facts
        if type(fact) in _COPIED or (type(fact) is Say and fact.text)
    ] or [fact.key for fact in thread.facts if type(fact) is Call]
    # Short, since a collision only has link compare two threads for nothing.
    hashes = sorted({xxh3_64_intdigest(key.encode()) >> 17 for key in keys})
    return msgspec.json.encode(hashes).decode()


def _parents(thread: Thread) -> list[tuple[str, str, int]]:
    _, is_named, root = thread.id.partition("@")
    if is_named:
        return [(thread.id, root, ParentClue.STATED.value)]
    links = [
        (thread.id, thread.parent, ParentClue.STATED),
        (thread.id, thread.presumed_parent, ParentClue.PRESUMED),
    ]
    for fact in thread.facts:
        if type(fact) is Spawn and fact.child and "@" not in fact.child:
            clue = (
                ParentClue.SPAWNED_IN_COPY if fact.key in thread.inherited else ParentClue.SPAWNED
            )
            links.append((fact.child, thread.id, clue))
    links.sort(key=lambda link: link[2])
    return [(child, parent, clue.value) for child, parent, clue in links if parent]
