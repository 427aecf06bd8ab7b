"""`agent-record serve`: ingest, keep watching, and run Datasette on loopback."""

import os
import re
import signal
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from importlib import import_module
from pathlib import Path

import click

from agent_record.cli.options import db_option
from agent_record.errors import UserError
from agent_record.text.terminal import printable

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8001
# The record changes while it is served, and its one reader would rather wait than lose a facet.
_SETTINGS = {"default_cache_ttl": 0, "sql_time_limit_ms": 10_000, "facet_time_limit_ms": 3_000}


@click.command("serve")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path))
@click.option(
    "--port",
    metavar="N",
    type=click.IntRange(0, 65535),
    help=f"Default: {USUAL_PORT}, or a free port when that is taken.",
)
@click.option("--demo", is_flag=True, help="Serve the bundled sample, and leave the record alone.")
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
@click.option(
    "--allowed-host",
    "allowed_hosts",
    metavar="NAME",
    multiple=True,
    help="Also answer to this host name, for a proxy or tunnel. May be repeated.",
)
@db_option
def command(
    paths: tuple[Path, ...],
    port: int | None,
    demo: bool,
    no_open: bool,
    allowed_hosts: tuple[str, ...],
    db: Path,
) -> None:
    """Show your sessions in a browser, and keep reading them.

    With no PATH, it reads every client's usual folder. With nothing to show, it serves a sample.
    """
    with _listen(port) as listener:
        source = _sample() if demo or _nothing_to_show(db, paths) else _watched(db, paths)
        with source as record, suppress(KeyboardInterrupt):
            # Being told to stop is Ctrl-C by another name: both unwind, and remove the sample.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            _run_datasette(record, listener, allowed_hosts, open_browser=not no_open)


def _run_datasette(
    db: Path, listener: socket.socket, allowed_hosts: Sequence[str], *, open_browser: bool
) -> None:
    import webbrowser

    import uvicorn
    from datasette.app import Datasette

    from agent_record.cli.sign_in import lasting_secret, with_sign_in

    # Datasette 1.0 moves `plugins` from the metadata to its configuration by itself.
    metadata = {"plugins": {"datasette-agent-record": {"allowed_hosts": list(allowed_hosts)}}}
    datasette = Datasette(
        [str(db)], metadata=metadata, settings=_SETTINGS, secret=lasting_secret(db)
    )
    overview = f"{datasette.urls.database(datasette.get_database().name)}/overview"
    app, sign_in = with_sign_in(datasette, overview)
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)
    host, port = listener.getsockname()
    url = f"http://{host}:{port}{sign_in}"
    click.echo(f"Open {url}\n  It signs your browser in, to show tools' output and diffs.")
    click.echo(f"Serving http://{host}:{port}{overview}\nPress Ctrl-C to stop.")
    if open_browser:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    uvicorn.Server(config).run([listener])


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return socket.create_server((LOOPBACK, 0))
        cause = f"Port {port} cannot be used: {os.strerror(error.errno or 0)}."
        raise UserError("port_unavailable", cause, "Choose another with --port.") from error


def _nothing_to_show(db: Path, paths: Sequence[Path]) -> bool:
    """A record that has outlived its transcripts is still worth showing."""
    from agent_record.sync.discover import discover
    from agent_record.sync.upgrade import open_record

    found = discover(paths, most=1)
    if found.files:
        return False
    if db.exists():
        with closing(open_record(db)) as record:
            if record.execute("select 1 from sessions").fetchone():
                return False
    places = "".join(f"\n  {place}" for place in found.places)
    click.echo(printable(f"No transcript was found in:{places}"))
    click.echo("To read another folder, run `agent-record serve PATH`.")
    return True


@contextmanager
def _sample() -> Iterator[Path]:
    from tempfile import TemporaryDirectory

    from agent_record.sample import write_sample

    click.echo("This is a sample of invented sessions. It is kept out of your record.")
    with TemporaryDirectory(prefix="agent-record-", ignore_cleanup_errors=True) as folder:
        db = Path(folder, "record.db")
        write_sample(db)
        yield db


@contextmanager
def _watched(db: Path, paths: Sequence[Path]) -> Iterator[Path]:
    from agent_record.cli.following import following

    # Datasette puts the path in a URI as it is, and would open another file.
    if mark := re.search("[?#]|%[0-9a-fA-F]{2}", str(db)):
        cause = f"Datasette cannot open {db}, because the path holds '{mark[0]}'."
        raise UserError(
            "unservable_path", cause, "Keep the record elsewhere, and name it with --db."
        )
    with following(db, paths, meanwhile=lambda: import_module("datasette.app")):
        yield db
