"""The options that every command that shares a record takes."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, Literal, NamedTuple, Self, TypeVar, get_args

import click

from agent_record.api.filters import Filter, filter_options

Level = Literal["none", "brief", "full"]
LEVELS: tuple[Level, ...] = get_args(Level)
HOLDS: dict[Level, str] = {
    "none": "ids, times, counts, outcomes, and the names of tools, models, skills and gates",
    "brief": "projects, titles, the head of each task's prompt, targets and errors' first lines",
    "full": "whole prompts, replies, commands and errors",
}
ResultT = TypeVar("ResultT")


class Sharing(NamedTuple):
    """Which tasks go, and how much of their text."""

    chosen: Filter = Filter()
    text: Level = "brief"

    def with_session(self, prefix: str) -> Self:
        sessions = (*Filter.parse({"session": prefix}).session, *self.chosen.session)
        return self._replace(chosen=replace(self.chosen, session=sessions))


def sharing_options(command: Callable[..., ResultT]) -> Callable[..., ResultT]:
    """Give a click command the filter's options and --text, as one `sharing` argument."""

    @filter_options
    @click.option(
        "--text",
        type=click.Choice(LEVELS),
        default="brief",
        show_default=True,
        help="Each level adds to the last. "
        + " ".join(f"{level}: {holds}." for level, holds in HOLDS.items()),
    )
    @wraps(command)
    def with_sharing(*arguments: Any, chosen: Filter, text: Level, **options: Any) -> ResultT:
        return command(*arguments, sharing=Sharing(chosen, text), **options)

    return with_sharing
