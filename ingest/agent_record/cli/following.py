"""Keeps a record current while it is served, and never keeps the first page waiting.

Another process does the first reading: a thread would hold the GIL against every request.
"""

import os
import pickle
import signal
import sqlite3
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from agent_record.cli.ingest_report import as_text
from agent_record.errors import UserError, as_user_error
from agent_record.setup.state import noting_ingest
from agent_record.sync.run import ingest
from agent_record.text.terminal import printable, show_error, tell

STOP_SECONDS = 3


@contextmanager
def following(db: Path, paths: Sequence[Path], meanwhile: Callable[[], object]) -> Iterator[None]:
    """Waits for the newest files, then goes on to the rest of a long history and each change."""
    stop = threading.Event()
    command = [sys.executable, "-P", "-m", __name__, *map(str, (os.getpid(), db, *paths))]
    reader = subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True)

    def keep_watching() -> None:
        try:
            while report := _next_report(reader):
                click.echo(report)
        except UserError as error:  # the watcher tries again
            show_error(error)
        from agent_record.sync.watch import watch

        watch(db, paths, stop, lambda _report: None, show_error)

    watcher = threading.Thread(target=keep_watching, daemon=True)
    try:
        meanwhile()
        if not (report := _next_report(reader)):
            fix = "Run `agent-record ingest` to see why."
            raise UserError("system_error", "The process reading transcripts died.", fix)
        click.echo(report)
        watcher.start()
        yield
    finally:
        stop.set()
        reader.terminate()
        with suppress(subprocess.TimeoutExpired):
            reader.wait(STOP_SECONDS)
        reader.kill()  # an ingest can stop anywhere
        if watcher.is_alive():
            watcher.join()


def _next_report(reader: subprocess.Popen[bytes]) -> str | None:
    """None once the reader has ended."""
    assert reader.stdout
    try:
        sent: str | UserError = pickle.load(reader.stdout)
    except EOFError:
        reader.wait()
        return None
    if isinstance(sent, UserError):
        raise sent
    return printable(sent)


def _read(server: int, db: Path, paths: Sequence[Path]) -> None:
    def end_with_server(_done: int, _total: int) -> None:
        if sys.platform != "win32" and os.getppid() != server:
            raise KeyboardInterrupt

    def send(outcome: str | UserError) -> None:
        pipe.write(pickle.dumps(outcome))

    pipe = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # for whatever a plugin's reader prints
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with noting_ingest(db):
            report = ingest(db, paths, end_with_server, tell, newest_only=True)
        send(as_text(report, db))
        if report.is_partial:
            if sys.platform != "win32":
                os.nice(5)  # pages go first
            send(as_text(ingest(db, paths, end_with_server), db))
    except (UserError, sqlite3.Error, OSError) as error:
        send(as_user_error(error))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _read(int(sys.argv[1]), Path(sys.argv[2]), [*map(Path, sys.argv[3:])])
