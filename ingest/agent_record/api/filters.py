"""The one filter: which tasks a question, a page or an export is about.

To add a condition, give it a field and an option here, and a place in sql/parts/chosen.sql and
unfiltered.sql.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import wraps
from typing import Any, Self, TypeVar

import click

from agent_record.api.prefixes import bindable
from agent_record.api.times import moment, zone_named

ResultT = TypeVar("ResultT")
# What a URL or a command line gave, by parameter.
Given = Mapping[str, str | Sequence[str] | None]
# Columns of `tasks` that a question can be narrowed by, though an export cannot.
COLUMNS = ("repository", "branch", "client", "host")


@dataclass(frozen=True)
class Filter:
    """A task must meet every field that is set, and any one of a field's values."""

    session: tuple[str, ...] = ()  # prefixes
    project: tuple[str, ...] = ()  # names: see sql/parts/fitting.sql
    since: str = ""  # as the record writes times; both ends are included
    until: str = ""
    tz: str = ""  # the zone of days. `since` and `until` have been read in it
    repository: tuple[str, ...] = ()  # names, as for a project
    branch: tuple[str, ...] = ()
    client: tuple[str, ...] = ()
    host: tuple[str, ...] = ()

    @classmethod
    def parse(cls, given: Given) -> Self:
        def values(name: str) -> tuple[str, ...]:
            value = given.get(name)
            return tuple(map(bindable, [value] if isinstance(value, str) else value or ()))

        fields: dict[str, Any] = {name: values(name) for name in ("session", "project", *COLUMNS)}
        tz = "".join(values("tz")[:1])
        zone = zone_named(tz)
        for name in ("since", "until"):
            for text in values(name)[:1]:
                fields[name] = moment(name, text, zone)
        return cls(**fields, tz=tz)

    def __bool__(self) -> bool:
        return self != Filter(tz=self.tz)

    def covers(self, at: str) -> bool:
        return self.since <= at <= (self.until or at)

    def parameters(self) -> dict[str, str]:
        """For SQL, where several values are a JSON array."""
        return {
            name: json.dumps(value) if type(value) is tuple and len(value) > 1 else "".join(value)
            for name, value in asdict(self).items()
        }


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
    "since": {"metavar": "WHEN", "help": "From this date or time (ISO 8601)."},
    "until": {"metavar": "WHEN", "help": "Up to the end of this date or time."},
    "tz": {
        "metavar": "ZONE",
        "help": "The zone of dates and days, as Europe/Berlin. Default: UTC.",
    },
}
QUERY_OPTIONS = OPTIONS | {
    name: {"metavar": "NAME", "multiple": True, "help": f"Only this {name}. Repeatable."}
    for name in COLUMNS
}


def filter_options(command: Callable[..., ResultT]) -> Callable[..., ResultT]:
    """Give a click command the filter's options, as one `chosen` argument."""

    @wraps(command)
    def with_filter(*arguments: Any, **options: Any) -> ResultT:
        chosen = Filter.parse({name: options.pop(name) for name in OPTIONS})
        return command(*arguments, chosen=chosen, **options)

    return add_options(with_filter, OPTIONS)


def add_options(
    command: Callable[..., ResultT], options: Mapping[str, Mapping[str, Any]] = QUERY_OPTIONS
) -> Callable[..., ResultT]:
    for name, settings in reversed(list(options.items())):
        click.option(f"--{name}", **settings)(command)
    return command
