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
from agent_record.cli.formats import FORMATS, write, write_row
from agent_record.cli.options import db_option, format_option, rows_option
from agent_record.errors import UserError
from agent_record.store import content_file
from agent_record.sync.upgrade import open_record
from agent_record.text.figures import counted

_WIDTHS = {"at": 24, "session": 18, "task": 18, "step": 16, "name": 12, "part": 8, "excerpt": 0}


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
    `--format table` prints each match as it is found.
    """
    if not (text := bindable(" ".join(words))).strip():
        raise UserError("bad_parameter", "There is nothing to search for.", "Give some text.")
    rows: list[Match] = []
    with closing(open_record(db)) as record:
        record.execute("begin")
        with closing(grep(record, text, resolve_filter(record, given))) as matches:
            for match in islice(filter(None, matches), most + 1):
                rows.append(match)
                if format_name == "table" and len(rows) <= most:
                    if len(rows) == 1:
                        write_row({name: name for name in _WIDTHS}, _WIDTHS)
                    write_row(match._asdict(), _WIDTHS)
        summary = f"{counted(min(len(rows), most), 'step')} with that text, newest first."
        if len(rows) > most:
            summary += " There are more; raise --rows for them."
        if not content_file.is_present(record):
            summary += " Content is not being kept; `agent-record ingest --content` keeps it."
    if format_name == "table":
        write(f"\n{summary}\n" if rows else f"{summary}\n")
    else:
        FORMATS[format_name](Answer("grep", summary, Match._fields, rows[:most], len(rows) > most))
