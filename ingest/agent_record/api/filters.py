"""The one filter: which tasks a question, a page or an export is about.

To add a condition, give it a field and an option here, and a line in sql/parts/chosen.sql.
"""

import json
import re
from calendar import monthrange
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, time
from functools import wraps
from typing import Any, Self, TypeVar

import click

from agent_record.api.prefixes import bindable
from agent_record.errors import UserError

ResultT = TypeVar("ResultT")
# What a URL or a command line gave, by parameter.
Given = Mapping[str, str | Sequence[str] | None]

_ISO_8601 = (
    r"(?a)(\d{4})(?:-?(\d\d)(?:-?(\d\d)"
    r"(?:[Tt ](\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?(Z|[-+][\d:]+)?)?)?)?"
)


@dataclass(frozen=True)
class Filter:
    """A task must meet every field that is set, and any one of a field's values."""

    session: tuple[str, ...] = ()  # prefixes
    project: tuple[str, ...] = ()  # names: see sql/parts/projects.sql
    since: str = ""  # as the record writes times; both ends are included
    until: str = ""

    @classmethod
    def parse(cls, given: Given) -> Self:
        def values(name: str) -> tuple[str, ...]:
            value = given.get(name)
            return tuple(map(bindable, [value] if isinstance(value, str) else value or ()))

        times = {name: _time(name, text) for name in ("since", "until") for text in values(name)}
        return cls(session=values("session"), project=values("project"), **times)

    def __bool__(self) -> bool:
        return any(self.parameters().values())

    def covers(self, at: str) -> bool:
        return self.since <= at <= (self.until or at)

    def parameters(self) -> dict[str, str]:
        """For SQL, where several values are a JSON array."""
        return {
            name: json.dumps(value) if type(value) is tuple and len(value) > 1 else "".join(value)
            for name, value in asdict(self).items()
        }


def bad_parameter(name: str, text: str, wanted: str) -> UserError:
    return UserError("bad_parameter", f"'{text}' is not a value for {name}.", f"Give {wanted}.")


def _time(name: str, text: str) -> str:
    """The first moment of the year, day or minute that is named. For `until`, the last."""
    is_end = name == "until"
    try:
        if not (written := re.fullmatch(_ISO_8601, text)):
            raise ValueError(text)
        *parts, fraction, offset = written.groups("")
        known = [int(part) for part in parts if part]
        ends = (0, 12, 0, 23, 59, 59) if is_end else (0, 1, 1, 0, 0, 0)
        year, month, day, hour, minute, second = (*known, *ends[len(known) :])
        day = monthrange(year, month)[1] if is_end and len(known) < 3 else day
        micro = int(fraction[:6].ljust(6, "9" if is_end else "0"))
        zone = time.fromisoformat(f"00{offset}").tzinfo or UTC
        moment = datetime(year, month, day, hour, minute, second, micro, zone).astimezone(UTC)
    except (ValueError, OverflowError):
        wanted = "a date or time, such as 2026-10-11 or 2026-10-11T09:30+02:00"
        raise bad_parameter(name, text, wanted) from None
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


OPTIONS: dict[str, dict[str, Any]] = {
    "session": {
        "metavar": "PREFIX",
        "multiple": True,
        "help": "Only this session, with its subagents. Repeatable.",
    },
    "project": {
        "metavar": "NAME",
        "multiple": True,
        "help": "Only this project: its path, else the end of it, else text in it. Repeatable.",
    },
    "since": {"metavar": "WHEN", "help": "From this date or time (ISO 8601; UTC by default)."},
    "until": {"metavar": "WHEN", "help": "Up to the end of this date or time."},
}


def filter_options(command: Callable[..., ResultT]) -> Callable[..., ResultT]:
    """Give a click command the filter's options, as one `chosen` argument."""

    @wraps(command)
    def with_filter(*arguments: Any, **options: Any) -> ResultT:
        chosen = Filter.parse({name: options.pop(name) for name in OPTIONS})
        return command(*arguments, chosen=chosen, **options)

    return add_options(with_filter)


def add_options(command: Callable[..., ResultT]) -> Callable[..., ResultT]:
    for name, settings in reversed(OPTIONS.items()):
        click.option(f"--{name}", **settings)(command)
    return command
