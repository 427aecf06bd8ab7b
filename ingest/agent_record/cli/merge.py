import time
from contextlib import closing, suppress
from pathlib import Path

import click

from agent_record.cli.options import db_option
from agent_record.store.files import open_unchanged, writing
from agent_record.text.figures import counted
from agent_record.text.terminal import printable, tell

TOTALS = """select count(distinct root), (select count(*) from tasks), count(distinct host)
from sessions"""
WATCH_SECONDS = 2  # a network folder sends no events


@click.command("merge")
@click.argument(
    "others",
    nargs=-1,
    required=True,
    metavar="OTHER.db|FOLDER...",
    type=click.Path(path_type=Path, readable=False),
)
@db_option
@click.option("--content", is_flag=True, help="Take their content too, from each OTHER.db-content.")
@click.option("--watch", is_flag=True, help="Keep running, and merge each file when it changes.")
def command(others: tuple[Path, ...], db: Path, content: bool, watch: bool) -> None:
    """Add teammates' records or snapshots to this record.

    They are not changed. Merging one again, or in another order, gives the same tables. A FOLDER
    stands for every .db file below it, and one that is still being copied is left for later.
    """
    from agent_record.sync.merge import check_inputs, merge
    from agent_record.sync.merge_folder import Inbox

    named = [path for path in others if not path.is_dir()]
    check_inputs(named)
    named = [path for path in named if not (db.exists() and path.samefile(db))]
    inbox = Inbox(db, tell, with_content=content)
    with writing(db, tell) as record:
        before = record.execute(TOTALS).fetchone()
        merge(record, [] if watch else named, tell, with_content=content)
    merged = inbox.take(others) if watch else [*named, *inbox.take(filter(Path.is_dir, others))]
    before = _report(db, len(merged), before)
    with suppress(KeyboardInterrupt):
        while watch:
            time.sleep(WATCH_SECONDS)
            if merged := inbox.take(others):
                before = _report(db, len(merged), before)


def _report(db: Path, merged: int, before: tuple[int, ...]) -> tuple[int, ...]:
    with closing(open_unchanged(db)) as record:
        sessions, tasks, hosts = record.execute(TOTALS).fetchone()
    summary = (
        f"Merged {counted(merged, 'record')} into {db}."
        f" It holds {counted(sessions, 'session')} ({sessions - before[0]:+,})"
        f" and {counted(tasks, 'task')} ({tasks - before[1]:+,}) from {counted(hosts, 'host')}."
    )
    click.echo(printable(summary))
    return sessions, tasks
