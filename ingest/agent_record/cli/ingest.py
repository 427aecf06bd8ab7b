import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click
from click.core import ParameterSource

from agent_record.cli.ingest_report import as_json, as_text
from agent_record.cli.options import db_option
from agent_record.errors import UserError, as_user_error
from agent_record.setup.state import noting_ingest
from agent_record.sync.discover import Unread
from agent_record.sync.report import Report
from agent_record.sync.run import Progress, ingest
from agent_record.text.terminal import printable, tell


@click.command("ingest")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False))
@db_option
@click.option("--watch", is_flag=True, help="Keep running, and read each change as it happens.")
@click.option(
    "--content/--no-content",
    default=None,
    help="Keep tools' input and output, diffs and what agents said. On at first; remembered.",
)
@click.option(
    "--format",
    "output",
    type=click.Choice(["text", "json"]),
    default="text",
    help="The report's format. Default: text.",
)
@click.option("--unattended", is_flag=True, help="As `setup` arranged: silently, and then share.")
@click.option("--detach", is_flag=True, help="The same in the background, for a hook.")
def command(
    paths: tuple[Path, ...],
    db: Path,
    watch: bool,
    content: bool | None,
    output: str,
    unattended: bool,
    detach: bool,
) -> None:
    """Read new and changed transcripts into the record. Also spelled `sync`.

    A PATH is a home, a client's folder, any folder below one, or a file. With none, every
    client's usual folder is read.
    """
    if unattended or detach:
        if paths or watch or content is not None:
            raise click.UsageError("--unattended and --detach take no other option but --db.")
        return _unattended(db, detach)
    report = ingest_and_report(db, paths, output, content)
    unread = {each.path for each in report.problems if isinstance(each, Unread)}
    if watch:
        _keep_watching(db, paths, output)
    elif paths and all(os.path.realpath(path) in unread for path in paths):
        fix = "Name a transcript or a folder of them; name none for the usual folders."
        raise UserError("unreadable_file", "No file that you named could be read.", fix)


def ingest_and_report(
    db: Path, paths: Sequence[Path] = (), output: str = "text", keep_content: bool | None = None
) -> Report:
    with noting_ingest(db), _progress_bar() as progress:
        report = ingest(db, paths, progress, tell, keep_content)
    shown = as_json(report, db) if output == "json" else as_text(report, db, _next(report, db))
    click.echo(printable(shown))
    return report


def _next(report: Report, db: Path) -> list[str]:
    if not report.latest_session:
        return []
    source = click.get_current_context().get_parameter_source("db")
    named = f" --db {shlex.quote(str(db))}" if source is ParameterSource.COMMANDLINE else ""
    session = shlex.quote(report.latest_session)
    return [f"Next: agent-record serve{named}\n  or: agent-record show {session}{named}"]


def _unattended(db: Path, detaches: bool) -> None:
    if detaches:
        from agent_record.setup.command import detach

        detach(db)
    else:
        from agent_record.setup.unattended import run

        run(db)


def _keep_watching(db: Path, paths: Sequence[Path], output: str) -> None:
    import threading
    import time

    from agent_record.sync.watch import watch

    def on_report(report: Report) -> None:
        if files := report.files_read.total():
            line = f"{time.strftime('%X')}  read {files} changed; {report.steps:,} steps in all"
            click.echo(printable(as_json(report, db)) if output == "json" else line)

    tell("Watching for changes. Ctrl-C stops.")
    try:
        watch(
            db, paths, threading.Event(), on_report, lambda error: tell(str(as_user_error(error)))
        )
    except KeyboardInterrupt:
        tell("Stopped.")


@contextmanager
def _progress_bar() -> Iterator[Progress | None]:
    """On a terminal, and only once there is more than one batch to read."""
    if not sys.stderr.isatty():
        yield None
        return
    with ExitStack() as stack:
        bars: list[Progress] = []

        def show(done: int, total: int) -> None:
            if not bars and done < total:
                bars.append(_start_bar(stack))
            for update in bars:
                update(done, total)

        yield show


def _start_bar(stack: ExitStack) -> Progress:
    from rich import console, progress

    columns = "Reading", progress.BarColumn(), progress.DownloadColumn()
    bar = progress.Progress(*columns, console=console.Console(stderr=True), transient=True)
    task = stack.enter_context(bar).add_task("")
    return lambda done, total: bar.update(task, completed=done, total=total)
