"""Keeps facts. The record only gains: a part goes only when others hold all that it did."""

import sqlite3
from collections.abc import Iterable

from msgspec.structs import replace

from agent_record.combine import (
    combine_facts,
    combine_headers,
    covers,
    drop_passing_remarks,
    each_once,
)
from agent_record.facts import Thread
from agent_record.store.checkpoints import load_checkpoint, save_checkpoint
from agent_record.store.files import set_setting
from agent_record.store.forgotten import Forgotten
from agent_record.store.parts import Part, Provenance, pack, repack, unpack, unpack_if_whole
from agent_record.store.threads import stored_parts

_FIRST_HOLDERS = "select thread from _copy_keys where key in (select value from json_each(:keys))"


class Store:
    """Every change marks its threads as unlinked, in the caller's transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.forgotten = Forgotten(db)
        self.trimmed: set[str] = set()  # threads that were offered forgotten facts

    def add(self, part: Part, provenance: Provenance, source: int | None = None) -> None:
        if self.forgotten:
            whole = unpack(part.facts)
            offered, thread = len(whole.facts), self.forgotten.withhold(whole)
            if thread is None or len(thread.facts) < offered:
                self.trimmed.add(part.thread)
            if thread is None:
                if self.forgotten.add_later_work(whole):
                    self.purge(self._holders(part.copy_keys))
                return
            part = pack(thread)
        db = self.db
        others = db.execute(
            "select count(*) from _parts where thread = ? and provenance != ?",
            [part.thread, Provenance.LIVE.value],
        ).fetchone()[0]
        part_id = db.execute(
            "insert into _parts (thread, source, provenance, facts) values (?, ?, ?, ?)",
            [part.thread, source, provenance.value, part.facts],
        ).lastrowid
        self._index(part, part_id or 0)
        if others or provenance == Provenance.LOST:
            self._drop_covered(part.thread)

    def extend(self, part: Part, source: int, *, replaces_facts: bool = False) -> None:
        """Add what was appended to a file, or put a fresh reading of it in the old one's place."""
        row = self.db.execute(
            "select id, facts from _parts where thread = ? and source = ?", [part.thread, source]
        ).fetchone()
        if row and not replaces_facts and self._extend_past_checkpoint(part, *row):
            return
        if row and (old := unpack_if_whole(row[1])):
            new = unpack(part.facts)
            thread = combine_headers(new, old)
            if replaces_facts:
                thread = replace(thread, at=new.at, ended=new.ended, inherited=new.inherited)
            else:
                thread.facts = drop_passing_remarks(each_once([*old.facts, *new.facts]))
            # A side file that has gone since takes nothing with it, as the old header remains.
            self.remove(row[0])
            part = pack(thread)
        self.add(part, Provenance.LIVE, source)

    def _extend_past_checkpoint(self, part: Part, part_id: int, blob: bytes) -> bool:
        """Touch only the end of a long thread, if what is added leaves the rest as it is."""
        if (checkpoint := load_checkpoint(self.db, part.thread)) is None:
            return False
        old, new = unpack_if_whole(blob, checkpoint.skipped), unpack(part.facts)
        if old is None or not checkpoint.is_apart(new):
            return False
        if self.forgotten and self.forgotten.withhold(unpack(part.facts)) != new:
            return False
        thread = combine_headers(new, old)
        thread.facts = drop_passing_remarks(each_once([*old.facts, *new.facts]))
        blob = repack(blob, checkpoint.skipped, thread)
        self.db.execute("update _parts set facts = ? where id = ?", [blob, part_id])
        self._index(part, part_id)
        save_checkpoint(self.db, part.thread, checkpoint)
        return True

    def keep_only(self, source: int, threads: set[str]) -> None:
        """A fresh reading of a file that has only grown no longer finds the other threads."""
        rows = self.db.execute("select id, thread from _parts where source = ?", [source])
        for part_id, thread in rows.fetchall():
            if thread not in threads:
                self.remove(part_id)

    def lose(self, source: int) -> None:
        """Keep what a deleted or rewritten file held."""
        db = self.db
        threads = db.execute("select thread from _parts where source = ?", [source]).fetchall()
        db.execute(
            "update _parts set source = null, provenance = ? where source = ?",
            [Provenance.LOST.value, source],
        )
        for (thread,) in threads:
            mark_unlinked(db, thread)
            self._drop_covered(thread)

    def rewrite(self, part_id: int, thread: Thread) -> None:
        part = pack(thread)
        self.db.execute("update _parts set facts = ? where id = ?", [part.facts, part_id])
        self.db.execute("delete from _parents where part = ?", [part_id])
        self._index(part, part_id)

    def purge(self, threads: Iterable[str]) -> None:
        """Take what has been forgotten out of these threads, which may have copied it."""
        for thread_id in sorted(threads):
            for part in stored_parts(self.db, thread_id):
                kept = self.forgotten.withhold(part.thread)
                if kept and kept != unpack(part.blob):
                    self.rewrite(part.id, kept)
                    mark_trimmed(self.db, thread_id)

    def set_aside_damage(self, thread_id: str) -> None:
        """Mark its damaged parts, and have the files that they came from read again."""
        whole = {part.id for part in stored_parts(self.db, thread_id)}
        rows = self.db.execute("select id, source from _parts where thread = ?", [thread_id])
        for part_id, source in rows.fetchall():
            if part_id not in whole:
                self.db.execute(
                    "update _parts set source = null, provenance = ? where id = ?",
                    [Provenance.DAMAGED.value, part_id],
                )
                self.db.execute(
                    "update _sources set stamp = '', cursor = null where id = ?", [source]
                )

    def drop_damage(self, thread_id: str) -> None:
        sql = "select id from _parts where thread = ? and provenance = ?"
        for (part_id,) in self.db.execute(sql, [thread_id, Provenance.DAMAGED.value]).fetchall():
            self.remove(part_id)

    def _holders(self, keys: str) -> list[str]:
        rows = self.db.execute(
            "select id from _threads where coalesce(copy_group, number) in (select"
            f" coalesce(copy_group, number) from _threads where number in ({_FIRST_HOLDERS}))",
            {"keys": keys},
        )
        return [thread for (thread,) in rows]

    def remove(self, part_id: int) -> None:
        self.db.execute(
            "insert or ignore into _unlinked select thread from _parts where id = :part"
            " union select child from _parents where part = :part",
            {"part": part_id},
        )
        self.db.execute("delete from _parents where part = ?", [part_id])
        self.db.execute("delete from _parts where id = ?", [part_id])

    def _drop_covered(self, thread_id: str) -> None:
        """A moved or compressed file, or a record merged again, leaves nothing twice."""
        parts = stored_parts(self.db, thread_id)
        for part in [part for part in parts if part.provenance == Provenance.LOST]:
            for index, live in enumerate(parts):
                if live.provenance == Provenance.LIVE and _holds(live.thread, part.thread):
                    parts[index] = live._replace(thread=combine_headers(live.thread, part.thread))
                    self.rewrite(live.id, parts[index].thread)
                    self.remove(part.id)
                    break
        merged = [part for part in parts if part.provenance >= Provenance.MERGED]
        for index, part in enumerate(merged):
            if any(_adds_nothing(part.thread, kept.thread) for kept in merged[:index]):
                self.remove(part.id)

    def _index(self, part: Part, part_id: int) -> None:
        db = self.db
        mark_unlinked(db, part.thread)
        for child, parent, clue in part.parents:
            db.execute(
                "insert or ignore into _parents values (?, ?, ?, ?)",
                [child, parent, part_id, clue],
            )
            if child != part.thread:
                mark_unlinked(db, child)
        db.execute("insert or ignore into _threads (id) values (?)", [part.thread])
        (number,) = db.execute("select number from _threads where id = ?", [part.thread]).fetchone()
        added = db.execute(
            "insert or ignore into _copy_keys select value, ? from json_each(?)",
            [number, part.copy_keys],
        ).rowcount
        offered = 0 if part.copy_keys == "[]" else part.copy_keys.count(",") + 1
        if added < offered:  # some thread holds the others already
            self._join_copies(number, part.copy_keys)

    def _join_copies(self, number: int, keys: str) -> None:
        """Put all threads that share a key, however indirectly, in one group."""
        groups = self.db.execute(
            "select distinct coalesce(copy_group, number) from _threads where number = :number"
            f" or number in ({_FIRST_HOLDERS})",
            {"number": number, "keys": keys},
        ).fetchall()
        if len(groups) > 1:
            self.db.executemany(
                "update _threads set copy_group = :joined where copy_group = :old or number = :old",
                [{"joined": min(groups)[0], "old": group} for (group,) in groups],
            )


def mark_trimmed(db: sqlite3.Connection, thread: str) -> None:
    """It has lost facts, whose text and content must not linger."""
    db.execute("insert or ignore into _trimmed values (?)", [thread])
    set_setting(db, "must_scrub", 1)


def mark_unlinked(db: sqlite3.Connection, thread: str) -> None:
    db.execute("insert or ignore into _unlinked values (?)", [thread])


def _holds(live: Thread, lost: Thread) -> bool:
    same_kind = (live.client is None) == (lost.client is None)
    return same_kind and covers(live.facts, lost.facts)


def _adds_nothing(thread: Thread, kept: Thread) -> bool:
    return combine_headers(kept, thread) == kept and (
        combine_facts(kept.facts, thread.facts) == kept.facts
    )
