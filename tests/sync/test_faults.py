"""Each test causes a fault in a real process, then compares whole tables with a clean ingest's."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from agent_record.store.files import writing
from agent_record.sync import watch as watching
from tests.support import ClaudeSession, eventually, ingest_home, rows, run, tables

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and limits")

# Small limits, so that a small home takes workers and many transactions.
INGEST = """
import os, sqlite3, sys
from agent_record.sync import update, workers
from agent_record.cli import main
workers.BATCH_BYTES = workers.WORKER_BYTES = 200_000
update.COMMIT_SECONDS = 0
os.cpu_count = lambda: 2
{setup}
main(["ingest", *sys.argv[1:]])
"""
KILL_AT_STATEMENT = """
connect, seen, parent = sqlite3.connect, [0], os.getpid()
def count(_):
    seen[0] += 1
    if seen[0] == {statement}:
        os.kill(parent, 9)
def traced(*arguments, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(count)
    return db
sqlite3.connect = traced
import atexit
atexit.register(lambda: print("statements:", seen[0]))
"""


def start(home, db, setup="", **options):
    command = [sys.executable, "-c", INGEST.format(setup=setup), home, "--db", db]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, text=True, start_new_session=True, **pipes, **options)


def finish(process):
    """The pipes close only when the workers have gone too."""
    output, errors = process.communicate(timeout=120)
    assert "Traceback" not in errors, errors
    return process.returncode, output + errors


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    home = tmp_path_factory.mktemp("corpus")
    maker = Path(__file__).parents[1] / "benchmarks" / "make_corpus.py"
    subprocess.run([sys.executable, maker, home, "--mb", "6", "--hook-log"], check=True)
    return home, tables(ingest_home(home, home / "clean.db"))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_give_what_one_process_gives(method, corpus, tmp_path):
    home, clean = corpus
    setup = f"from agent_record.sync import pool; pool.start_method = lambda: {method!r}"
    assert finish(start(home, tmp_path / "record.db", setup))[0] == 0
    assert tables(tmp_path / "record.db") == clean


@pytest.fixture(scope="module")
def statements(corpus):
    """How many SQL statements an ingest runs, give or take a few commits."""
    _, output = finish(
        start(corpus[0], corpus[0] / "counted.db", KILL_AT_STATEMENT.format(statement=0))
    )
    return int(output.partition("statements:")[2].split()[0])


@pytest.mark.parametrize("share", [0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8])
def test_kill_9_at_any_moment(share, statements, corpus, tmp_path):
    home, clean = corpus
    statement = 1 + int(share * statements)
    db, setup = tmp_path / "record.db", KILL_AT_STATEMENT.format(statement=statement)
    assert finish(start(home, db, setup))[0] == -signal.SIGKILL
    assert tables(ingest_home(home, db)) == clean


@pytest.mark.parametrize("file", [2, 8])
def test_ctrl_c(file, corpus, tmp_path):
    home, clean = corpus
    setup = f"""
count, calls = update._count, []
def interrupt(*arguments):
    calls.append(count(*arguments))
    if len(calls) == {file}:
        os.killpg(0, 2)
update._count = interrupt
"""
    status, output = finish(start(home, tmp_path / "record.db", setup))
    assert (status, "Aborted" in output) == (1, True)
    assert tables(ingest_home(home, tmp_path / "record.db")) == clean


@pytest.mark.parametrize("room", [20_000, 500_000, 1_000_000])
def test_a_full_disk(room, corpus, tmp_path):
    home, clean = corpus
    setup = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    status, output = finish(start(home, tmp_path / "record.db", setup))
    assert (status, "[disk_full]" in output) == (1, True), output
    assert tables(ingest_home(home, tmp_path / "record.db")) == clean


@pytest.mark.parametrize(
    ("fault", "cause"), [("die", "the process reading it died"), ("raise", "reader is broken")]
)
def test_a_reader_or_worker_that_fails_costs_only_its_file(fault, cause, corpus, tmp_path):
    home = shutil.copytree(corpus[0] / ".claude", tmp_path / "home" / ".claude").parent
    (home / ".claude" / "projects" / "-a-poison.jsonl").write_text(f'{{"fault": "{fault}"}}\n')
    listing = tmp_path / "site" / "faulty-1.dist-info"
    listing.mkdir(parents=True)
    (listing / "METADATA").write_text("Name: faulty\nVersion: 1\n")
    (listing / "entry_points.txt").write_text("[agent_record]\nfaulty = faulty_plugin\n")
    shutil.copy(Path(__file__).with_name("faulty_plugin.py"), listing.parent)
    environment = os.environ | {"PYTHONPATH": str(listing.parent)}
    status, output = finish(start(home, tmp_path / "record.db", env=environment))
    assert (status, "poison.jsonl" in output, cause in output) == (0, True, True), output
    assert tables(tmp_path / "record.db") == corpus[1]


def test_several_ingests_at_once(corpus, tmp_path):
    home, clean = corpus
    processes = [start(home, tmp_path / "record.db") for _ in range(3)]
    assert [finish(process)[0] for process in processes] == [0, 0, 0]
    assert tables(tmp_path / "record.db") == clean


def test_a_second_ingest_names_the_holder_and_waits_while_queries_answer(home, tmp_path):
    session, db = ClaudeSession(home).turn("Add a column."), tmp_path / "record.db"
    ingest_home(home, db)
    session.turn("Rename it.")
    with writing(db) as record:
        record.execute("update tasks set prompt = 'uncommitted'")
        second = start(home, db)
        assert f"Waiting for process {os.getpid()}" in second.stderr.readline()
        assert "Add a column." in run("query", "tasks", session.id, "--db", db).stdout
        record.rollback()
    assert finish(second)[0] == 0
    assert tables(db) == tables(ingest_home(home, tmp_path / "clean.db"))


def test_the_watcher_follows_new_folders_and_outlives_faults(home, tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "RETRY_SECONDS", 0.05)
    monkeypatch.setattr(watching, "IDLE_CHECK_MS", 100)
    db, stop, errors = ingest_home(home, tmp_path / "record.db"), threading.Event(), []
    arguments = (db, [], stop, lambda report: None, errors.append)
    watcher = threading.Thread(target=watching.watch, args=arguments)
    watcher.start()

    def has_tasks(count):
        return eventually(lambda: rows(db, "select count(*) from tasks") == [(count,)])

    try:
        session = ClaudeSession(home).turn("Add a column.")
        assert has_tasks(1)
        refuse = "create trigger full before insert on steps begin select raise(fail, 'full'); end"
        rows(db, refuse)
        session.turn("Rename it.")
        assert eventually(lambda: errors)
        time.sleep(0.3)
        with closing(sqlite3.connect(db, 30)) as record:
            record.execute("drop trigger full")
        assert has_tasks(2)
        shutil.move(home / ".claude", tmp_path / "unplugged")
        time.sleep(0.3)
        shutil.move(tmp_path / "unplugged", home / ".claude")
        session.turn("Sort it.")
        assert has_tasks(3)
        session.path.with_name("notes.jsonl").write_text("Dear diary\n")
        assert eventually(lambda: "notes.jsonl: it is not a transcript" in str(errors[-1]))
    finally:
        stop.set()
        watcher.join()
    assert "full" in str(errors[0])
    assert tables(db) == tables(ingest_home(home, tmp_path / "clean.db"))


@pytest.mark.parametrize(("busy_files", "rest"), [(50, 1000), (0, 0)])
def test_the_watcher_finds_a_change_that_gives_no_event(home, monkeypatch, busy_files, rest):
    def no_events(*_, stop_event, **__):
        while not stop_event.wait(0.02):
            yield set()

    monkeypatch.setattr(watching.watchfiles, "watch", no_events)
    monkeypatch.setattr(watching, "BUSY_FILES", busy_files)
    monkeypatch.setattr(watching, "REST_PER_LOOK", rest)
    session, stop, reports = ClaudeSession(home).turn("Add a column."), threading.Event(), []
    arguments = (home / "record.db", [], stop, reports.append, reports.append)
    watcher = threading.Thread(target=watching.watch, args=arguments)
    watcher.start()
    try:
        assert eventually(lambda: reports)
        time.sleep(0.2)
        assert [report.tasks for report in reports] == [1]
        session.turn("Rename it.")
        assert eventually(lambda: reports[-1].tasks == 2)
    finally:
        stop.set()
        watcher.join()
