"""The record's format: one migration for each version."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlite_utils import Database, Migrations

from agent_record.store.files import APPLICATION_ID, create_private

migrations = Migrations("agent_record")


@migrations(name="format_1")
def format_1(db: Database) -> None:
    schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
    for statement in schema.split(";\n"):
        db.execute(statement)
    db.execute(f"pragma application_id = {APPLICATION_ID}")
    db.execute("pragma user_version = 1")


@migrations(name="format_2")
def format_2(db: Database) -> None:
    changes = Path(__file__).with_name("format_2.sql").read_text(encoding="utf-8")
    for statement in changes.split(";\n"):
        db.execute(statement)
    db.execute("pragma user_version = 2")


def upgrade(db: sqlite3.Connection, path: Path, version: int | None) -> None:
    if version is not None:
        _back_up(db, Path(f"{path}.format-{version}.bak"))
    migrations.apply(Database(db, execute_plugins=False))


def _back_up(db: sqlite3.Connection, backup: Path) -> None:
    partial = backup.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    create_private(partial)
    with closing(sqlite3.connect(partial)) as copy:
        db.backup(copy)
    partial.replace(backup)
