from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from agent_record.cli.options import db_option, output_option
from agent_record.errors import UserError
from agent_record.share.options import Sharing, content_option, sharing_options, text_option
from agent_record.text.figures import counted
from agent_record.text.terminal import printable

if TYPE_CHECKING:
    from agent_record.share.otlp.spans import Span


@click.group("export")
def command() -> None:
    """Write part of the record as a page, or as OpenTelemetry."""


@command.command("html")
@click.argument("prefix")
@click.option("--task", metavar="PREFIX", help="Only this task. Default: the whole session.")
@output_option("The page. Only an earlier export is replaced.")
@text_option
@content_option
@db_option
def html(prefix: str, task: str | None, output: Path, sharing: Sharing, db: Path) -> None:
    """Write a session or a task as one page that opens from disk.

    PREFIX is the start of a session's id. A subagent's stands for the task that started it.
    """
    from contextlib import closing
    from urllib.parse import urlencode

    from agent_record.api.prefixes import resolve_session, resolve_trace
    from agent_record.share.html import START, one_file
    from agent_record.share.output import replacing, starts_with
    from agent_record.share.snapshot import take_snapshot
    from agent_record.sync.upgrade import open_record

    with closing(open_record(db)) as record:
        named = resolve_session(record, prefix)
        session, found, subagent = resolve_trace(record, named, task or "")
    only = found if subagent or task is not None else None
    with (
        replacing(output, "an exported page", starts_with(START)) as draft,
        take_snapshot(db, sharing._replace(task=only).with_session(session)) as snapshot,
    ):
        (tasks,) = snapshot.execute("select count(*) from tasks").fetchone()
        opening = urlencode({"page": "trace" if tasks == 1 else "session_tasks", "session": named})
        draft.write_bytes(one_file(snapshot, sharing, opening).encode())
    summary = (
        f"Wrote {counted(tasks, 'task')} to {output} ({output.stat().st_size / 1e6:,.1f} MB).\n"
        f"Anyone who has the file can read {sharing.holds}."
    )
    click.echo(printable(summary))


@command.command("otlp")
@click.argument("prefix", required=False)
@click.option("--endpoint", metavar="URL", help="An OTLP/HTTP receiver, as http://localhost:4318.")
@click.option("--traces-endpoint", metavar="URL", help="The same, with its whole path given.")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(path_type=Path, readable=False, allow_dash=True),
    help="Write OTLP JSON lines to this file, or with - to standard output.",
)
@sharing_options
@db_option
def otlp(
    prefix: str | None,
    endpoint: str | None,
    traces_endpoint: str | None,
    output: Path | None,
    sharing: Sharing,
    db: Path,
) -> None:
    """Export tasks as OpenTelemetry traces, and steps as spans.

    PREFIX is short for --session PREFIX. Headers, such as credentials, come from
    $OTEL_EXPORTER_OTLP_HEADERS.
    """
    if prefix is not None:
        sharing = sharing.with_session(prefix)
    if [endpoint, traces_endpoint, output].count(None) != 2:
        cause = "The export needs exactly one destination."
        raise UserError("no_destination", cause, "Give either --endpoint URL or -o FILE.")
    if output is None:
        summary = _send(db, sharing, endpoint or traces_endpoint or "", is_base=bool(endpoint))
    else:
        summary = _write(db, sharing, output)
    summary += f"\nThey hold {sharing.holds}."
    click.echo(printable(summary), err=output == Path("-"))


def _export(db: Path, sharing: Sharing, take: "Callable[[list[Span]], object]") -> str:
    from agent_record.share.otlp.batches import batches
    from agent_record.share.otlp.spans import spans
    from agent_record.share.snapshot import take_snapshot

    traces = total = 0
    with take_snapshot(db, sharing) as snapshot:
        for batch in batches(spans(snapshot)):
            take(batch)
            traces += sum(span.parent is None for span in batch)
            total += len(batch)
    return f"{counted(total, 'span')} in {counted(traces, 'trace')}"


def _write(db: Path, sharing: Sharing, output: Path) -> str:
    from agent_record.share.otlp.file import START, json_line
    from agent_record.share.output import replacing, starts_with

    if output == Path("-"):
        written = _export(db, sharing, lambda batch: click.echo(json_line(batch), nl=False))
        return f"Wrote {written}."
    with replacing(output, "an OTLP file", starts_with(START)) as draft, draft.open("wb") as file:
        written = _export(db, sharing, lambda batch: file.write(json_line(batch)))
    return f"Wrote {written} to {output}."


def _send(db: Path, sharing: Sharing, endpoint: str, *, is_base: bool) -> str:
    try:
        from agent_record.share.otlp.receiver import Receiver
    except ModuleNotFoundError:
        cause = "Sending to an endpoint needs opentelemetry-proto, which is not installed."
        fix = "Run `pip install 'datasette-agent-record[otlp]'`, or write a file with -o."
        raise UserError("missing_extra", cause, fix) from None

    receiver = Receiver(endpoint, is_base=is_base)
    sent = _export(db, sharing, receiver.send)
    said = "".join(f"\nIt said: {message}" for message in list(receiver.messages)[:5])
    if receiver.rejected:
        cause = f"{receiver.name} rejected {receiver.rejected:,} of {sent}.{said}"
        fix = "Change its limits or narrow the choice, then export again: spans keep their ids."
        raise UserError("spans_rejected", cause, fix)
    return f"Sent {sent} to {receiver.name}.{said}"
