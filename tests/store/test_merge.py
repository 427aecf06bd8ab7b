import itertools
import shutil
import sqlite3

import pytest

from tests.support import RECORDED, ClaudeSession, ingest_home, rows, run, tables


@pytest.fixture
def recorded_by(monkeypatch, tmp_path):
    def record(host, home):
        monkeypatch.setenv("AGENT_RECORD_HOST", host)
        return ingest_home(home, tmp_path / f"{host}-{len(list(tmp_path.glob('*.db')))}.db")

    return record


def merged(target, *others):
    result = run("merge", *others, "--db", target)
    assert result.exit_code == 0, result.output
    return tables(target)


def test_merging_gives_what_one_ingest_of_all_gives(recorded_by, tmp_path):
    homes = RECORDED
    records = [recorded_by("laptop", home) for home in homes]
    for home in homes:
        ingest_home(home, tmp_path / "whole")
    assert merged(tmp_path / "team", *records) == tables(tmp_path / "whole")


def test_order_and_repetition_change_nothing(recorded_by, tmp_path):
    session = ClaudeSession(tmp_path / "a").turn("Add a column.")
    session.prompt("Run the tests.")
    call = session.call(command="make test")
    early = recorded_by("desk", tmp_path / "a")
    fork = session.fork("fork").turn("Try another way.")
    (tmp_path / "b").mkdir()
    shutil.move(fork.path, tmp_path / "b")
    session.at -= 500
    session.result(call, "Exit code 1", error=True)
    session.say("They fail.")
    records = [early, recorded_by("laptop", tmp_path / "a"), recorded_by("ci", tmp_path / "b")]
    contents = [path.read_bytes() for path in records]

    first = merged(tmp_path / "team", *records)
    for number, order in enumerate(itertools.permutations(records)):
        for record in (*order, order[0]):
            result = merged(tmp_path / f"team{number}", record)
        assert result == first
    assert rows(tmp_path / "team", "select prompt, host, failed_calls from tasks order by at") == [
        ("Add a column.", "laptop", 0), ("Run the tests.", "laptop", 1),
        ("Try another way.", "ci", 0),
    ]  # fmt: skip
    assert set(rows(early, "select id from steps")) < set(
        rows(tmp_path / "team", "select id from steps")
    )
    assert [path.read_bytes() for path in records] == contents
    assert rows(tmp_path / "team0", "select count(*) from _parts") == [(2,)]


def test_a_merged_session_goes_on_growing_from_its_own_file(recorded_by, tmp_path):
    session = ClaudeSession(tmp_path / "a").turn("Add a column.")
    merged(tmp_path / "team", recorded_by("laptop", tmp_path / "a"))
    session.turn("Rename it.")
    ingest_home(tmp_path / "a", tmp_path / "team")
    assert tables(tmp_path / "team") == tables(recorded_by("laptop", tmp_path / "a"))


@pytest.mark.parametrize("code", ["no_record", "not_a_record", "newer_record", "damaged_record"])
def test_one_bad_input_merges_nothing(code, recorded_by, tmp_path):
    ClaudeSession(tmp_path / "a").turn("Add a column.")
    good, bad = recorded_by("laptop", tmp_path / "a"), tmp_path / "bad"
    if code == "not_a_record":
        sqlite3.connect(bad).execute("create table notes (text)").connection.close()
    elif code != "no_record":
        shutil.copy(good, bad)
        newer = code == "newer_record"
        rows(bad, "pragma user_version = 99" if newer else "update _parts set facts = x'00ff'")
    result = run("merge", good, bad, "--db", tmp_path / "team")
    assert (result.exit_code, f"[{code}]" in result.stderr) == (1, True)
    assert not (tmp_path / "team").exists() or not tables(tmp_path / "team")["tasks"]


def test_a_longer_copy_brings_its_later_title(recorded_by, tmp_path):
    session = ClaudeSession(tmp_path / "a").turn("First.")
    session.write({"type": "ai-title", "aiTitle": "Old", "sessionId": session.id})
    early = recorded_by("desk", tmp_path / "a")
    session.turn("Second.").write({"type": "ai-title", "aiTitle": "New", "sessionId": session.id})
    merged(early, recorded_by("laptop", tmp_path / "a"))
    assert rows(early, "select title, host from sessions") == [("New", "desk")]
