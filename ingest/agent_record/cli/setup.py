import getpass
import os
import re
import socket
import sys
from contextlib import closing
from pathlib import Path

import click

from agent_record.api.projects import one_project
from agent_record.cli.ingest import ingest_and_report
from agent_record.cli.options import db_option
from agent_record.errors import UserError
from agent_record.setup import plan, unattended
from agent_record.share.options import LEVELS, Level
from agent_record.store.files import format_version
from agent_record.store.identities import identities
from agent_record.sync.upgrade import open_record
from agent_record.text.homes import Homes
from agent_record.text.terminal import printable, show_error


@click.command("setup")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.option("--no-schedule", is_flag=True, help="Leave the system's scheduler alone.")
@click.option("--remove", is_flag=True, help="Undo it all. The record stays.")
@click.option(
    "--share",
    "folder",
    metavar="FOLDER",
    type=click.Path(path_type=Path, file_okay=False),
    help="Also keep a snapshot up to date in this folder, for a team to merge.",
)
@click.option(
    "--project", "projects", metavar="NAME", multiple=True, help="A project to share. Repeatable."
)
@click.option("--text", type=click.Choice(LEVELS), help="How much text to share. Default: brief.")
@click.option("--host", metavar="LABEL", help="The snapshot's name. Default: USER-MACHINE.")
@db_option
def command(
    yes: bool,
    no_schedule: bool,
    remove: bool,
    folder: Path | None,
    projects: tuple[str, ...],
    text: Level | None,
    host: str | None,
    db: Path,
) -> None:
    """Save history from now on, with no further step.

    It gives each client that it finds a hook that ingests when a session ends, and a skill for
    consulting the record. It also schedules an hourly ingest. It shows the changes, and asks first.
    """
    if (folder and remove) or (not folder and (projects or text or host)):
        raise click.UsageError("--project, --text and --host go with --share; --remove does not.")
    if remove:
        planned = plan.removing(db, schedules=not no_schedule)
    else:
        format_version(db)  # refuses a file that is not a record
        share = _share(db, folder, projects, text, host) if folder else None
        planned = plan.installing(db, share, schedules=not no_schedule)
    for error in planned.errors:
        show_error(error)
    if planned.changes:
        lines = "".join(f"\n  {change.description}" for change in planned.changes)
        click.echo(printable(f"Setup will:{lines}"))
        if not yes:
            click.confirm("Go ahead?", abort=True)
    elif not planned.errors:
        click.echo("There is nothing to remove." if remove else "All is set up already.")
    failures = planned.carry_out()
    for failure in failures:
        show_error(failure)
    if not remove:
        if not folder:
            click.echo()
            ingest_and_report(db)
        unattended.share_if_due(db, is_forced=bool(folder))
        planned.notes.append("`agent-record doctor` checks that history is being saved.")
    if planned.notes:
        click.echo(printable("\n" + "\n".join(planned.notes)))
    if planned.errors or failures:
        sys.exit(1)


def _share(
    db: Path, folder: Path, projects: tuple[str, ...], text: Level | None, host: str | None
) -> unattended.Share:
    if not projects:
        cause = "--share needs the projects that may be shared."
        raise UserError("no_project", cause, "Name each with --project NAME.")
    label = host or f"{getpass.getuser()}-{socket.gethostname().partition('.')[0]}"
    label = re.sub(r"[^\w-]", "-", label)
    ingest_and_report(db)  # for the projects that there are
    click.echo()
    paths = _paths_of(db, projects)
    return unattended.Share(os.path.abspath(folder.expanduser()), paths, text or "brief", label)


def _paths_of(db: Path, projects: tuple[str, ...]) -> list[str]:
    """A name, or `.`, could mean another project tomorrow, or in the folder where a hook runs."""
    with closing(open_record(db)) as record:
        known = identities(record)
        hide = Homes(known.homes, known.users).hide
        return sorted({path for name in projects for path in one_project(record, name, hide)})
