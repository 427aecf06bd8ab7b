import shlex
from pathlib import Path

import click

from agent_record.api.prefixes import bindable
from agent_record.cli.options import db_option, output_option
from agent_record.share.options import Sharing, content_option, sharing_options
from agent_record.text.figures import counted
from agent_record.text.terminal import printable


@click.command("snapshot")
@output_option("The snapshot. Its metadata file is written beside it.")
@sharing_options
@content_option
@click.option("--host", metavar="LABEL", help="What to call this machine. Default: nothing.")
@db_option
def command(output: Path, sharing: Sharing, host: str | None, db: Path) -> None:
    """Write part of the record to one file that is safe to hand over.

    A teammate can merge it, and Datasette can serve, package or publish it.
    """
    from agent_record.share.snapshot import write_snapshot

    made = write_snapshot(db, output, sharing, bindable(host) if host else None)
    file, metadata = shlex.quote(str(output)), shlex.quote(str(made.metadata))
    content = Path(f"{output}-content")
    beside = f"{content} and {made.metadata}" if content.exists() else made.metadata
    summary = (
        f"Wrote {counted(made.sessions, 'session')}, {counted(made.tasks, 'task')} and"
        f" {counted(made.steps, 'step')} to {output} ({output.stat().st_size / 1e6:,.1f} MB),"
        f" with {beside}.\n"
        f"Anyone who has {'them' if sharing.content else 'the file'} can read {sharing.holds}.\n\n"
        f"Look:  datasette serve -i {file} -m {metadata}\n"
        f"Merge: agent-record merge {file}{' --content' if sharing.content else ''}"
    )
    click.echo(printable(summary))
