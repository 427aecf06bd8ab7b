"""A long history is read from its newest end, and says so until it is whole."""

import os

import pytest

from agent_record.sync import changes
from agent_record.sync.run import ingest
from tests.benchmarks.newer_clients import OpenCode
from tests.support import START, ClaudeSession, ingest_home, rows, tables

PERCENT = "select value from _settings where name = 'percent_read'"


def claude_history(home, is_copy=False):
    for day in (3, 1, 4, 5, 2):
        session = ClaudeSession(home, str(day), at=START + day * 86_400_000).turn(f"Day {day}.")
        if not is_copy:
            os.utime(session.path, (session.at / 1000, session.at / 1000))
    session.log_gate("commit")


def copied_history(home):
    claude_history(home, is_copy=True)


def opencode_history(home):
    clock = None
    for day in range(1, 6):
        session = OpenCode(home, clock)
        session.prompt(f"Day {day}.")
        session.save()
        clock = session.clock


@pytest.mark.parametrize("write", [claude_history, copied_history, opencode_history])
def test_the_newest_session_comes_first_and_the_next_ingest_reads_the_rest(
    write, home, tmp_path, monkeypatch
):
    write(home)
    monkeypatch.setattr(changes, "NEWEST_BYTES", 1000)
    db = tmp_path / "record.db"
    assert ingest(db, newest_only=True).is_partial
    assert rows(db, "select prompt from tasks") == [("Day 5.",)]
    assert 0 < rows(db, PERCENT)[0][0] <= 20
    assert not ingest(db).is_partial
    assert rows(db, PERCENT) == []
    assert tables(db) == tables(ingest_home(home, tmp_path / "cold.db"))


def test_a_file_that_is_slow_to_read_waits_for_the_first_page(home, tmp_path, monkeypatch):
    claude_history(home)
    ClaudeSession(home, "6", at=START + 6 * 86_400_000).turn("Day 6. " * 5000)
    monkeypatch.setattr(changes, "NEWEST_BYTES", 1000)
    monkeypatch.setattr(changes, "SLOW_FILE_BYTES", 30_000)
    assert ingest(db := tmp_path / "record.db", newest_only=True).is_partial
    assert rows(db, "select prompt from tasks") == [("Day 5.",)]
    assert ingest(db).tasks == 6


def test_a_short_history_is_read_whole(home, tmp_path):
    claude_history(home)
    report = ingest(tmp_path / "record.db", newest_only=True)
    assert (report.is_partial, report.tasks) == (False, 5)
