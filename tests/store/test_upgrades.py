"""A record that one version wrote opens, whole, in every later one."""

import gzip
import shutil
import sqlite3
import stat
import sys
from contextlib import closing
from pathlib import Path

import pytest
from msgspec import structs
from sqlite_utils import Migrations

from agent_record import link
from agent_record.compression import zstd
from agent_record.facts import Damage, Thread
from agent_record.link import steps
from agent_record.readers.claude import reader
from agent_record.readers.plugins import formats
from agent_record.store import files, migrations
from agent_record.store.parts import pack, unpack
from agent_record.store.rows import ROW_TYPES
from agent_record.text import capping, masking
from tests.support import ClaudeSession, ingest_home, rows, run, tables

FIXTURES = Path(__file__).parent / "formats"
KEPT = {
    "sessions": "id, root, parent, call, client, agent_type, title",
    "tasks": "session, task, at, prompt, reply, calls, input_tokens, output_tokens",
    "steps": "id, session, subagent, task, step, name, at, ms, outcome, detail, error, git, gate",
    "prompts": "*",
    "responses": "session, at, model, input_tokens, output_tokens",
}


def kept(db):
    return [sorted(rows(db, f"select {each} from {name}"), key=repr) for name, each in KEPT.items()]


@pytest.fixture
def session(home):
    return ClaudeSession(home).turn("Add a column.")


@pytest.fixture
def db(session, home, tmp_path):
    return ingest_home(home, tmp_path / "data" / "record.db")


def add_format(monkeypatch, migrate):
    """Stand in for a later version."""
    later = Migrations(migrations.migrations.name)
    later._migrations += migrations.migrations._migrations
    later(name="next")(migrate)
    monkeypatch.setattr(migrations, "migrations", later)
    monkeypatch.setattr(files, "FORMAT_VERSION", files.FORMAT_VERSION + 1)


def add_column(db):
    db.execute("alter table _parts add column note")
    db.execute(f"pragma user_version = {files.FORMAT_VERSION}")


@pytest.mark.parametrize("version", range(1, files.FORMAT_VERSION + 1))
def test_a_record_of_each_format_opens_merges_and_links_again(version, home, tmp_path):
    old = tmp_path / "old.db"
    old.write_bytes(gzip.decompress((FIXTURES / f"format-{version}.db.gz").read_bytes()))
    before = kept(old)
    assert all(before)
    assert run("merge", old, "--db", tmp_path / "merged.db").exit_code == 0
    assert kept(tmp_path / "merged.db") == before
    rows(old, "delete from _settings")
    assert kept(ingest_home(home, old)) == before
    assert tables(old) == tables(tmp_path / "merged.db")
    schema = "select name, sql from sqlite_master order by name"
    assert rows(old, schema) == rows(tmp_path / "merged.db", schema)


def test_an_old_record_is_profiled_from_its_facts_alone(home, tmp_path):
    old = tmp_path / "old.db"
    old.write_bytes(gzip.decompress((FIXTURES / "format-1.db.gz").read_bytes()))
    ingest_home(home, old)
    by_turn = "select distinct client, several_requests from responses join tasks using (task)"
    assert sorted(rows(old, by_turn)) == [("claude", 0), ("grok", 1)]
    ((causes, cost),) = rows(old, "select (select sum(cost) from costs), sum(cost) from tasks")
    assert causes == pytest.approx(cost)
    assert rows(old, "select count(*) > 0 from steps where carried_cost > 0") == [(1,)]
    facts = [
        fact for (blob,) in rows(old, "select facts from _parts") for fact in unpack(blob).facts
    ]
    assert {call.name for call in facts if getattr(call, "is_instant", False)} >= {"Read", "Edit"}


def test_what_format_1_took_for_damage_in_a_file_with_no_times_goes(home, tmp_path):
    old = tmp_path / "old.db"
    old.write_bytes(gzip.decompress((FIXTURES / "format-1.db.gz").read_bytes()))
    damaged = "select detail from gaps where kind = 'unreadable_line'"
    real = rows(old, damaged)
    detail = "local_1/audit.jsonl, line 1: it has no time"
    facts = pack(Thread(facts=[Damage("1#1", 0, detail)])).facts
    rows(old, "insert into _parts (thread, standing, facts) values ('', 1, ?)", facts)
    rows(old, "insert into gaps (kind, count, detail) values ('unreadable_line', 1, ?)", detail)
    assert real and sorted(rows(ingest_home(home, old), damaged)) == sorted(real)


def test_link_writes_every_column_of_the_schema(db):
    for table, row_type in ROW_TYPES.items():
        columns = {name for (name,) in rows(db, "select name from pragma_table_info(?)", table)}
        # A repository is named from several sessions at once, after link.
        assert columns - {"repository"} == set(row_type.__struct_fields__)


def test_an_upgrade_takes_a_backup_first_and_keeps_the_users_tables(session, db, monkeypatch):
    rows(db, "create table notes as select 'mine' as text")
    before = tables(db)
    add_format(monkeypatch, add_column)
    assert "Add a column." in run("query", "tasks", session.id, "--db", db).stdout
    (backup,) = files.backups(db)
    assert rows(backup, "pragma user_version") == [(files.FORMAT_VERSION - 1,)]
    assert rows(db, "pragma user_version") == [(files.FORMAT_VERSION,)]
    assert tables(backup) == tables(db) == before
    assert rows(db, "select * from notes") == [("mine",)]


def test_what_a_user_added_under_a_name_that_format_2_takes_is_kept(tmp_path):
    old = tmp_path / "old.db"
    old.write_bytes(gzip.decompress((FIXTURES / "format-1.db.gz").read_bytes()))
    rows(old, "create table Commits as select 'mine' as text")
    rows(old, "create view costs as select text from commits")
    rows(old, "create index steps_by_time on steps (ms)")
    assert run("query", "sessions", "--db", old).exit_code == 0
    assert rows(old, "select * from my_commits, my_costs") == [("mine", "mine")]
    assert rows(old, "select name from pragma_index_info('my_steps_by_time')") == [("ms",)]
    assert rows(old, "select cause from costs")


def test_a_migration_that_fails_changes_nothing(db, monkeypatch):
    def broken(database):
        database.execute("delete from steps")
        raise sqlite3.OperationalError("disk I/O error")

    before = tables(db)
    add_format(monkeypatch, broken)
    assert run("query", "sessions", "--db", db).exit_code == 1
    assert tables(db) == before


def test_an_older_record_is_merged_without_being_upgraded(db, tmp_path, monkeypatch):
    before, content = tables(db), db.read_bytes()
    add_format(monkeypatch, add_column)
    assert run("merge", db, "--db", tmp_path / "team.db").exit_code == 0
    assert (tables(tmp_path / "team.db"), db.read_bytes()) == (before, content)


@pytest.mark.parametrize("command", [["ingest"], ["query", "sessions"], ["forget", "a", "--yes"]])
def test_a_newer_record_is_refused_untouched(command, db):
    rows(db, "pragma user_version = 99")
    before = {path: path.read_bytes() for path in db.parent.iterdir()}
    result = run(*command, "--db", db)
    assert (result.exit_code, "Upgrade datasette-agent-record" in result.stderr) == (1, True)
    assert {path: path.read_bytes() for path in db.parent.iterdir()} == before


def test_a_better_reader_corrects_files_that_remain_and_keeps_the_rest(home, tmp_path, monkeypatch):
    db = tmp_path / "record.db"
    ClaudeSession(home).turn("Add a column.").prompt("<new-notice>")
    gone = ClaudeSession(home, "gone").turn("Sort the rows.")
    ingest_home(home, db)
    assert rows(db, "select count(*) from tasks") == [(3,)]
    gone.path.unlink()
    classify = reader.classify
    monkeypatch.setattr(reader, "classify", lambda t, a: None if "<new" in t else classify(t, a))
    claude = formats()["claude"]
    monkeypatch.setitem(formats(), "claude", claude._replace(version=claude.version + 1))
    ingest_home(home, db)
    assert rows(db, "select prompt, calls from tasks order by 1") == [
        ("Add a column.", 1), ("Sort the rows.", 1),
    ]  # fmt: skip


def test_a_better_link_reaches_sessions_whose_files_are_gone(home, db, monkeypatch):
    shutil.rmtree(home / ".claude")
    start = steps._start
    monkeypatch.setattr(steps, "_start", lambda *given: structs.replace(start(*given), helper=7))
    assert rows(ingest_home(home, db), "select distinct helper from steps") == [(None,)]
    monkeypatch.setattr(link, "VERSION", link.VERSION + 1)
    assert rows(ingest_home(home, db), "select distinct helper from steps") == [(7,)]


def test_a_new_pattern_masks_what_is_already_stored(session, home, db, monkeypatch):
    session.turn("Use zanzibar.", "login zanzibar", "Used zanzibar.")
    session.result(session.call("Read", file_path="/zanzibar"), "No zanzibar", error=True)
    session.write({"type": "ai-title", "aiTitle": "zanzibar", "sessionId": session.id})
    session.log_gate("commit", reason="zanzibar")
    ingest_home(home, db)
    shutil.copy(db, f"{db}.format-0.bak")
    shutil.rmtree(home / ".claude")
    monkeypatch.setattr(masking, "VERSION", masking.VERSION + 1)
    monkeypatch.setattr(capping, "mask", lambda text: text.replace("zanzibar", masking.MASK))
    with closing(sqlite3.connect(db)) as server:
        server.execute("select count(*) from steps").fetchall()
        assert f"Deleted {db}.format-0.bak" in run("ingest", home, "--db", db).stdout
        stored = [path.read_bytes() for path in db.parent.iterdir() if "-shm" not in path.name]
    stored += [zstd.decompress(blob) for (blob,) in rows(db, "select facts from _parts")]
    assert not any(b"zanzibar" in data for data in stored)
    assert "Use [masked]." in repr(tables(db))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_the_record_and_its_side_files_are_private(db, monkeypatch):
    add_format(monkeypatch, add_column)
    with files.writing(db):
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in db.parent.iterdir()}
    assert (len(modes), set(modes.values())) == (6, {0o600})
    assert stat.S_IMODE(db.parent.stat().st_mode) == 0o700
