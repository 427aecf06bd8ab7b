"""`agent-record show`: a task, or one step whole."""

import sqlite3
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

import click

from agent_record.api.prefixes import resolve_session, resolve_trace
from agent_record.api.projects import latest_session_in
from agent_record.api.story import Event, step_named, story_of
from agent_record.cli.answers import Answer
from agent_record.cli.formats import FORMATS, write
from agent_record.cli.options import db_option, format_option
from agent_record.cli.show_markdown import step_markdown, task_markdown, totals
from agent_record.share.options import LEVELS, Level, Sharing
from agent_record.sync.upgrade import open_record
from agent_record.text.terminal import printable

MOST_BYTES = 12_000


@click.command("show")
@click.argument("prefix", required=False)
@click.option("--task", metavar="PREFIX", default="", help="Default: the session's latest.")
@click.option("--step", metavar="ID", help="One step, with its whole input, output and diff.")
@click.option("--full", is_flag=True, help="Cut nothing. Default: fit a task in 12 KB.")
@click.option(
    "--text",
    type=click.Choice(LEVELS),
    help="For others to read: only what a snapshot with this --text holds, scrubbed. No content.",
)
@format_option("markdown", *FORMATS)
@db_option
def command(
    prefix: str | None,
    task: str,
    step: str | None,
    full: bool,
    text: Level | None,
    format_name: str,
    db: Path,
) -> None:
    """Print a task as Markdown: its prompts, steps and totals.

    PREFIX is the start of a session's or a subagent's id. With none, it is the latest session
    that ran in this folder.
    """
    with ExitStack() as stack:
        record = stack.enter_context(closing(open_record(db)))
        record.execute("begin")

        def source(session: str, task: str) -> sqlite3.Connection:
            if text is None:
                return record
            from agent_record.share.snapshot import take_snapshot

            sharing = Sharing(text=text, task=task).with_session(session)
            return stack.enter_context(take_snapshot(db, sharing))

        if step is not None:
            found = step_named(record, step)[0]
            shown = source(str(found["session"]), str(found["task"]))
            answer, markdown = _step(shown, str(found["id"]))
        else:
            answer, markdown = _task(record, source, prefix, task, None if full else MOST_BYTES)
    if format_name == "markdown":
        write(printable(markdown.replace("\r\n", "\n")))
    else:
        FORMATS[format_name](answer)


def _task(
    db: sqlite3.Connection,
    source: Callable[[str, str], sqlite3.Connection],
    prefix: str | None,
    task: str,
    most_bytes: int | None,
) -> tuple[Answer, str]:
    named = latest_session_in(db, Path.cwd()) if prefix is None else resolve_session(db, prefix)
    if named is None:
        summary = (
            "No session in the record ran in this folder. `agent-record query sessions` lists all."
        )
        return Answer("show", summary, Event._fields, []), f"{summary}\n"
    session, task, subagent = resolve_trace(db, named, task)
    story = story_of(source(session, task), session, task, subagent)
    markdown = task_markdown(story, most_bytes)
    summary = " ".join(
        filter(None, [f"Task {task} of {named}: {totals(story.task)}", story.absent])
    )
    rows = [event for _, event in story.events]
    answer = Answer("show", summary, Event._fields, rows, session=named, task=task)
    return answer._replace(more={"findings": story.findings, "markdown": markdown}), markdown


def _step(db: sqlite3.Connection, prefix: str) -> tuple[Answer, str]:
    step, content = step_named(db, prefix)
    texts = {"input": content.input, "output": content.output, "diff": content.diff}
    answer = Answer(
        "show",
        content.absent or f"Step {step['id']}.",
        list(step),
        [tuple(step.values())],
        truncated=bool(content.cut),
        session=str(step["session"]),
        task=str(step["task"]),
        more={**texts, "true_bytes": content.cut, "absent": content.absent},
    )
    return answer, step_markdown(step, content)
