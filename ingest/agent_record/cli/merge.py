from pathlib import Path

import click

from agent_record.cli.options import db_option
from agent_record.store.files import writing
from agent_record.text.figures import counted
from agent_record.text.terminal import printable, tell

TOTALS = "select (select count(distinct root) from sessions), (select count(*) from tasks)"


@click.command("merge")
@click.argument(
    "others",
    nargs=-1,
    required=True,
    metavar="OTHER.db...",
    type=click.Path(path_type=Path, readable=False),
)
@db_option
@click.option("--content", is_flag=True, help="Take their content too, from each OTHER.db-content.")
def command(others: tuple[Path, ...], db: Path, content: bool) -> None:
    """Add teammates' records or snapshots to this record.

    They are not changed. Merging one again, or in another order, gives the same tables.
    """
    from agent_record.sync.merge import check_inputs, merge

    check_inputs(others)
    others = tuple(path for path in others if not (db.exists() and path.samefile(db)))
    with writing(db, tell) as record:
        sessions_before, tasks_before = record.execute(TOTALS).fetchone()
        merge(record, others, with_content=content)
        sessions, tasks = record.execute(TOTALS).fetchone()
        hosts = record.execute("select count(distinct host) from sessions").fetchone()[0]
    summary = (
        f"Merged {counted(len(others), 'record')} into {db}."
        f" It holds {counted(sessions, 'session')} ({sessions - sessions_before:+,})"
        f" and {counted(tasks, 'task')} ({tasks - tasks_before:+,}) from {counted(hosts, 'host')}."
    )
    click.echo(printable(summary))
