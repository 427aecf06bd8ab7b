"""`agent-record why`: from code to the tasks behind it."""

from contextlib import closing
from pathlib import Path
from urllib.parse import quote_plus, urlencode

import click

from agent_record.api.why import Reason, why
from agent_record.cli.answers import Answer
from agent_record.cli.formats import FORMATS
from agent_record.cli.options import db_option, format_option, rows_option
from agent_record.cli.serve import LOOPBACK, USUAL_PORT
from agent_record.store import content_file
from agent_record.sync.upgrade import open_record
from agent_record.text.figures import counted


@click.command("why")
@click.argument("asked", metavar="COMMIT|PATH[:LINE]|URL")
@click.option(
    "--repo",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    help="The git checkout. Default: the one that this folder is in.",
)
@click.option("--server", metavar="URL", help="The record's address, for links. Default: serve's.")
@rows_option(20)
@format_option(*FORMATS)
@db_option
def command(
    asked: str, repo: Path, server: str | None, most: int, format_name: str, db: Path
) -> None:
    """Find the tasks behind a commit, file, line or pull request.

    The best comes first. The sessions may have run in another checkout. Git is only read.
    """
    with closing(open_record(db)) as record:
        record.execute("begin")
        meant, reasons = why(record, asked, repo.resolve())
        has_content = content_file.is_present(record)
    summary = (
        f"{counted(len(reasons), 'task')} behind {meant}{', best first' * (len(reasons) > 1)}."
    )
    if len(reasons) > most:
        summary += f" Cut to {most}; raise --rows for more."
    if not has_content:
        summary += (
            " No content is kept, so lines were not compared: only the other evidence was used."
        )
    base = (server or f"http://{LOOPBACK}:{USUAL_PORT}/{_route(db)}").rstrip("/")
    rows = [(*reason, f"{base}/trace?{_address(reason)}") for reason in reasons[:most]]
    FORMATS[format_name](
        Answer("why", summary, (*Reason._fields, "link"), rows, len(reasons) > most)
    )


def _route(db: Path) -> str:
    """Datasette's spelling of a file's name. Importing its own function takes longer than `why`."""
    quoted = quote_plus(db.stem, errors="replace").replace("~", "%7E").replace(".", "%2E")
    return quoted.replace("%", "~")


def _address(reason: Reason) -> str:
    view = "changes" if reason.files_changed else None
    parts = {"session": reason.session, "task": reason.task, "view": view, "select": reason.step}
    return urlencode({name: value for name, value in parts.items() if value})
