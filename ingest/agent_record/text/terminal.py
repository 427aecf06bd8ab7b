"""Transcript text must not drive the terminal that shows it."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import click

from agent_record.errors import UserError, as_user_error

# C0 and C1 controls but tab and newline, the marks that reorder text, and lone surrogates.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell each control character as JSON would."""
    return _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


def tell(message: str) -> None:
    click.echo(printable(message), err=True)


def show_error(error: Exception) -> None:
    shown = as_user_error(error)
    tell(f"Error [{shown.code}]: {shown.cause}\n{shown.fix}")


@contextmanager
def showing_errors() -> Iterator[None]:
    """Around a command, which then ends with a cause and a fix, and no traceback."""
    try:
        yield
    except BrokenPipeError:  # click deals with it
        raise
    except (UserError, sqlite3.Error, OSError) as error:
        show_error(error)
        raise click.exceptions.Exit(1) from None
