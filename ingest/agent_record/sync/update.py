"""Stores what the readers give and links it, committing as it goes."""

import os
import platform
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

from agent_record.store.facts import Store
from agent_record.store.parts import Provenance
from agent_record.sync import upkeep
from agent_record.sync.changes import Changes, hidden_path
from agent_record.sync.content import ContentWriter
from agent_record.sync.discover import Problem, Unread
from agent_record.sync.reading import ReadRequest, ReadResult
from agent_record.sync.relink import Linker
from agent_record.sync.report import Report
from agent_record.sync.workers import read_all
from agent_record.text.masking import mask

COMMIT_SECONDS = 0.4


def update(
    db: sqlite3.Connection,
    changes: Changes,
    content: ContentWriter,
    report: Report,
    progress: Callable[[int, int], None] | None,
) -> None:
    upkeep.begin_upkeep(db)
    store, linker = Store(db), Linker(db)
    host = os.environ.get("AGENT_RECORD_HOST") or platform.node()
    jobs = [
        ReadRequest(*changed, host, content.spool(number), *_last_reading(db, changed.source))
        for number, changed in enumerate(changes.to_read)
    ]
    sizes = {job.path: job.size for job in jobs}
    report.problems += changes.problems
    for source in changes.deleted:
        store.lose(source)
        db.execute("delete from _sources where id = ?", [source])
        report.files_deleted += 1

    done, total = 0, sum(sizes.values())
    began = committed = time.monotonic()
    latest: set[str] = set()
    with closing(read_all(jobs)) as batches:
        for outcomes in batches:
            content.leave_room(total - done)
            for outcome in outcomes:
                _save(store, content, outcome)
                _count(report, outcome)
                done += sizes[outcome.path]
            # Files are read in order of path, so only the last one's session may have more.
            threads, latest = latest | {each.thread for each in outcomes}, {outcomes[-1].thread}
            outcomes.clear()
            linker.link_settled(threads, still_reading=latest)
            # Each commit writes the indexes out again, so a long ingest commits more rarely.
            if time.monotonic() > committed + max(COMMIT_SECONDS, (committed - began) / 5):
                content.commit()
                linker.commit()
                committed = time.monotonic()
            if progress:
                progress(done, total)
    content.commit()
    linker.finish()


def _last_reading(db: sqlite3.Connection, source: int | None) -> tuple[Any, ...]:
    sql = "select cursor, marks, has_content from _sources where id = ?"
    return (source and db.execute(sql, [source]).fetchone()) or ()


def _save(store: Store, content: ContentWriter, outcome: ReadResult) -> None:
    """A source is marked as read in the transaction that holds its facts."""
    if outcome.how == "failed":
        return
    db, source, path = store.db, outcome.source, os.fsencode(outcome.path)
    if source is None:
        source = db.execute("insert into _sources (path, stamp) values (?, '')", [path]).lastrowid
        assert source is not None
    elif outcome.how == "rewritten":
        store.lose(source)
    elif outcome.how == "reread":
        store.keep_only(source, {part.thread for part in outcome.parts})
    for part in outcome.parts:
        if outcome.how == "rewritten":
            store.add(part, Provenance.LIVE, source)
        else:
            store.extend(part, source, replaces_facts=outcome.how == "reread")
    content.add(outcome.content.drain() if outcome.content else (), store.trimmed, source)
    cursor, marks = outcome.cursor, outcome.marks
    if store.forgotten.has("thread", outcome.thread):
        path, cursor, marks = hidden_path(path), None, None
    db.execute(
        "update _sources set path = ?, format = ?, stamp = ?, device = ?, problem = ?, cursor = ?,"
        " marks = ?, has_content = 0 where id = ?",
        [
            path,
            outcome.format,
            outcome.stamp,
            outcome.device,
            outcome.problem,
            cursor,
            marks,
            source,
        ],
    )


def _count(report: Report, outcome: ReadResult) -> None:
    if kind := outcome.client or outcome.format:  # one reader serves both pi and omp
        report.files_read[kind] += 1
        report.bytes_read += outcome.bytes_read
        for name, count in outcome.unknown_types.items():
            report.unknown_types[kind, name] += count
    if outcome.problem:
        problem = Problem if outcome.format else Unread
        report.problems.append(problem(outcome.path, mask(outcome.problem)))
    report.problems += outcome.side_problems
