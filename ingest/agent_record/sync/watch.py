"""Ingests whenever a transcript changes."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from heapq import nlargest
from pathlib import Path

import watchfiles

from agent_record.errors import UserError
from agent_record.readers.plugins import formats
from agent_record.readers.sources import LINE_SUFFIXES, file_stamp, is_database
from agent_record.sync.changes import stamp
from agent_record.sync.discover import Problem, discover
from agent_record.sync.report import Report
from agent_record.sync.run import ingest

SETTLE_MS = 100
LONGEST_DELAY_MS = 500
IDLE_CHECK_MS = 1000
RETRY_SECONDS = 2
BUSY_FILES = 50  # the latest to change, which are looked at on every idle tick
REST_PER_LOOK = 200  # each kind of look takes at most one part in this many of the idle time


def watch(
    db: Path,
    paths: Sequence[Path],
    stop: threading.Event,
    on_report: Callable[[Report], None],
    on_error: Callable[[Exception], None],
) -> None:
    """Blocks until `stop` is set. A fault is reported once, and tried again until it clears."""
    last_fault: str | None = None
    known: list[Problem] | None = None  # the caller has reported those that were there at first

    def ingest_and_tell() -> None:
        nonlocal known
        report = ingest(db, paths)
        on_report(report)
        for path, cause in sorted(set(report.problems) - set(known)) if known is not None else ():
            fix = "The other files are still watched."
            on_error(UserError("unreadable_file", f"{path}: {cause}.", fix))
        known = report.problems

    while not stop.is_set():
        try:
            for _ in _changes(db, _Poll(paths), stop):
                ingest_and_tell()
                last_fault = None
        except Exception as error:
            if repr(error) != last_fault:
                on_error(error)
            last_fault = repr(error)
            if not stop.wait(RETRY_SECONDS) and isinstance(error, OSError):
                # Changes cannot be watched here, as when the system is out of watches.
                with suppress(Exception):
                    ingest_and_tell()


class _Poll:
    """Finds the changes that give no event: macOS gives none while the writer holds a file open."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._stamps: dict[str, str] = {}
        self._next_glance = 0.0
        self._look_at_all()

    def has_changed(self) -> bool:
        if time.monotonic() > self._next_look:
            return self._look_at_all()
        if time.monotonic() < self._next_glance:
            return False
        began = time.thread_time()
        busy = {path: _stamp(path) for path in self._busy}
        self._next_glance = _after_rest(began)
        is_same = busy.items() <= self._stamps.items()
        self._stamps.update(busy)
        return not is_same

    def _look_at_all(self) -> bool:
        began, before = time.thread_time(), self._stamps
        files, self.places, _ = discover(self._paths)
        self._stamps = {path: _stamp(path, status) for path, status in files.items()}
        self._busy = nlargest(BUSY_FILES, files, key=lambda path: files[path].st_mtime)
        self._busy += filter(is_database, files)  # whose own time stands still while its WAL grows
        self._next_look = _after_rest(began)
        return self._stamps != before


def _after_rest(began: float) -> float:
    return time.monotonic() + (time.thread_time() - began) * REST_PER_LOOK


def _stamp(path: str, status: os.stat_result | None = None) -> str:
    """The side files of a JSON file may hold its whole session, and lie outside the places."""
    if path.endswith(LINE_SUFFIXES):
        return file_stamp(path, status)
    known = (name for name, each in formats().items() if each.finds and each.finds(path))
    return stamp(path, status, next(known, None))


def _changes(db: Path, poll: _Poll, stop: threading.Event) -> Iterator[None]:
    """Ends when a place appears, goes or is replaced, so that the watch is set up anew."""
    watched = _identities(poll.places)
    if not watched:
        stop.wait(IDLE_CHECK_MS / 1000)
        return
    own_files = str(db.resolve())
    batches = watchfiles.watch(
        *watched,
        watch_filter=lambda _, path: not path.startswith(own_files),
        step=SETTLE_MS,
        debounce=LONGEST_DELAY_MS,
        rust_timeout=IDLE_CHECK_MS,
        yield_on_timeout=True,
        stop_event=stop,
        ignore_permission_denied=True,
    )
    for number, batch in enumerate(batches):
        # The first catches up on what happened before the watch began.
        if poll.has_changed() or batch or number == 0:
            yield
        if _identities(poll.places) != watched:
            return


def _identities(places: list[str]) -> dict[str, int]:
    return {place: os.stat(place).st_ino for place in places if os.path.exists(place)}
