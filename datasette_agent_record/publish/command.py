"""The `datasette publish static` command."""

import shlex
from pathlib import Path

import click
from datasette.utils import tilde_encode

from agent_record.errors import UserError
from agent_record.share.options import Sharing, content_option, sharing_options
from agent_record.store.files import RECORD_VARIABLE, default_record
from agent_record.text.terminal import printable, showing_errors


@click.command("static")
@click.argument(
    "record",
    type=click.Path(path_type=Path, readable=False),
    envvar=RECORD_VARIABLE,
    default=default_record,
)
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    required=True,
    type=click.Path(path_type=Path, file_okay=False),
    help="The site's folder. An earlier site in it is replaced, and other files are left alone.",
)
@showing_errors()
@sharing_options
@content_option
def command(record: Path, output: Path, sharing: Sharing) -> None:
    """Write an agent record as a site that any file host can serve.

    RECORD defaults to your own. Anyone with the site's URL can read it, so choose what goes
    with the options below.
    """
    click.echo(printable("\n".join(_publish(record.expanduser(), output, sharing))))


def _publish(record: Path, output: Path, sharing: Sharing) -> list[str]:
    # Datasette loads this module for every command, so the work is imported only when asked for.
    from agent_record.share.snapshot import take_snapshot
    from agent_record.text.figures import counted
    from datasette_agent_record.publish.folder import put_site
    from datasette_agent_record.publish.site import (
        OPTIONAL,
        build_site,
        exceeded_limits,
        published_sessions,
    )

    earlier = published_sessions(output)
    with take_snapshot(record, sharing, earlier=earlier) as db:
        counts = "select count(*), count(distinct session), min(at), max(at) from tasks"
        tasks, sessions, first, last = db.execute(counts).fetchone()
        if not tasks and earlier is None:
            fix = "Run `agent-record ingest` first, or choose more."
            raise UserError("nothing_to_publish", f"{record} has no task to publish.", fix)
        site = build_site(db, tilde_encode(record.stem), sharing)
    outcome = put_site(output, site, OPTIONAL)

    sizes = [len(content) for content in site.values()]
    dates = f", from {first[:10]} to {last[:10]}," if tasks else ""
    lines = [
        f"Published {counted(tasks, 'task')} of {counted(sessions, 'session')}{dates} in {output} "
        f"({counted(len(sizes), 'file')}, {sum(sizes) / 1e6:,.1f} MB).",
        sharing.note,
    ]
    if outcome.removed:
        lines.append(f"Removed {counted(outcome.removed, 'file')} of the earlier site.")
    if outcome.left_alone:
        lines.append(f"Kept the folder's own {' and '.join(outcome.left_alone)}.")
    lines += [f"The site exceeds {limit}. Publish less." for limit in exceeded_limits(sizes)]
    return [
        *lines,
        "Anyone with the URL can read all of it once it is hosted. Look through it first:",
        f"  python -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(output))}",
    ]
