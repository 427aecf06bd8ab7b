"""The options that every command that shares a record takes."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, Literal, NamedTuple, Self, TypeVar, get_args

import click
from click.core import ParameterSource

from agent_record.api.filters import Filter, filter_options
from agent_record.errors import UserError

Level = Literal["none", "brief", "full"]
LEVELS: tuple[Level, ...] = get_args(Level)
HOLDS: dict[Level, str] = {
    "none": "ids, times, counts, outcomes, and the names of tools, models, skills and gates",
    "brief": "projects, remotes, titles, the head of each task's prompt, targets, changed files,"
    " commits' hashes, pull requests' URLs and errors' first lines",
    "full": "whole prompts, replies, commands and errors",
}
ResultT = TypeVar("ResultT")


class Sharing(NamedTuple):
    """Which tasks go, and how much of their text."""

    chosen: Filter = Filter()
    text: Level = "brief"
    content: bool = False
    task: str | None = None  # the id of the only one, in the chosen session

    @property
    def holds(self) -> str:
        content = ", and every call's input, output and diff, with all that the agents said"
        return HOLDS[self.text] + (content if self.content else "")

    @property
    def note(self) -> str:
        return f"Published text ({self.text}): {self.holds}."

    def with_session(self, prefix: str) -> Self:
        sessions = (*Filter.parse({"session": prefix}).session, *self.chosen.session)
        return self._replace(chosen=replace(self.chosen, session=sessions))


def text_option(command: Callable[..., ResultT]) -> Callable[..., ResultT]:
    """Give a click command --text, as a `sharing` argument."""

    @click.option(
        "--text",
        type=click.Choice(LEVELS),
        default="brief",
        show_default=True,
        help="Each level adds to the last. "
        + " ".join(f"{level}: {holds}." for level, holds in HOLDS.items()),
    )
    @wraps(command)
    def with_text(*arguments: Any, text: Level, **options: Any) -> ResultT:
        return command(*arguments, sharing=Sharing(text=text), **options)

    return with_text


def sharing_options(command: Callable[..., ResultT]) -> Callable[..., ResultT]:
    """The same, with the filter's options."""

    @filter_options
    @text_option
    @wraps(command)
    def with_filter(*arguments: Any, chosen: Filter, sharing: Sharing, **options: Any) -> ResultT:
        return command(*arguments, sharing=sharing._replace(chosen=chosen), **options)

    return with_filter


def content_option(command: Callable[..., ResultT]) -> Callable[..., ResultT]:
    """Add --content to a command that has a `sharing` argument."""

    @click.option(
        "--content",
        is_flag=True,
        help="Also each call's input, output and diff, and all that agents said. Sets --text full.",
    )
    @wraps(command)
    def with_content(*arguments: Any, sharing: Sharing, content: bool, **options: Any) -> ResultT:
        given = click.get_current_context().get_parameter_source("text") != ParameterSource.DEFAULT
        if content and given and sharing.text != "full":
            cause = f"Content holds commands and replies, which --text {sharing.text} withholds."
            raise UserError("content_needs_full_text", cause, "Leave out --text, or --content.")
        if content:
            sharing = sharing._replace(text="full", content=True)
        return command(*arguments, sharing=sharing, **options)

    return with_content
