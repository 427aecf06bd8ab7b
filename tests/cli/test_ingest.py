import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import RECORDINGS, ClaudeSession, copy_home, eventually, rows, run


def test_the_report_says_what_was_read_what_is_missing_and_what_to_run(home):
    session = ClaudeSession(home).turn("Add a column.")
    session.subagent("a1234567").turn("Look.")
    session.write({"type": "weather\x1b[31m"})
    report = run("sync").stdout
    assert "from 2 files (2 claude)" in report
    assert "1 session, 1 subagent, 1 task and 4 steps" in report
    assert re.search(r"change no figure: .*1 no_subagent_metadata", report)
    assert r"1 weather\u001b[31m (claude)" in report
    assert report.index(f"agent-record show {session.id}\n") < report.index("no_subagent")
    assert "Nothing new in 2 files" in run("ingest").stdout


def test_the_report_tells_omp_from_pi(tmp_path):
    report = run("ingest", RECORDINGS / "recorded" / "omp-18.2.3", "--db", tmp_path / "r.db").stdout
    assert "from 12 files (12 omp)" in report


def test_the_report_as_json(tmp_path):
    home = RECORDINGS / "cases" / "gap-unfinished"
    envelope = json.loads(run("ingest", home, "--db", tmp_path / "r.db", "--format", "json").stdout)
    assert (envelope["command"], envelope["ok"]) == ("ingest", True)
    assert {row["kind"]: row["count"] for row in envelope["result"]["rows"]}["unfinished"] == 3


@pytest.mark.parametrize(
    ("variable", "recording", "folder"),
    [
        ("CLAUDE_CONFIG_DIR", "claude-2.1.217", ".claude"),
        ("CODEX_HOME", "codex-0.98.0", ".codex"),
        ("GROK_HOME", "grok-1.0.41", ".grok"),
        ("PI_CODING_AGENT_DIR", "pi-1.11.0", ".pi/agent"),
    ],
)
def test_the_clients_variables_are_honoured(variable, recording, folder, home, monkeypatch):
    db = home / "named.db"
    monkeypatch.setenv("AGENT_RECORD_DB", str(db))
    assert f"Found no transcript in {home}" in run("ingest").stdout
    monkeypatch.setenv(variable, str(copy_home(f"recorded/{recording}", home / "moved") / folder))
    run("ingest")
    assert rows(db, "select distinct client from tasks") == [(recording.partition("-")[0],)]


def test_a_home_is_read_only_where_clients_keep_transcripts(home, tmp_path):
    ClaudeSession(home).turn("Mine.")
    copy_home("cases/worked-example", home / "code" / "fixtures")
    copy_home("cases/worked-example", home / ".claude" / "plugins" / "cache")
    for number, path in enumerate((home, home / ".claude")):
        run("ingest", path, "--db", tmp_path / f"{number}.db")
        assert rows(tmp_path / f"{number}.db", "select prompt from tasks") == [("Mine.",)]


@pytest.mark.parametrize("code", ["no_such_path", "not_a_record"])
def test_a_refusal_creates_and_changes_nothing(code, home, tmp_path):
    ClaudeSession(home).turn("Add a column.")
    folder = tmp_path / "data"
    folder.mkdir()
    (folder / "notes.txt").write_text("Not a database, and long enough to show it." * 9)
    with closing(sqlite3.connect(folder / "other.db")) as other:
        other.executescript("pragma journal_mode = wal; create table tasks (name)")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    attempts = [(home, folder / name) for name in ("notes.txt", "other.db", ".")]
    for path, db in attempts if code == "not_a_record" else [(home / "typo", folder / "new.db")]:
        result = run("ingest", path, "--db", db)
        assert (result.exit_code, f"[{code}]" in result.stderr, result.stdout) == (1, True, "")
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_an_ingest_never_imports_datasette_nor_a_reader_that_it_does_not_need(home):
    ClaudeSession(home).turn("Add a column.")
    command = [sys.executable, "-X", "importtime", "-m", "agent_record", "ingest"]
    cold, again = (subprocess.run(command, capture_output=True, text=True) for _ in range(2))
    assert "1 task" in again.stdout
    assert not re.search(r"\| +datasette", cold.stderr)
    assert not re.search(r"\| +(sqlite_utils|msgspec)", again.stderr)


@pytest.mark.skipif(sys.platform == "win32", reason="the lines are for a POSIX shell")
@pytest.mark.parametrize("pattern", [r'"command": "(.*ingest.*)"', r"(?m)^\S+ \* \* \* \* (.*)"])
def test_the_documented_hook_and_schedule_each_run_an_ingest(pattern, home):
    page = (Path(__file__).parents[2] / "docs" / "keeping-history.md").read_text("utf-8")
    line = re.search(pattern, page)[1]
    (home / ".local" / "bin").mkdir(parents=True)
    (home / ".local" / "bin" / "agent-record").symlink_to(
        Path(sys.executable).with_name("agent-record")
    )
    session = ClaudeSession(home).turn("Add a column.")
    environment = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
    subprocess.run(line, shell=True, check=True, env=environment, input=b"{}")
    assert eventually(lambda: "Add a column." in run("query", "tasks", session.id).stdout)
