"""Options that several commands share."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from agent_record.store.files import RECORD_VARIABLE, default_record

CommandT = TypeVar("CommandT", bound=Callable[..., None])


def _expand_home(_context: click.Context, _option: click.Parameter, path: Path) -> Path:
    return Path(os.path.expanduser(path))


db_option = click.option(
    "--db",
    metavar="FILE",
    type=click.Path(path_type=Path, readable=False),
    envvar=RECORD_VARIABLE,
    default=default_record,
    callback=_expand_home,
    help="The record. Default: $AGENT_RECORD_DB, else record.db in your data folder.",
)


def output_option(help_text: str) -> Callable[[CommandT], CommandT]:
    path = click.Path(path_type=Path, readable=False)
    return click.option("-o", "--output", metavar="FILE", required=True, type=path, help=help_text)


def format_option(default: str, *others: str) -> Callable[[CommandT], CommandT]:
    choices = click.Choice([default, *others])
    return click.option(
        "--format", "format_name", type=choices, default=default, help=f"Default: {default}."
    )


def rows_option(default: int) -> Callable[[CommandT], CommandT]:
    help_text = f"Print at most N rows. Default: {default}."
    return click.option(
        "--rows", "most", metavar="N", type=click.IntRange(min=0), default=default, help=help_text
    )
