"""Stores what the readers give and links it, committing as it goes."""

import os
import platform
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing

from agent_record.store.facts import Store
from agent_record.store.files import set_setting
from agent_record.store.parts import Provenance
from agent_record.sync import upkeep
from agent_record.sync.changes import Changed, Changes
from agent_record.sync.conceal import conceal_source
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
    requests = [
        _request(db, changed, host, content.spool(number))
        for number, changed in enumerate(changes.to_read)
    ]
    sizes = {request.path: request.size for request in requests}
    report.problems += changes.problems
    for source in changes.deleted:
        store.lose(source)
        db.execute("delete from _sources where id = ?", [source])
        report.files_deleted += 1

    done, total = 0, sum(sizes.values())
    began = committed = time.monotonic()
    latest: set[str] = set()
    failed: set[str] = set()
    with closing(read_all(requests)) as batches:
        for results in batches:
            content.leave_room(total - done)
            for result in results:
                _save(store, content, result)
                _count(report, result)
                done += sizes[result.path]
                if result.how == "failed":
                    failed.add(result.path)
            # A session's files are read together, so only the last one's may have more.
            threads, latest = latest | {each.thread for each in results}, {results[-1].thread}
            results.clear()
            linker.link_settled(threads, still_reading=latest)
            # Each commit writes the indexes out again, so a long ingest commits more rarely.
            if time.monotonic() > committed + max(COMMIT_SECONDS, (committed - began) / 5):
                _note_progress(db, done, total - done + changes.bytes_left)
                content.commit()
                linker.commit()
                committed = time.monotonic()
            if progress:
                progress(done, total)
    _mark_databases_read(db, changes, failed)
    _note_progress(db, done, changes.bytes_left)
    content.commit()
    linker.finish()


def _note_progress(db: sqlite3.Connection, done: int, left: int) -> None:
    """Pages show it, so that partial totals are not taken for whole ones."""
    if left:
        set_setting(db, "percent_read", 100 * done // (done + left))
    else:
        db.execute("delete from _settings where name = 'percent_read'")


def _request(db: sqlite3.Connection, changed: Changed, host: str, spool: str | None) -> ReadRequest:
    request = ReadRequest(changed.path, changed.size, changed.source, host, spool)
    sql = "select cursor, marks, has_content, awaited from _sources where id = ?"
    if changed.source and (last := db.execute(sql, [changed.source]).fetchone()):
        request.cursor, request.marks, request.has_content, request.awaited = last
    request.inside = changed.inside
    return request


def _mark_databases_read(db: sqlite3.Connection, changes: Changes, failed: set[str]) -> None:
    """Until all of its sessions are read, a database is listed again each time."""
    unread = {
        each.inside.database for each in changes.to_read if each.inside and each.path in failed
    }
    db.executemany(
        "insert into _sources (path, format, stamp, has_content) values (?1, ?2, ?3, 1)"
        " on conflict (path) do update set format = ?2, stamp = ?3",
        [
            [os.fsencode(path), *own]
            for path, own in changes.databases.items()
            if path not in unread
        ],
    )


def _save(store: Store, content: ContentWriter, result: ReadResult) -> None:
    """A source is marked as read in the transaction that holds its facts."""
    if result.how == "failed":
        return
    db, source, path = store.db, result.source, os.fsencode(result.path)
    if source is None:
        source = db.execute("insert into _sources (path, stamp) values (?, '')", [path]).lastrowid
        assert source is not None
    elif result.how == "rewritten":
        store.lose(source)
    elif result.how == "reread":
        store.keep_only(source, {part.thread for part in result.parts})
    for part in result.parts:
        if result.how == "rewritten":
            store.add(part, Provenance.LIVE, source)
        else:
            store.extend(part, source, replaces_facts=result.how == "reread")
    content.add(result.content.drain() if result.content else (), store.trimmed, source)
    db.execute(
        "update _sources set path = ?, format = ?, stamp = ?, device = ?, problem = ?, cursor = ?,"
        " marks = ?, awaited = ?, has_content = 0 where id = ?",
        [
            path, result.format, result.stamp, result.device, result.problem, result.cursor,
            result.marks, result.awaited, source,
        ],
    )  # fmt: skip
    if store.forgotten:
        conceal_source(store, source, result.thread)
        if store.forgotten.has("thread", result.thread):
            result.thread = ""


def _count(report: Report, result: ReadResult) -> None:
    if kind := result.client or result.format:  # one reader serves both pi and omp
        report.files_read[kind] += 1
        report.bytes_read += result.bytes_read
        for name, count in result.unknown_types.items():
            report.unknown_types[kind, name or "(no type)"] += count
    if result.problem:
        problem = Problem if result.format else Unread
        report.problems.append(problem(result.path, mask(result.problem)))
    report.problems += result.side_problems
