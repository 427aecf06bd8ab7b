import sqlite3
from contextlib import closing
from pathlib import Path

import click

from agent_record.api import Filter
from agent_record.api.prefixes import resolve_session
from agent_record.cli.options import db_option
from agent_record.errors import UserError
from agent_record.store.content_file import content_path
from agent_record.store.files import backups, writing
from agent_record.sync.upgrade import open_record
from agent_record.text.figures import counted
from agent_record.text.terminal import printable, tell
from agent_record.times import from_iso


@click.command("forget")
@click.argument("prefix", required=False)
@db_option
@click.option("--content", is_flag=True, help="Drop every session's content, and keep its rows.")
@click.option("--before", metavar="WHEN", help="With --content: only what is older than this date.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def command(prefix: str | None, db: Path, content: bool, before: str | None, yes: bool) -> None:
    """Remove a session and its subagents, or only content, for good.

    Later ingests and merges will not bring it back. Its transcripts are left as they are.
    """
    if content == (prefix is not None) or (before is not None and not content):
        raise click.UsageError("Give either PREFIX, or --content with or without --before.")
    problem = (
        _forget_content(db, before, yes) if prefix is None else _forget_session(db, prefix, yes)
    )
    if problem:
        tell(f"{db}: {problem}.")


def _forget_content(db: Path, before: str | None, yes: bool) -> str | None:
    from agent_record.sync.forget import forget_content

    moment = None if before is None else Filter.parse({"since": before}).since
    open_record(db).close()
    which = f"the content from before {moment}" if moment else "all the content"
    click.echo(printable(f"This drops {which} in {content_path(db)}. Tasks and steps stay."))
    if not yes:
        click.confirm("Drop it?", abort=True)
    with writing(db, tell) as record:
        dropped, problem = forget_content(record, from_iso(moment) if moment else None)
    click.echo(f"Dropped {counted(dropped, 'item')}. Later ingests will not bring them back.")
    return problem


def _forget_session(db: Path, prefix: str, yes: bool) -> str | None:
    from agent_record.sync.forget import forget

    with closing(open_record(db)) as record:
        session = resolve_session(record, prefix)
        _, is_subagent, root = session.partition("@")
        if is_subagent:
            cause = f"{prefix} names a subagent, which is forgotten only with its session."
            raise UserError("not_a_session", cause, f"Run `agent-record forget {root}`.")
        click.echo(printable(_plan(record, session, db)))
    if not yes:
        click.confirm("Forget it?", abort=True)
    with writing(db, tell) as record:
        problem = forget(record, session)
    click.echo("Forgotten. A site or snapshot that holds it keeps it until you publish again.")
    return problem


def _plan(record: sqlite3.Connection, session: str, db: Path) -> str:
    client, project, at, about, subagents, tasks, steps, successors = record.execute(
        "select client, project, at,"
        " coalesce(title, (select prompt from tasks where session = :id order by at)),"
        " (select count(*) - 1 from sessions where root = :id),"
        " (select count(*) from tasks where session = :id),"
        " (select count(*) from steps where session = :id),"
        " (select count(*) from sessions where continues = :id)"
        " from sessions where id = :id",
        {"id": session},
    ).fetchone()
    lines = [
        f"This removes session {session} from {db}:",
        " ".join((about or "").split())[:200],
        ", ".join(filter(None, (client, project, at))),
        f"{counted(tasks, 'task')}, {counted(subagents, 'subagent')} and {counted(steps, 'step')}",
        f"what {counted(successors, 'later session')} copied from it" if successors else "",
        *(f"the backup {backup}" for backup in backups(db.resolve())),
    ]
    return "\n  ".join(filter(None, lines))
