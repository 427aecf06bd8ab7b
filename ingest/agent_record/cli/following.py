"""Keeps a record current while it is served, and never keeps the first page waiting."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from agent_record.cli.ingest import ingest_and_report
from agent_record.cli.ingest_report import as_text
from agent_record.sync.run import ingest
from agent_record.text.terminal import printable, show_error

STOP_SECONDS = 3


@contextmanager
def following(db: Path, paths: Sequence[Path]) -> Iterator[None]:
    """Reads the newest files now, the rest of a long history meanwhile, and then each change."""
    stop, reader = threading.Event(), None
    if ingest_and_report(db, paths, newest_only=True).is_partial:
        # In a thread it would hold the GIL against every request.
        command = [sys.executable, "-P", "-m", __name__, *map(str, (os.getpid(), db, *paths))]
        reader = subprocess.Popen(command, start_new_session=True)

    def keep_watching() -> None:
        if reader:
            reader.wait()
        from agent_record.sync.watch import watch

        watch(db, paths, stop, lambda _report: None, show_error)

    watcher = threading.Thread(target=keep_watching, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stop.set()
        if reader:
            reader.terminate()
            watcher.join(STOP_SECONDS)
            reader.kill()  # an ingest can stop anywhere
        watcher.join()


def _read_the_rest(server: int, db: Path, paths: Sequence[Path]) -> None:
    def end_with_server(_done: int, _total: int) -> None:
        if sys.platform != "win32" and os.getppid() != server:
            raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32":
        os.nice(5)  # pages go first
    try:
        click.echo(printable(as_text(ingest(db, paths, end_with_server), db)))
    except Exception as error:  # the watcher tries again
        show_error(error)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        _read_the_rest(int(sys.argv[1]), Path(sys.argv[2]), [*map(Path, sys.argv[3:])])
