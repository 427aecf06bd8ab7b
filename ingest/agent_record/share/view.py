"""A temporary copy of the derived tables that holds only what may be published."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from agent_record.api.metadata import SCHEMA
from agent_record.share.levels import COLUMNS, Form, Rule, Texts
from agent_record.share.options import Level, Sharing
from agent_record.share.scrub import Scrubber, identities
from agent_record.share.selection import Selection, select
from agent_record.store.files import BUSY_SECONDS, path_of
from agent_record.sync.upgrade import open_record


@contextmanager
def shared_view(db_path: Path, sharing: Sharing) -> Iterator[sqlite3.Connection]:
    """The schema's derived tables and indexes, without the search index."""
    with closing(sqlite3.connect("", BUSY_SECONDS, uri=True, isolation_level=None)) as view:
        view.execute("pragma cache_size = -200000")
        view.execute("pragma journal_mode = off")
        # The record's own connection closes last, and so clears away the WAL files.
        with closing(open_record(db_path)) as record:
            record.execute("pragma schema_version")
            view.execute("attach ? as record", [f"{path_of(record).as_uri()}?mode=ro"])
            try:
                with view:
                    view.execute("begin")
                    _fill(view, sharing)
            finally:
                view.execute("detach record")
        yield view


def decide(db: sqlite3.Connection, sharing: Sharing) -> tuple[Selection, Texts]:
    """What goes from this record, and how its text is written."""
    known = identities(db)
    selection = select(db, sharing, known.homes)
    return selection, Texts(sharing.text, Scrubber(db, known, selection.tasks).scrub)


def _fill(view: sqlite3.Connection, sharing: Sharing) -> None:
    selection, texts = decide(view, sharing)  # until the view has tables, names mean the record's
    for form, write in texts.writers.items():
        view.create_function(f"shown_{form.name}", 1, write)
    view.execute("create temp table chosen (session, task, primary key (session, task))")
    view.executemany(
        "insert into chosen values (?, ?)",
        [(session, task) for session, tasks in selection.tasks.items() for task in ("", *tasks)],
    )
    for statement, table in re.findall(r"(create table ([a-z]\w*) .*?);", SCHEMA, re.DOTALL):
        view.execute(statement.replace(" not null", ""))  # a private column is null
        if columns := COLUMNS.get(table):
            values = [_value(name, rules, sharing.text) for name, rules in columns.items()]
            view.execute(
                f"insert into main.{table} ({', '.join(columns)}) select {', '.join(values)}"
                f" from record.{table} where {_chosen(table, sharing)} order by rowid"
            )
    view.execute("drop table chosen")
    for statement in re.findall(r"create index [a-z].*?;", SCHEMA, re.DOTALL):
        view.execute(statement)
    view.execute(
        "update sessions set continues = null where continues not in (select id from sessions)"
    )
    view.executemany(
        "update sessions set title = null where id = ?", [[each] for each in selection.untitled]
    )
    if selection.partial:
        from agent_record.share.partial import forget_other_tasks

        for session in sorted(selection.partial):
            forget_other_tasks(view, session)


def _chosen(table: str, sharing: Sharing) -> str:
    if sharing.is_everything or table == "gap_kinds":
        return "true"
    session = "root" if table == "sessions" else "session"
    task = "coalesce(task, '')" if "task" in COLUMNS[table] else "''"
    return f"({session}, {task}) in chosen"


def _value(column: str, rules: list[Rule], level: Level) -> str:
    def written(form: Form | None) -> str:
        if form is None:
            return "null"
        return column if form is Form.AS_IS else f"shown_{form.name}({column})"

    cases = [f"when {rule.where} then {written(rule.kind.form(level))}" for rule in rules]
    return f"case when {column} is null then null {' '.join(cases)} end"
