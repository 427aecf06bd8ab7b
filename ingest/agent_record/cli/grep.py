"""`agent-record grep`: search content."""

from contextlib import closing
from itertools import islice
from pathlib import Path

import click

from agent_record.api.filters import add_options
from agent_record.api.grep import Match, grep
from agent_record.api.prefixes import bindable
from agent_record.api.running import resolve_filter
from agent_record.cli.answers import Answer
from agent_record.cli.formats import FORMATS
from agent_record.cli.options import db_option, format_option, rows_option
from agent_record.errors import UserError
from agent_record.store import content_file
from agent_record.sync.upgrade import open_record
from agent_record.text.figures import counted


# Unknown options are kept as words, so that `grep --force` searches for that.
@click.command("grep", context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@add_options
@rows_option(50)
@format_option(*FORMATS)
@db_option
def command(words: tuple[str, ...], most: int, format_name: str, db: Path, **given: str) -> None:
    """Find TEXT in tools' input and output, diffs and conversation.

    TEXT is matched as it is, in any case. `agent-record show --step ID` prints a match whole.
    """
    if not (text := bindable(" ".join(words))).strip():
        raise UserError("bad_parameter", "There is nothing to search for.", "Give some text.")
    with closing(open_record(db)) as record:
        record.execute("begin")
        with closing(grep(record, text, resolve_filter(record, given))) as matches:
            rows = list(islice(filter(None, matches), most + 1))
        summary = f"{counted(min(len(rows), most), 'step')} with that text, newest first."
        if len(rows) > most:
            summary += " There are more; raise --rows for them."
        if not content_file.is_present(record):
            summary += " Content is not being kept; `agent-record ingest --content` keeps it."
    FORMATS[format_name](Answer("grep", summary, Match._fields, rows[:most], len(rows) > most))
