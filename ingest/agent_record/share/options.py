"""The options that every command that shares a record takes."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import wraps
from typing import Any, Literal, TypeVar, get_args

import click

from agent_record.errors import UserError

Level = Literal["none", "brief", "full"]
LEVELS: tuple[Level, ...] = get_args(Level)
HOLDS: dict[Level, str] = {
    "none": "ids, times, counts, outcomes, and the names of tools, models, skills and gates",
    "brief": "projects, titles, the head of each task's prompt, targets and errors' first lines",
    "full": "whole prompts, replies, commands and errors",
}
ResultT = TypeVar("ResultT")


@dataclass(frozen=True)
class Sharing:
    """What the user chose. A task goes when it meets every kind of condition that is set."""

    sessions: tuple[str, ...] = ()  # prefixes
    projects: tuple[str, ...] = ()
    since: str | None = None  # as the record writes times; both ends are included
    until: str | None = None
    text: Level = "brief"

    @property
    def is_everything(self) -> bool:
        return not (self.sessions or self.projects or self.since or self.until)


_OPTIONS = (
    click.option(
        "--session", metavar="PREFIX", multiple=True, help="Only this session. Repeatable."
    ),
    click.option(
        "--project",
        metavar="FOLDER",
        multiple=True,
        help="Only this project, by its path or its folder's name. Repeatable.",
    ),
    click.option(
        "--since",
        metavar="WHEN",
        help="Only tasks that start on or after this date or time (ISO 8601; UTC by default).",
    ),
    click.option("--until", metavar="WHEN", help="Only tasks that start on or before it."),
    click.option(
        "--text",
        type=click.Choice(LEVELS),
        default="brief",
        show_default=True,
        help="Each level adds to the last. "
        + " ".join(f"{level}: {holds}." for level, holds in HOLDS.items()),
    ),
)


def sharing_options(command: Callable[..., ResultT]) -> Callable[..., ResultT]:
    """Give a click command the five options, as one `sharing` argument."""

    @wraps(command)
    def with_sharing(*arguments: Any, **options: Any) -> ResultT:
        sharing = Sharing(
            options.pop("session"),
            options.pop("project"),
            _moment("--since", options.pop("since"), time.min),
            _moment("--until", options.pop("until"), time.max),
            options.pop("text"),
        )
        return command(*arguments, sharing=sharing, **options)

    for option in reversed(_OPTIONS):
        option(with_sharing)
    return with_sharing


def _moment(option: str, given: str | None, time_of_day: time) -> str | None:
    if given is None:
        return None
    try:
        moment = datetime.fromisoformat(given)
        with suppress(ValueError):
            moment = datetime.combine(date.fromisoformat(given), time_of_day)
        moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        cause = f"{option} takes a date or a time, and '{given}' is neither."
        fix = "Write it as 2026-10-12 or 2026-10-12T09:30+02:00."
        raise UserError("bad_time", cause, fix) from None
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
