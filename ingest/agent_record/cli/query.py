"""`agent-record query`: ask the record one of the canned questions."""

from contextlib import closing
from pathlib import Path
from typing import Any

import click

from agent_record.api import QUERIES, Given
from agent_record.api.catalogue import GROUPINGS
from agent_record.api.filters import add_options
from agent_record.cli.answers import CLI_NAMES, answer, listing
from agent_record.cli.formats import FORMATS
from agent_record.cli.options import db_option, format_option, rows_option
from agent_record.errors import UserError
from agent_record.sync.upgrade import open_record

# Unknown options are kept as words, so that `search --force` searches for that.
_SETTINGS = {"ignore_unknown_options": True}
_LIST = "Run `agent-record query list` to see each query and what it takes."


@click.command(
    "query", context_settings=_SETTINGS, epilog=f"Queries: {', '.join(CLI_NAMES.values())}."
)
@click.argument("name", default="list")
@click.argument("words", nargs=-1, metavar="[PREFIX | TEXT]")
@click.option("--task", metavar="PREFIX", help="The task to trace. Default: the latest.")
@add_options
@click.option("--subcommand", metavar="NAME", help="Only this git subcommand.")
@click.option("--path", metavar="PATH", help="Only this file, from the top of its repository.")
@click.option("--kind", metavar="NAME", help="Only findings of this kind.")
@click.option("--subject", metavar="TEXT", help="Only findings about this file, command or rule.")
@click.option("--by", metavar="WHAT", help=f"Compare by {', '.join(GROUPINGS)}. Default: week.")
@click.option("--date", metavar="WHEN", help="Compare the tasks before and after this.")
@click.option("--skill", metavar="NAME", help="Compare the versions of this skill.")
@click.option("--offset", metavar="N", help="Skip the first N rows of a trace or of its tasks.")
@rows_option(200)
@format_option(*FORMATS)
@db_option
def command(
    name: str, words: tuple[str, ...], most: int, format_name: str, db: Path, **options: Any
) -> None:
    """List tasks, trace one, or ask another canned question.

    \b
      agent-record query sessions
      agent-record query tasks PREFIX
      agent-record query trace PREFIX [--task PREFIX]
      agent-record query search TEXT
      agent-record query list

    PREFIX is the start of a session's or a subagent's id.
    """
    if name == "list":
        FORMATS[format_name](listing())
        return
    query = _find(name)
    parameters = _parameters(query, words, options)
    with closing(open_record(db)) as record:
        # One snapshot, so that the rows and their gaps agree while an ingest runs.
        record.execute("begin")
        result = answer(record, query, parameters, most)
    FORMATS[format_name](result)


def _find(name: str) -> str:
    for query, cli_name in CLI_NAMES.items():
        if name.replace("_", "-") in (cli_name, query.replace("_", "-")):
            return query
    raise UserError("unknown_query", f"There is no query named '{name}'.", _LIST)


def _parameters(query: str, words: tuple[str, ...], options: Given) -> Given:
    taken = QUERIES[query].takes
    given = {key: value for key, value in options.items() if value not in (None, ())}
    unwanted = [f"--{key}" for key in given if key not in taken]
    if "q" in taken:
        given["q"] = " ".join(words)
    elif "session" in taken and "session" not in given and len(words) == 1:
        given["session"] = words[0]
    else:
        unwanted += [word for word in words if word.startswith("-")] or words[-1:]
    if unwanted:
        cause = f"The {CLI_NAMES[query]} query does not take '{unwanted[0]}'."
        raise UserError("bad_parameter", cause, _LIST)
    return given
