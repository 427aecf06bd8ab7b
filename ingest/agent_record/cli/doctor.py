import sys
from pathlib import Path
from textwrap import indent

import click

from agent_record.cli.options import db_option
from agent_record.setup.doctor import examine
from agent_record.text.figures import counted
from agent_record.text.terminal import printable


@click.command("doctor")
@db_option
def command(db: Path) -> None:
    """Check that history is being saved. The exit status is 1 if there is a problem.

    It looks at the last ingest, the hooks, the schedule, transcripts that are near their deletion,
    and the record's two files. It changes nothing.
    """
    problems = 0
    for what, fix in examine(db):
        mark = click.style("problem", "red") if fix else click.style("ok     ", "green")
        said = indent(printable(f"{what}\nFix: {fix}" if fix else what), " " * 9)
        click.echo(f"{mark}  {said.lstrip()}")
        problems += bool(fix)
    click.echo(f"\n{counted(problems, 'problem')}." if problems else "\nHistory is being saved.")
    sys.exit(1 if problems else 0)
