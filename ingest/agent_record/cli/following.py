"""Keeps a record current while it is served, and never keeps the first page waiting."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from agent_record.cli.ingest import ingest_and_report
from agent_record.cli.ingest_report import as_text
from agent_record.sync.run import ingest
from agent_record.text.terminal import printable, show_error


@contextmanager
def following(db: Path, paths: Sequence[Path]) -> Iterator[None]:
    """Reads the newest files now, the rest of a long history meanwhile, and then each change."""
    stop, reader = threading.Event(), None
    if ingest_and_report(db, paths, newest_only=True).is_partial:
        from multiprocessing import get_context

        # In a thread it would hold the GIL against every request.
        reader = get_context("spawn").Process(target=_read_the_rest, args=(db, paths))
        reader.start()

    def keep_watching() -> None:
        if reader:
            reader.join()
        from agent_record.sync.watch import watch

        watch(db, paths, stop, lambda _report: None, show_error)

    watcher = threading.Thread(target=keep_watching, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stop.set()
        if reader:
            reader.terminate()  # an ingest can stop anywhere
        watcher.join()


def _read_the_rest(db: Path, paths: Sequence[Path]) -> None:
    from agent_record.sync.workers import become_worker

    become_worker()
    try:
        click.echo(printable(as_text(ingest(db, paths), db)))
    except Exception as error:  # the watcher tries again
        show_error(error)
