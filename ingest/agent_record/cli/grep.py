"""`agent-record grep`: search content."""

from collections.abc import Iterable, Iterator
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
    is_table = format_name == "table"
    with closing(open_record(db)) as record:
        record.execute("begin")
        with closing(grep(record, text, resolve_filter(record, given))) as matches:
            found = filter(None, matches)
            first = islice(found, most)
            rows = list(_printed(first) if is_table else first)
            has_more = next(found, None) is not None
        summary = f"{counted(len(rows), 'step')} with that text, newest first."
        if has_more:
            summary += " There are more; raise --rows for them."
        if not content_file.is_present(record):
            summary += " Content is not being kept; `agent-record ingest --content` keeps it."
    if is_table:
        write(f"\n{summary}\n" if rows else f"{summary}\n")
    else:
        FORMATS[format_name](Answer("grep", summary, Match._fields, rows, has_more))


def _printed(matches: Iterable[Match]) -> Iterator[Match]:
    for number, match in enumerate(matches):
        if number == 0:
            write_row({name: name for name in _WIDTHS}, _WIDTHS)
        write_row(match._asdict(), _WIDTHS)
        yield match
