import os
import signal
import sqlite3
import subprocess
import sys

import pytest

from agent_record.sync.merge_folder import Inbox
from tests.share.support import snapshot
from tests.support import ClaudeSession, eventually, ingest_home, rows, run


@pytest.fixture
def taken(tmp_path):
    def taken(name, *options):
        session = ClaudeSession(tmp_path / name, name)
        for number in range(40):
            session.turn(f"Task {number} of {name}")
        db = ingest_home(session.home, tmp_path / name / "record.db")
        return snapshot(db, tmp_path / name / "part.db", *options)

    (tmp_path / "shared" / "ci").mkdir(parents=True)
    return taken


def hosts(db):
    return [host for (host,) in rows(db, "select distinct host from sessions order by 1")]


@pytest.mark.parametrize("how", ["empty", "header", "cut", "zeros"])
def test_a_half_copied_file_waits_and_the_rest_go_in(taken, tmp_path, how):
    shared, whole = tmp_path / "shared", taken("noor").read_bytes()
    half = whole[: len(whole) // 2]
    parts = {"empty": b"", "header": whole[:9], "cut": half, "zeros": half.ljust(len(whole), b"\0")}
    (shared / "noor.db").write_bytes(parts[how])
    (shared / ".noor.db").write_bytes(whole)
    taken("mira").rename(shared / "ci" / "mira.db")
    sqlite3.connect(shared / "notes.db").execute("create table notes (text)").connection.close()

    result = run("merge", shared, "--db", shared / "team.db")
    assert (result.exit_code, hosts(shared / "team.db")) == (0, ["mira"])
    assert "noor.db for later" in result.stderr
    assert "notes.db is not an agent record" in result.stderr
    assert (shared / "noor.db").read_bytes() == parts[how]

    (shared / "noor.db").write_bytes(whole)
    assert "Merged 2 records" in run("merge", shared, "--db", shared / "team.db").stdout
    assert hosts(shared / "team.db") == ["mira", "noor"]


def test_one_teammates_broken_file_does_not_stop_the_others(taken, tmp_path):
    shared = tmp_path / "shared"
    for name in ("ana", "mira"):
        taken(name).rename(shared / f"{name}.db")
    sqlite3.connect(shared / "ana.db").execute("drop table _parts").connection.close()
    result = run("merge", shared, "--db", tmp_path / "team.db")
    assert (result.exit_code, hosts(tmp_path / "team.db")) == (0, ["mira"])
    assert "ana.db is damaged" in result.stderr


def test_a_private_file_is_merged_once_it_may_be_read(taken, tmp_path, monkeypatch):
    file, told, access = taken("noor").rename(tmp_path / "shared/noor.db"), [], os.access

    def as_a_teammate(path, mode):
        return file.stat().st_mode & 0o004 if path == file else access(path, mode)

    monkeypatch.setattr(os, "access", as_a_teammate)
    inbox = Inbox(tmp_path / "team.db", told.append, with_content=False)
    assert inbox.take([file.parent]) == [] and "you may not read it" in told[0]
    file.chmod(0o644)
    assert inbox.take([file.parent]) == [file]


def test_watching_merges_each_file_and_its_content_once_they_are_whole(taken, tmp_path):
    shared, team, log = tmp_path / "shared", tmp_path / "team.db", tmp_path / "log"
    part = taken("noor", "--content")
    content = part.with_name("part.db-content").read_bytes()
    part.rename(shared / "noor.db")
    (shared / "noor.db-content").write_bytes(content[:-4000])
    command = ["-m", "agent_record", "merge", shared, "--db", team, "--watch", "--content"]
    with log.open("w") as output:
        process = subprocess.Popen([sys.executable, *command], stdout=output, stderr=output)
    try:
        assert eventually(lambda: "Merged 0 records" in log.read_text())
        (shared / "noor.db-content").write_bytes(content)
        assert eventually(lambda: "40 tasks (+40)" in log.read_text())
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    finally:
        process.kill()
    assert log.read_text().count("for later") == 1
    assert rows(f"{team}-content", "select count(*) from chunks") == [(1,)]
