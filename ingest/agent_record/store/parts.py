"""A part is what one file, or one merged record, says about one thread, packed for storage."""

import sys
from enum import IntEnum
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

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

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = [
    "ParentClue",
    "Part",
    "Provenance",
    "fingerprint",
    "pack",
    "unpack",
    "unpack_if_whole",
    "zstd",
]

FACTS_IN_A_FRAME = 20_000

_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.checksum_flag: 1,
}
_compress = partial(
    zstd.ZstdCompressor(options=_OPTIONS).compress, mode=zstd.ZstdCompressor.FLUSH_FRAME
)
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
    """A long thread takes several frames, so that it is never in memory twice."""
    frames = [replace(thread, facts=thread.facts[:FACTS_IN_A_FRAME])]
    for start in range(FACTS_IN_A_FRAME, len(thread.facts), FACTS_IN_A_FRAME):
        frames.append(Thread(facts=thread.facts[start : start + FACTS_IN_A_FRAME]))
    blob = b"".join([_compress(_encode(frame)) for frame in frames])
    return Part(thread.id, blob, copy_keys(thread), _parents(thread))


def unpack(blob: bytes) -> Thread:
    frames: list[Thread] = []
    rest = memoryview(blob)
    while rest or not frames:
        size = zstd.get_frame_size(rest)
        frames.append(_decode(zstd.ZstdDecompressor().decompress(rest[:size])))
        rest = rest[size:]
        if len(frames) > 1:
            _share_strings(frames[-1].facts)
    for frame in frames[1:]:
        frames[0].facts += frame.facts
    return frames[0]


def unpack_if_whole(blob: bytes) -> Thread | None:
    try:
        return unpack(blob)
    except (zstd.ZstdError, ValueError, TypeError):
        return None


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


_COPIED = frozenset({Response, Prompt, Anchor, Title})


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
