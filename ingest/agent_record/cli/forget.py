import sqlite3
from contextlib import closing
from pathlib import Path

import click

from agent_record.api.prefixes import resolve_session
from agent_record.cli.options import db_option
from agent_record.errors import UserError
from agent_record.store.files import backups, writing
from agent_record.sync.upgrade import open_record
from agent_record.text.figures import counted
from agent_record.text.terminal import printable, tell


@click.command("forget")
@click.argument("prefix")
@db_option
@click.option("--yes", is_flag=True, help="Do not ask first.")
def command(prefix: str, db: Path, yes: bool) -> None:
    """Remove a session and its subagents from the record, for good.

    Later ingests and merges will not bring it back. Its transcripts are left as they are.
    """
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
    if problem:
        tell(f"{db}: {problem}.")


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
