"""Keeps the content file in step with the record. Its failure never stops facts being saved."""

import glob
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from agent_record.content import Chunk, Entry, Item
from agent_record.facts import content_id
from agent_record.store import content_file
from agent_record.store.content import ContentStore
from agent_record.store.files import path_of, set_setting, setting
from agent_record.store.threads import load_thread
from agent_record.sync.discover import Problem
from agent_record.sync.report import Report
from agent_record.text import masking
from agent_record.text.content import masked_again

SPARE_BYTES = 4 * 1024 * 1024

_NOW_KEPT = (
    "Tools' input and output, diffs and what agents said are now kept, with secrets masked, in {}."
    " Only you can read it. `agent-record ingest --no-content` turns this off, and"
    " `agent-record forget --content` drops what is kept."
)
_REFILLED = "it was missing, or older than the record. The transcripts that remain refill it"
_UNUSABLE = (
    "{}. Facts were saved, without content. Put that right, or move the file away;"
    " the next ingest then refills it from the transcripts that remain"
)


class ContentWriter:
    """For the record's one writer. Content is committed first, so a crash leaves none missing."""

    def __init__(self, record: sqlite3.Connection, *, adds: bool) -> None:
        self.record = record
        self.path = content_file.content_path(path_of(record))
        self.store: ContentStore | None = None
        self.problem: str | None = None
        self._was_behind = False
        self._sources: list[int] = []
        self._dropped_before: int = setting(record, "content_dropped_before") or 0
        self._adds = adds
        self._is_first = setting(record, "content_commits") is None
        if adds or self.path.exists():
            with self._guarded():
                self._open()

    @property
    def adds(self) -> bool:
        return self._adds and self.store is not None

    def spool(self, number: int) -> str | None:
        return f"{self.path}-spool-{number}" if self.adds else None

    def _open(self) -> None:
        db = content_file.open_to_write(path_of(self.record))
        self.store = ContentStore(db)
        self._was_behind = content_file.is_behind(db, self.record)
        if self._was_behind:
            self.record.execute("update _sources set has_content = 0")
            self.record.commit()  # before the next commit here makes the two look level
            self.record.execute("begin immediate")
        if (setting(db, "masking") or 0) < masking.VERSION:
            if self.store.rewrite(masked_again):
                set_setting(self.record, "must_scrub", 1)
            set_setting(db, "masking", masking.VERSION)

    def add(self, chunks: Iterable[Chunk], trimmed: set[str], source: int | None = None) -> None:
        """`trimmed` are the threads that `forget` has taken facts from."""
        if not (self.store and self._adds):
            return
        with self._guarded():
            held: dict[str, set[bytes]] = {}
            for chunk in chunks:
                if chunk.thread in trimmed and chunk.thread not in held:
                    held[chunk.thread] = self._ids_held(chunk.thread)
                self.store.add(chunk, self._filter(chunk, held.get(chunk.thread)))
            if source:
                self._sources.append(source)

    def _filter(self, chunk: Chunk, held: set[bytes] | None) -> Callable[[Entry], bool] | None:
        if held is None and chunk.first >= self._dropped_before:
            return None
        return lambda entry: entry.at >= self._dropped_before and (held is None or entry.id in held)

    def _ids_held(self, thread: str) -> set[bytes]:
        facts = load_thread(self.record, thread, or_less=True).facts
        return {content_id(thread, fact) for fact in facts}

    def leave_room(self, bytes_to_read: int) -> None:
        """On a nearly full disk the facts come first. They take up to a fifth of a transcript."""
        with self._guarded():
            if self.adds and shutil.disk_usage(self.path).free < bytes_to_read / 5 + SPARE_BYTES:
                raise OSError("the disk is nearly full")

    def commit(self) -> None:
        """Call just before the record's own commit."""
        if not self.store:
            return
        db = self.store.db
        with self._guarded():
            commits = max(setting(db, "commits") or 0, setting(self.record, "content_commits") or 0)
            set_setting(db, "commits", commits + 1)
            db.commit()
            db.execute("begin immediate")
        if self.store:
            set_setting(self.record, "content_commits", commits + 1)
            done = [[source] for source in self._sources]
            self.record.executemany("update _sources set has_content = 1 where id = ?", done)
            self._sources.clear()

    def drop(self, before: int | None) -> int:
        """Drop older content for good, and return how many items went."""
        if not self.store:
            return 0
        latest = self._dropped_before - 1

        def kept(item: Item) -> Item | None:
            nonlocal latest
            if before is not None and item.entry.at >= before:
                return item
            latest = max(latest, item.entry.at)
            return None

        dropped = self.store.rewrite(kept)
        set_setting(self.record, "content_dropped_before", latest + 1)
        return dropped

    def scrub(self) -> str | None:
        """Remove what went with forgotten facts, from the WAL too. Returns what stopped that."""
        if store := self.store:
            with self._guarded():
                for (thread,) in self.record.execute("select thread from _trimmed").fetchall():
                    store.rewrite(partial(_if_among, self._ids_held(thread)), thread)
                store.db.commit()
                if store.db.execute("pragma wal_checkpoint(truncate)").fetchone()[0]:
                    return f"a reader is holding old pages in {self.path}-wal. Close that program"
        if self.problem:
            return f"{self.path} cannot be written: {self.problem}. Put that right, or delete it"
        self.record.execute("delete from _trimmed")
        return None

    def tell(self, report: Report) -> None:
        if self.problem:
            report.problems.append(Problem(str(self.path), _UNUSABLE.format(self.problem)))
        elif self._adds and self._was_behind:
            report.problems.append(Problem(str(self.path), _REFILLED))
        elif self._adds and self._is_first:
            report.notes.append(_NOW_KEPT.format(self.path))

    def close(self) -> None:
        if self.store:
            self.store.db.close()
            self.store = None
        for left in self.path.parent.glob(f"{glob.escape(self.path.name)}-spool-*"):
            left.unlink(missing_ok=True)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except content_file.UNUSABLE as error:
            self.problem = getattr(error, "strerror", None) or str(error)
            self.close()


def _if_among(ids: set[bytes], item: Item) -> Item | None:
    return item if item.entry.id in ids else None
