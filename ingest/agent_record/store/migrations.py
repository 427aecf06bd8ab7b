"""The record's format: one migration for each version."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

from sqlite_utils import Database, Migrations

from agent_record.facts import AnyFact, Call, Damage, Response
from agent_record.store.files import APPLICATION_ID, create_private
from agent_record.store.parts import pack, unpack_if_whole

migrations = Migrations("agent_record")


@migrations(name="format_1")
def format_1(db: Database) -> None:
    _run(db, "schema.sql")
    db.execute(f"pragma application_id = {APPLICATION_ID}")
    db.execute("pragma user_version = 1")


@migrations(name="format_2")
def format_2(db: Database) -> None:
    _make_way(db, "format_2.sql")
    _run(db, "format_2.sql")
    _mark_old_facts(db)
    db.execute("pragma user_version = 2")


def _run(db: Database, script: str) -> None:
    """One statement at a time, since `executescript` would commit."""
    for statement in _text_of(script).split(";\n"):
        db.execute(statement)


def _text_of(script: str) -> str:
    return Path(__file__).with_name(script).read_text("utf-8")


def _make_way(db: Database, script: str) -> None:
    """Rename whatever the user has added under a name that the script takes."""
    created, dropped = (
        set(re.findall(rf"^{verb} (?:table|index) (\w+)", _text_of(script), re.M))
        for verb in ("create", "drop")
    )
    for kind, name in db.execute("select type, name from sqlite_master").fetchall():
        if name.lower() not in created - dropped:
            continue
        if kind == "table":
            db.execute(f"alter table {name} rename to my_{name}")
        else:
            (sql,) = db.execute("select sql from sqlite_master where name = ?", [name]).fetchone()
            db.execute(f"drop {kind} {name}")
            db.execute(re.sub(rf"\b{name}\b", f"my_{name}", sql, count=1))


def _mark_old_facts(db: Database) -> None:
    """Mend what format 1 left unsaid or got wrong, since the files may never be read again."""
    for (part,) in db.execute("select id from _parts").fetchall():
        (blob,) = db.execute("select facts from _parts where id = ?", [part]).fetchone()
        if thread := unpack_if_whole(blob):
            if not thread.id:
                thread.facts = [fact for fact in thread.facts if not _is_untimed_line(fact)]
            for fact in thread.facts:
                if type(fact) is Response:
                    fact.several_requests = thread.client == "grok"
                elif type(fact) is Call and fact.target and fact.how != "model":  # a file tool
                    fact.is_instant = "://" not in fact.target
            db.execute("update _parts set facts = ? where id = ?", [pack(thread).facts, part])


def _is_untimed_line(fact: AnyFact) -> bool:
    """A file with no times at all is no transcript, but headless output or Cowork's audit log."""
    return type(fact) is Damage and ": it has no time" in (fact.detail or "")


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
