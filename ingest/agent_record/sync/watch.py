"""Ingests whenever a transcript changes."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import watchfiles

from agent_record.errors import UserError
from agent_record.sync.discover import Problem, discover
from agent_record.sync.report import Report
from agent_record.sync.run import ingest

SETTLE_MS = 100
LONGEST_DELAY_MS = 500
IDLE_CHECK_MS = 1000
RETRY_SECONDS = 2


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
            for _ in _changes(db, discover(paths).places, stop):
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


def _changes(db: Path, places: list[str], stop: threading.Event) -> Iterator[None]:
    """Ends when a place appears, goes or is replaced, so that the watch is set up anew."""
    watched = _identities(places)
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
        if batch or number == 0:  # the first catches up on what happened before the watch began
            yield
        if _identities(places) != watched:
            return


def _identities(places: list[str]) -> dict[str, int]:
    return {place: os.stat(place).st_ino for place in places if os.path.exists(place)}
