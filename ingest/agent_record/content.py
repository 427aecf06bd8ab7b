"""Content as it is kept: masked items, compressed together in chunks. See `text.content`."""

import pickle
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from agent_record.compression import compressor, zstd

CHUNK_BYTES = 256 * 1024
HELD_BYTES = 4 * 1024 * 1024

Withheld = Literal["secret_file", "environment"]


class Kind(IntEnum):
    INPUT = 0  # MessagePack, in which text can still be searched. The other kinds are UTF-8
    OUTPUT = 1
    ASKED_DIFF = 2  # made from a call's input
    DIFF = 3  # the client's own
    SAY = 4
    THINKING = 5


class Entry(msgspec.Struct, array_like=True, gc=False):
    """What a chunk's directory says of an item. Stored by position, as facts are."""

    id: bytes  # see `facts.content_id`
    kind: Kind
    at: int
    length: int  # of its data
    size: int  # of the whole, before it was masked and cut
    is_cut: bool = False
    withheld: Withheld | None = None
    is_preview: bool = False  # the file that has all of it was not there

    def beats(self, other: "Entry | None") -> bool:
        """Of two versions of an item the fuller wins, unless one shows that it is a secret."""
        if other is None:
            return True
        is_fuller = (not self.is_preview, self.size) > (not other.is_preview, other.size)
        return not other.withheld and (bool(self.withheld) or is_fuller)


class Item(msgspec.Struct, gc=False):
    entry: Entry
    data: bytes

    @property
    def is_packed(self) -> bool:
        return self.entry.kind is Kind.INPUT and bool(self.data)

    def value(self) -> Any:
        """A call's arguments, or text."""
        return msgspec.msgpack.decode(self.data) if self.is_packed else self.data.decode()


class Chunk(NamedTuple):
    thread: str
    first: int  # the times of its items
    last: int
    directory: bytes
    data: bytes


class DamagedChunk(Exception):
    pass


_compress = compressor(level=2)
_decode_directory = msgspec.msgpack.Decoder(list[Entry]).decode


def fullest(items: Iterable[Item]) -> dict[tuple[bytes, Kind], Item]:
    held: dict[tuple[bytes, Kind], Item] = {}
    for item in items:
        name = item.entry.id, item.entry.kind
        if (other := held.setdefault(name, item)) is not item and item.entry.beats(other.entry):
            held[name] = item
    return held


def pack_chunks(thread: str, items: Iterable[Item]) -> Iterator[Chunk]:
    waiting: list[Item] = []
    size = 0
    for item in fullest(items).values():
        waiting.append(item)
        size += item.entry.length
        if size >= CHUNK_BYTES:
            yield _pack(thread, waiting)
            waiting, size = [], 0
    if waiting:
        yield _pack(thread, waiting)


def _pack(thread: str, items: list[Item]) -> Chunk:
    entries = [item.entry for item in items]
    times = [entry.at for entry in entries]
    data = _compress(b"".join([item.data for item in items]))
    return Chunk(thread, min(times), max(times), msgspec.msgpack.encode(entries), data)


def entries_of(directory: bytes) -> list[Entry]:
    try:
        return _decode_directory(directory)
    except (msgspec.DecodeError, TypeError) as error:
        raise DamagedChunk(error) from None


def decompress(data: bytes) -> bytes:
    try:
        return zstd.decompress(data)
    except (zstd.ZstdError, TypeError) as error:
        raise DamagedChunk(error) from None


def items_of(entries: list[Entry], whole: bytes) -> list[Item]:
    ends = list(accumulate(entry.length for entry in entries))
    if ends[-1:] != [len(whole)]:
        raise DamagedChunk("its directory does not fit its data")
    return [
        Item(entry, whole[end - entry.length : end])
        for entry, end in zip(entries, ends, strict=True)
    ]


def unpack_chunk(chunk: Chunk) -> list[Item]:
    return items_of(entries_of(chunk.directory), decompress(chunk.data))


class Spool:
    """One file's chunks on their way to the store. A large file's wait on disk, not in memory."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._held: list[Chunk] = []
        self._spills = 0
        self.error: OSError | None = None

    def add(self, chunks: Iterable[Chunk]) -> None:
        self._held += chunks
        if sum(len(chunk.data) for chunk in self._held) > HELD_BYTES:
            try:
                Path(self._path).touch(0o600)
                with open(self._path, "ab" if self._spills else "wb") as file:
                    pickle.dump(self._held, file)
            except OSError as error:  # the facts are still worth having
                self.error = error
            self._held, self._spills = [], self._spills + 1

    def drain(self) -> Iterator[Chunk]:
        if self.error:
            raise self.error
        if self._spills:
            with open(self._path, "rb") as file:
                for _ in range(self._spills):
                    yield from pickle.load(file)
            Path(self._path).unlink()
        yield from self._held
