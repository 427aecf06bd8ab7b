"""`agent-record sql`: ask the record a question of your own."""

from contextlib import closing
from pathlib import Path

import click

from agent_record.api.prefixes import bindable
from agent_record.api.statement import run_statement
from agent_record.cli.answers import Answer
from agent_record.cli.formats import FORMATS
from agent_record.cli.options import db_option, format_option, rows_option
from agent_record.sync.upgrade import open_record
from agent_record.text.figures import counted


# Unknown options are kept as words, since a statement may begin with a -- comment.
@click.command("sql", context_settings={"ignore_unknown_options": True})
@click.argument("statement", metavar="SELECT")
@click.option(
    "--seconds",
    metavar="N",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=5,
    help="Stop after this long. Default: 5.",
)
@rows_option(200)
@format_option(*FORMATS)
@db_option
def command(statement: str, seconds: float, most: int, format_name: str, db: Path) -> None:
    """Run one statement that reads the record. It cannot write, attach or vacuum."""
    with closing(open_record(db)) as record:
        columns, rows, has_more = run_statement(record, bindable(statement), most, seconds)
    summary = f"{counted(len(rows), 'row')}."
    if has_more:
        summary += " There are more; raise --rows for them."
    FORMATS[format_name](Answer("sql", summary, columns, rows, has_more))
