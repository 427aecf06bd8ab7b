"""A record that is damaged, cut short, read-only or on a full disk loses nothing more."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from agent_record.sync import upkeep
from tests.support import ClaudeSession, ingest_home, rows, run, tables


@pytest.fixture
def db(home, tmp_path):
    ClaudeSession(home, "hurt").turn("Buy zanzibar.")
    ClaudeSession(home, "sound").turn("Sort the rows.")
    return ingest_home(home, tmp_path / "data" / "record.db")


def damage(db, session, how):
    ((facts,),) = rows(db, "select facts from _parts where thread = ?", session.id)
    middle = len(facts) // 2
    spoilt = {
        "cut": facts[:middle],
        "flipped": facts[:middle] + bytes([facts[middle] ^ 1]) + facts[middle + 1 :],
        "text": "oops",
    }
    rows(db, "update _parts set facts = ? where thread = ?", spoilt[how], session.id)


def prompts(db):
    return [prompt for (prompt,) in rows(db, "select prompt from tasks order by 1")]


@pytest.mark.parametrize("how", ["cut", "flipped", "text"])
def test_a_damaged_session_is_named_and_keeps_its_rows_while_the_rest_is_saved(how, home, db):
    hurt = ClaudeSession(home, "hurt")
    hurt.path.unlink()
    damage(db, hurt, how)
    ClaudeSession(home, "new").turn("Add a column.")
    for _ in range(2):
        result = run("ingest", home, "--db", db)
        assert f"session {hurt.id} is damaged" in " ".join(result.output.split())
        assert prompts(db) == ["Add a column.", "Buy zanzibar.", "Sort the rows."]
    assert run("forget", hurt.id, "--db", db, "--yes").exit_code == 0
    assert prompts(db) == ["Add a column.", "Sort the rows."]
    assert "is damaged" not in run("ingest", home, "--db", db).output


def test_a_damaged_session_is_mended_from_its_transcript(home, db, tmp_path):
    hurt = ClaudeSession(home, "hurt", at=2 * 10**12)
    damage(db, hurt, "cut")
    hurt.count = 100
    hurt.turn("Sell it.")
    assert "is damaged" not in run("ingest", home, "--db", db).output
    assert tables(db) == tables(ingest_home(home, tmp_path / "cold.db"))


def test_a_damaged_session_is_mended_from_a_backup(home, db, tmp_path):
    hurt = ClaudeSession(home, "hurt")
    backup = shutil.copy(db, tmp_path / "backup.db")
    hurt.path.unlink()
    damage(db, hurt, "cut")
    assert "is damaged" in run("ingest", home, "--db", db).output
    assert run("merge", backup, "--db", db).exit_code == 0
    assert "is damaged" not in run("ingest", home, "--db", db).output
    assert prompts(db) == ["Buy zanzibar.", "Sort the rows."]


@pytest.mark.parametrize("lost", [1, 5000, 8192, 100_000])
def test_a_record_that_was_cut_short_is_not_written_to(lost, home, db):
    db.write_bytes(cut := db.read_bytes()[:-lost] if lost > 1 else db.read_bytes()[:4000])
    ClaudeSession(home, "new").turn("Add a column.")
    result = run("ingest", home, "--db", db)
    assert (result.exit_code, "cut short" in result.stderr) == (1, True)
    assert db.read_bytes() == cut


def test_forget_with_no_room_to_vacuum_says_what_it_did_and_blocks_nothing(home, db, monkeypatch):
    class Full:
        def __init__(self, db):
            self.db = db

        def execute(self, sql):
            if sql == "vacuum":
                with closing(sqlite3.connect("")) as tiny:
                    tiny.executescript("pragma max_page_count = 1; create table t (x)")
            return self.db.execute(sql)

    rewrite = upkeep._rewrite_file
    with monkeypatch.context() as patch:
        patch.setattr(upkeep, "_rewrite_file", lambda db: rewrite(Full(db)))
        result = run("forget", ClaudeSession(home, "hurt").id, "--db", db, "--yes")
        assert (result.exit_code, result.stdout.count("Forgotten.")) == (0, 1)
        assert "no room" in result.stderr
        ClaudeSession(home, "new").turn("Add a column.")
        assert prompts(ingest_home(home, db)) == ["Add a column.", "Sort the rows."]
    assert "no room" not in run("ingest", home, "--db", db).output
    assert b"zanzibar" not in db.read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="needs file modes, and setpriv for root")
@pytest.mark.parametrize("has_wal", [False, True])
def test_a_record_in_a_read_only_folder_is_queried_exported_and_merged(has_wal, home, db, tmp_path):
    folder = tmp_path / "backup"
    with closing(sqlite3.connect(db)) as server:
        server.execute("select * from steps").fetchall()
        ClaudeSession(home, "new").turn("Add a column.")
        ingest_home(home, db)
        if has_wal:
            shutil.copytree(db.parent, folder, ignore=shutil.ignore_patterns("*-shm"))
    if not has_wal:
        shutil.copytree(db.parent, folder)
    for path in (*folder.iterdir(), folder):
        path.chmod(0o500)
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def command(*words, program="agent_record"):
        words = [*as_user, sys.executable, "-m", program, *words]
        return subprocess.run(words, capture_output=True, text=True, check=True).stdout

    copy = folder / db.name
    assert "Add a column." in command("query", "search", "column", "--db", copy)
    command("snapshot", "--db", copy, "-o", tmp_path / "shared.db")
    assert "Add a column." in command("export", "otlp", "--db", copy, "-o", "-")
    command("publish", "static", copy, "-o", tmp_path / "site", program="datasette")
    command("merge", copy, "--db", tmp_path / "team.db")
    assert prompts(tmp_path / "shared.db") == prompts(tmp_path / "team.db") == prompts(db)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the size of files")
def test_a_record_on_a_full_disk_is_queried(db):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))"
    program = f"{full}; from agent_record.cli import main; main()"
    words = [sys.executable, "-B", "-c", program, "query", "search", "rows", "--db", db]
    for _ in range(2):  # the first leaves side files that it could not fill
        assert "Sort the rows." in subprocess.run(words, capture_output=True, text=True).stdout
