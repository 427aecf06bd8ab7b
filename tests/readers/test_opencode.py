"""OpenCode's sessions, and through them the sources for databases and JSON files."""

import json
import shutil
import sqlite3
import threading
from contextlib import closing

import pytest

from agent_record.readers.opencode import storage
from agent_record.readers.sources import database
from agent_record.sync import watch as watching
from agent_record.sync.run import ingest
from tests.benchmarks.newer_clients import OpenCode
from tests.readers.client_records import Record, responses
from tests.support import ClaudeSession, copy_home, eventually, ingest_home, rows, run, tables

DATABASE = ".local/share/opencode/opencode.db"
GONE = ("source_gone",)


def session_in(home, *prompts, clock=None):
    session = OpenCode(home, clock)
    for prompt in prompts:
        session.prompt(prompt)
        session.run("make test")
        session.answer("Done.")
    session.save()
    return session


def connect(path):
    return closing(sqlite3.connect(path, timeout=0, isolation_level=None))


@pytest.mark.parametrize("version", ["1.19.5", "1.19.5-upgraded", "2.2.5"])
def test_a_database_that_grows_equals_one_read_cold(version, home, tmp_path):
    source = copy_home(f"recorded/opencode-{version}", tmp_path / "whole")
    held = {name for (name,) in rows(source / DATABASE, "select name from sqlite_master")}
    times = f"select time_created from {'part' if 'part' in held else 'session_message'} order by 1"
    for (until,) in [*rows(source / DATABASE, times)[3::11], (2**60,)]:
        shutil.copytree(source, home, dirs_exist_ok=True, copy_function=shutil.copy)
        for table in held & storage.TABLES:
            rows(home / DATABASE, f"delete from {table} where time_created > ?", until)
        ingest_home(home, tmp_path / "grown.db")
    assert tables(tmp_path / "grown.db") == tables(ingest_home(source, tmp_path / "cold.db"))


def test_a_call_that_ends_in_place_leaves_no_trace_of_having_run(home):
    session = session_in(home, "Add a column.")
    session.prompt("Test it.")
    state = session.call("bash", {"command": "make"}, (0, 0, 0, 0), status="running")
    record = Record(home, session)
    assert record.gaps() == ["no_tokens", "unfinished"]
    state.update(status="completed", metadata={"exit": 2}, time={"start": session.clock.now - 9})
    session.lines[-1][1]["tokens"] |= {"input": 10, "output": 5, "cache": {"read": 100}}
    session.clock.tick()
    assert record.sync(session).gaps() == []
    assert record.calls("outcome, error") == [("ok", None), ("failed", "Exit code 2")]
    assert record.tokens(session) == responses(3)


def test_only_the_session_that_changed_is_read(home):
    first = session_in(home, "Add a column.")
    session_in(home, "Rename it.", clock=first.clock)
    record = Record(home)
    assert not ingest(record.db, [home]).files_read
    rows(first.path, "update part set time_updated = time_updated + 1 where rowid = 1")
    assert ingest(record.db, [home]).files_read == {"opencode": 1}


def test_rows_outlive_an_undo_a_deleted_session_and_the_database(home):
    session = session_in(home, "Add a column.", "Rename it.")
    record = Record(home)
    del session.lines[3:]
    session.prompt("Sort it.")
    prompts = "select prompt from tasks order by at"
    assert record.sync(session).column(prompts) == ["Add a column.", "Rename it.", "Sort it."]
    assert (record.tokens(session), record.gaps()) == (responses(4), ["source_gone"])
    other = session_in(home, "Index it.", clock=session.clock)
    before = tables(record.sync().db, GONE)
    rows(other.path, "delete from session where id = ?", session.id)
    assert ingest(record.db, [home]).files_deleted == 1
    other.path.unlink()
    assert ingest(record.db).files_deleted == 1
    assert tables(record.db, GONE) == before


def test_an_upgrade_counts_once_even_when_the_old_tables_go(home):
    record = Record(copy_home("recorded/opencode-1.19.5", home))
    figures = "select session, prompt, calls, output_tokens from tasks order by at"
    before = record.rows(figures)
    shutil.rmtree(home)
    copy_home("recorded/opencode-1.19.5-upgraded", home)
    assert (record.sync().rows(figures), record.gaps().count("source_gone")) == (before, 0)
    for table in ("part", "message", "session"):
        rows(home / DATABASE, f"drop table {table}")
    assert record.sync().rows(figures) == before


def test_json_files_that_were_copied_into_the_database_count_once(home):
    record = Record(copy_home("recorded/opencode-1.1.53", home))
    before, stored = tables(record.db), home / ".local/share/opencode/storage"
    with connect(OpenCode(home).save()) as db:
        db.execute("delete from session")
        for path in stored.glob("*/*/*.json"):
            data = json.loads(text := path.read_text())
            at, kind = data.get("time", {}).get("created"), path.parts[-3]
            if kind == "session":
                own = [None, *map(data.get, ("parentID", "directory", "title", "version")), at, at]
            else:
                own = [data["sessionID"], at, at, text]
                own[:0] = [data["messageID"]] if kind == "part" else []
            db.execute(f"insert into {kind} values (?{', ?' * len(own)})", [data["id"], *own])
    assert tables(record.sync().db) == before


def test_what_is_only_in_the_wal_is_read_while_the_client_is_writing(home):
    empty = session_in(home)
    path = empty.path
    with connect(path) as client:
        client.execute("select 1 from session").fetchall()
        session_in(home, "Add a column.", clock=empty.clock)
        assert path.with_name("opencode.db-wal").stat().st_size
        client.execute("begin immediate")
        client.execute("delete from part")
        assert Record(home).calls("detail") == [("make test",)]
        client.execute("rollback")
        with database.open_database(str(path)) as reading:
            reading.format()
            client.execute("delete from part")


def test_a_database_at_rest_is_left_as_it_was(home):
    folder = session_in(home, "Add a column.").path.parent
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert Record(home).calls("outcome") == [("ok",)]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def lock(path, client):
    client.execute("pragma locking_mode = exclusive")
    client.execute("delete from project")


FAULTS = {
    "locked": lock,
    "tables have changed": lambda _, db: db.execute("alter table part rename time_updated to at"),
    "not those of any known": lambda _, db: db.execute("alter table session rename to session_v3"),
    "damaged": lambda path, _: path.write_bytes(path.read_bytes()[:5000]),
    "not a database": lambda path, _: path.write_bytes(b"?" * 5000),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_database_that_cannot_be_read_is_named_and_costs_nothing_else(cause, home, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0)
    session = session_in(home, "Add a column.")
    record = Record(home)
    ClaudeSession(home).turn("Rename it.")
    with connect(session.path) as client:
        FAULTS[cause](session.path, client)
        for _ in range(2):
            report = ingest(record.db)
            assert [(path, cause in found) for path, found in report.problems] == [
                (str(session.path), True)
            ]
    assert (report.tasks, record.gaps().count("source_gone")) == (2, 0)


def test_a_damaged_page_costs_only_its_session(home):
    sound = session_in(home, "Add a column.")
    harmed = session_in(home, "Rename it.", clock=sound.clock)
    harmed.run("cat log", "§" * 20_000)
    data = bytearray(harmed.save().read_bytes())
    page = data.index("§".encode() * 2040) // 4096 * 4096
    data[page : page + 4096] = b"\xff" * 4096
    harmed.path.write_bytes(data)
    report = ingest(home.parent / "record.db")
    assert [(harmed.id in path, "damaged" in cause) for path, cause in report.problems] == [
        (True, True)
    ]
    assert rows(home.parent / "record.db", "select session from tasks") == [(sound.id,)]


@pytest.mark.parametrize("data", ['{"type": "tool", "sta', None, "[]", '{"state": 7}'])
def test_a_damaged_row_is_a_gap(home, data):
    session = session_in(home, "Add a column.", "Rename it.")
    part = session.lines[1][2][1][0]
    rows(session.path, "update part set data = ? where id = ?", data, part)
    record = Record(home)
    (detail,) = record.column("select detail from gaps where kind = 'unreadable_line'")
    assert (f"row {part}" in detail, len(record.calls("call"))) == (True, 1)


def test_login_tokens_cannot_be_read(home, monkeypatch):
    session, token = session_in(home, "Add a column."), "planted quartz walrus"
    rows(session.path, "create table credential (value)")
    rows(session.path, "insert into credential values (?)", token)
    assert Record(home).calls("outcome") == [("ok",)]
    kept = list(home.parent.glob("record.db*"))
    assert len(kept) >= 2
    assert not any(token.encode() in path.read_bytes() for path in kept)
    assert token not in run("grep", "walrus", "--db", kept[0].with_name("record.db")).output
    monkeypatch.setattr(storage, "sessions", lambda db: db.execute("select * from credential"))
    rows(session.path, "delete from project")
    assert "prohibited" in ingest(home.parent / "record.db").problems[0].cause


def test_a_forgotten_session_stays_forgotten_and_its_neighbour_is_still_read(home):
    gone = session_in(home, "Add a column.")
    kept = session_in(home, "Rename it.", clock=gone.clock)
    record = Record(home)
    assert run("forget", gone.id, "--yes", "--db", record.db).exit_code == 0
    gone.prompt("Drop it.")
    kept.prompt("Sort it.")
    assert record.sync(gone, kept).column("select session from tasks") == [kept.id] * 2
    assert gone.id.encode() not in record.db.read_bytes()


def test_the_watcher_follows_the_wal(home, monkeypatch):
    monkeypatch.setattr(watching, "IDLE_CHECK_MS", 50)
    session, stop, reports = session_in(home, "Add a column."), threading.Event(), []
    arguments = (home / "record.db", [], stop, reports.append, reports.append)
    watcher = threading.Thread(target=watching.watch, args=arguments)
    with connect(session.path) as client:
        client.execute("select 1 from session").fetchall()
        watcher.start()
        try:
            assert eventually(lambda: reports)
            session.prompt("Rename it.")
            session.save()
            assert eventually(lambda: reports[-1].tasks == 2)
        finally:
            stop.set()
            watcher.join()


@pytest.mark.parametrize(
    ("variables", "path"),
    [
        ({"XDG_DATA_HOME": "{home}/data"}, "data/opencode/opencode.db"),
        ({"OPENCODE_DB": "{home}/work.data"}, "work.data"),
        ({"OPENCODE_DB": "team.db"}, ".local/share/opencode/team.db"),
        ({}, ".local/share/opencode/opencode-beta.db"),
    ],
)
def test_it_is_found_under_its_variables(home, monkeypatch, variables, path):
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(home=home))
    (home / path).parent.mkdir(parents=True, exist_ok=True)
    session_in(home, "Add a column.").path.rename(home / path)
    assert ingest(home.parent / "record.db").tasks == 1


def test_the_earliest_layout_and_its_messages_of_several_requests(home):
    root = home / ".local/share/opencode/project/shop/storage/session"
    step = {"type": "step-finish", "tokens": {"input": 7, "output": 3, "reasoning": 1}}
    answer = {"role": "assistant", "path": {"cwd": "/shop"}, "tokens": step["tokens"]}
    files = {
        "info/ses_1": {"id": "ses_1", "version": "0.5.0", "time": {"created": 1000}},
        "message/ses_1/msg_1": {"role": "user", "time": {"created": 2000}},
        "part/ses_1/msg_1/prt_1": {"type": "text", "text": '"Add a column."'},
        "message/ses_1/msg_2": {**answer, "time": {"created": 3000}},
        "part/ses_1/msg_2/prt_2": step,
        "part/ses_1/msg_2/prt_3": step,
    }
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / f"{name}.json").write_text(json.dumps(data))
    columns = "select prompt, project, input_tokens, output_tokens from tasks"
    assert Record(home).rows(columns) == [("Add a column.", "/shop", 14, 6)]


def test_subagents_started_at_once_with_one_brief_are_not_copies(home):
    parent = session_in(home, "Survey it.")
    now = parent.clock.now
    for _ in range(2):
        parent.clock.now = now
        child = OpenCode(home, parent.clock, parent=parent.id)
        child.prompt("Look.")
        child.answer("Seen.")
        child.save()
    assert Record(home).rows("select subagents, output_tokens from tasks") == [(2, 20)]


def test_an_aborted_call_of_an_early_version_keeps_its_duration(home):
    record = Record(copy_home("recorded/opencode-1.1.53", home))
    assert record.rows("select outcome, ms from steps where detail like '%sleep 25%'") == [
        ("failed", 2049)
    ]
