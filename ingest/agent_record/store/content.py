"""Keeps content. Like the record it only gains: a fuller item is added beside the one it beats."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import suppress
from functools import lru_cache
from itertools import compress
from operator import ne

from agent_record.content import (
    CHUNK_BYTES,
    Chunk,
    DamagedChunk,
    Entry,
    Item,
    Kind,
    decompress,
    entries_of,
    fullest,
    items_of,
    pack_chunks,
    unpack_chunk,
)
from agent_record.times import LATEST

_COLUMNS = ", ".join(Chunk._fields)
_WITHIN = "from chunks where thread = ? and last >= ? and first <= ? order by last, first"


class ContentStore:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.met_damage = False
        # Only for a reader, under which no chunk changes. Publishing asks for task after task.
        self._directory = lru_cache(256)(self._read_directory)
        self._items = lru_cache(8)(self._read_items)

    def add(self, chunk: Chunk, is_wanted: Callable[[Entry], bool] | None = None) -> None:
        """Whatever of it is new. A file that is read again, moved or merged adds nothing."""
        overlapping = self._directories(chunk.thread, chunk.first, chunk.last)
        chunks: Iterable[Chunk] = [chunk]
        if overlapping or is_wanted:
            entries = entries_of(chunk.directory)
            held = self._held(overlapping, {entry.id for entry in entries})
            is_new = [
                entry.beats(held.get((entry.id, entry.kind)))
                and (not is_wanted or is_wanted(entry))
                for entry in entries
            ]
            if not all(is_new):
                items = unpack_chunk(chunk) if any(is_new) else []
                chunks = pack_chunks(chunk.thread, compress(items, is_new))
        for each in chunks:
            self._insert(self._joined_to_last(each))

    def items(
        self,
        thread: str,
        ids: Set[bytes],
        is_wanted: Callable[[Entry], bool] = lambda _: True,
        first: int = 0,
        last: int = 2 * LATEST,
    ) -> list[Item]:
        """The fullest version of each. Only the chunks that hold one are decompressed."""
        found = []
        for (number,) in self.db.execute(f"select id {_WITHIN}", [thread, first, last]).fetchall():
            try:
                entries, places = self._directory(number)
                held = sorted(place for id_ in places.keys() & ids for place in places[id_])
                found += [self._items(number)[place] for place in held if is_wanted(entries[place])]
            except DamagedChunk:
                self.met_damage = True
        return list(fullest(found).values())

    def _read_directory(self, number: int) -> tuple[list[Entry], dict[bytes, list[int]]]:
        """The entries, and the places of each id among them."""
        row = self.db.execute("select directory from chunks where id = ?", [number]).fetchone()
        entries = entries_of(row[0])
        places: dict[bytes, list[int]] = {}
        for place, entry in enumerate(entries):
            places.setdefault(entry.id, []).append(place)
        return entries, places

    def _read_items(self, number: int) -> list[Item]:
        return items_of(self._directory(number)[0], self.whole(number))

    def whole(self, number: int) -> bytes:
        (data,) = self.db.execute("select data from chunks where id = ?", [number]).fetchone()
        return decompress(data)

    def chunks(self, thread: str | None = None) -> Iterator[tuple[int, Chunk]]:
        """Each is fetched when its turn comes, so that it may be rewritten meanwhile."""
        where = "" if thread is None else "where thread = :thread"
        numbers = self.db.execute(f"select id from chunks {where}", {"thread": thread}).fetchall()
        for (number,) in numbers:
            rows = self.db.execute(f"select {_COLUMNS} from chunks where id = ?", [number])
            yield number, Chunk._make(rows.fetchone())

    def rewrite(self, change: Callable[[Item], Item | None], thread: str | None = None) -> int:
        """Change or drop items, and return how many. A damaged chunk cannot be seen, so goes."""
        changed = 0
        for number, chunk in self.chunks(thread):
            try:
                before = unpack_chunk(chunk)
            except DamagedChunk:
                before = []
            after = list(map(change, before))
            if after != before or not before:
                changed += sum(map(ne, before, after))
                self._delete(number)
                for each in pack_chunks(chunk.thread, filter(None, after)):
                    self._insert(each)
        return changed

    def _held(
        self, directories: list[tuple[int, bytes]], ids: Set[bytes]
    ) -> dict[tuple[bytes, Kind], Entry]:
        held: dict[tuple[bytes, Kind], Entry] = {}
        for number, directory in directories:
            try:
                if entries := [entry for entry in entries_of(directory) if entry.id in ids]:
                    self.whole(number)  # what is damaged is not held, and so is mended
            except DamagedChunk:
                continue
            for entry in entries:
                if entry.beats(held.get((entry.id, entry.kind))):
                    held[entry.id, entry.kind] = entry
        return held

    def _directories(self, thread: str, first: int, last: int) -> list[tuple[int, bytes]]:
        return self.db.execute(f"select id, directory {_WITHIN}", [thread, first, last]).fetchall()

    def _joined_to_last(self, chunk: Chunk) -> Chunk:
        """A line at a time would compress badly, so what is appended joins a small last chunk."""
        if len(chunk.data) > CHUNK_BYTES // 16:
            return chunk
        row = self.db.execute(
            f"select id, {_COLUMNS} from chunks where length(data) < :small and id ="
            " (select id from chunks where thread = :thread order by last desc limit 1)",
            {"thread": chunk.thread, "small": CHUNK_BYTES // 8},
        ).fetchone()
        with suppress(DamagedChunk):
            items = [*unpack_chunk(Chunk._make(row[1:])), *unpack_chunk(chunk)] if row else []
            if 0 < sum(item.entry.length for item in items) < CHUNK_BYTES:
                self._delete(row[0])
                (chunk,) = pack_chunks(chunk.thread, items)
        return chunk

    def _insert(self, chunk: Chunk) -> None:
        self.db.execute(f"insert into chunks ({_COLUMNS}) values (?, ?, ?, ?, ?)", chunk)

    def _delete(self, number: int) -> None:
        self.db.execute("delete from chunks where id = ?", [number])
