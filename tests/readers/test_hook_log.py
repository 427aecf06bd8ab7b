"""Every line of a hook log is one step, however the log is rotated, copied or trimmed."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from agent_record.readers import hook_log
from agent_record.sync.run import ingest
from tests.support import RECORDINGS, ClaudeSession, ingest_home, rows, tables


@pytest.fixture
def session(home):
    return ClaudeSession(home).turn("Commit it.")


def gates(home):
    db = ingest_home(home, home.parent / "record.db")
    return [gate for (gate,) in rows(db, "select gate from steps where step = 'gate' order by 1")]


def log_later(session, gate):
    session.at += 1000
    return session.log_gate(gate)


def test_equal_lines_in_two_logs_are_two_events_and_a_copied_home_adds_none(home, session):
    log = session.log_gate("commit")
    shutil.copytree(log.parent, log.parent.with_name("other-plugin"))
    assert gates(home) == ["commit"] * 2
    copy = shutil.copytree(home, home.with_name("backup"))
    shutil.copy(log, home.with_name("loose.jsonl"))
    ingest_home(home.with_name("loose.jsonl"), home.parent / "record.db")
    assert gates(copy) == ["commit"] * 2


@pytest.mark.parametrize("is_read_between", [True, False])
@pytest.mark.parametrize("before", [[], ["build"]])
@pytest.mark.parametrize(
    "name", ["events.jsonl.1", "events.jsonl-20261012", "events.1.jsonl", "events.jsonl.2.gz"]
)
def test_equal_lines_across_a_rotation(home, session, name, before, is_read_between):
    for gate in before:
        session.log_gate(gate)
    log = log_later(session, "commit")
    if is_read_between:
        gates(home)
    pack = gzip.compress if name.endswith(".gz") else bytes
    log.with_name(name).write_bytes(pack(log.read_bytes()))
    log.unlink()
    session.log_gate("commit")
    assert gates(home) == [*before, "commit", "commit"]
    assert tables(home.parent / "record.db") == tables(ingest_home(home, home.parent / "cold.db"))
    log.with_name(name).unlink()
    session.log_gate("commit")
    assert gates(home) == [*before, "commit", "commit", "commit"]


@pytest.mark.parametrize("is_seen_empty", [True, False])
def test_equal_lines_across_a_rotation_that_keeps_no_file(home, session, is_seen_empty):
    session.log_gate("build")
    log = log_later(session, "commit")
    gates(home)
    log.write_bytes(b"")
    if is_seen_empty:
        gates(home)
    session.log_gate("commit")
    log_later(session, "push")
    assert gates(home) == ["build", "commit", "commit", "push"]


@pytest.mark.parametrize("name", ["events.jsonl.1", "events.jsonl.gz"])
def test_a_backup_beside_the_log_adds_nothing(home, session, name):
    session.log_gate("build")
    log = log_later(session, "commit")
    pack = gzip.compress if name.endswith(".gz") else bytes
    log.with_name(name).write_bytes(pack(log.read_bytes()))
    assert gates(home) == ["build", "commit"]


def test_an_event_in_capitals_is_read_and_an_unknown_one_is_counted(home, session):
    log = session.log_gate("commit", "Deny")
    line = json.loads(log.read_text())
    log.write_text("".join(f"{json.dumps(line | {'event': name})}\n" for name in ("Gate", "gates")))
    report = ingest(home.parent / "record.db")
    assert report.unknown_types == {("hook_log", "gates"): 1}
    outcomes = rows(home.parent / "record.db", "select outcome from steps where step = 'gate'")
    assert outcomes == [("refused",)]


def test_what_is_kept_of_a_long_log_is_small_and_an_old_line_still_counts(
    home, session, monkeypatch
):
    monkeypatch.setattr(hook_log, "RECENT_EVENTS", 3)
    began = session.at
    for _ in range(100):
        log = log_later(session, "commit")
    gates(home)
    size = log.stat().st_size
    session.log_gate("commit")
    assert ingest(home.parent / "record.db").bytes_read == log.stat().st_size - size
    cursor = "select length(cursor) < 500 from _sources where format = 'hook_log'"
    assert rows(home.parent / "record.db", cursor) == [(1,)]
    session.at = began
    log_later(session, "commit")
    assert len(gates(home)) == 102


def test_keys_that_name_no_log_give_the_same_steps_as_in_the_first_release(tmp_path):
    home, db = RECORDINGS / "cases" / "hook-equal-lines", tmp_path / "record.db"
    ingest_home(Path(shutil.copy(next(home.rglob("events.jsonl")), tmp_path)), db)
    steps = rows(ingest_home(home, db), "select id from steps where step in ('gate', 'verdict')")
    assert sorted(step[4:8] for (step,) in steps) == [
        "372a",
        "8f13",
        "b692",
        "bc04",
        "d1c0",
        "d84b",
    ]


def test_a_version_as_text_is_read_and_a_line_with_no_event_is_a_gap(home, session):
    log = session.log_gate("commit")
    line = json.loads(log.read_text())
    log.write_text("".join(f"{json.dumps(line | odd)}\n" for odd in ({"v": "1"}, {"event": None})))
    assert gates(home) == ["commit"]
    (detail,) = rows(home.parent / "record.db", "select detail from gaps where kind like 'unr%'")[0]
    assert detail.endswith("line 2: its event is missing or is not text")
