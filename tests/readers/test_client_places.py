import pytest

from agent_record.sync.discover import discover
from tests.benchmarks.other_clients import WRITERS, Codex, Grok, Omp, Pi, checks, write_home
from tests.readers.client_records import Record
from tests.support import ClaudeSession, copy_home, rows, run


@pytest.mark.parametrize(
    ("writer", "variable", "value", "folder"),
    [
        (Codex, None, None, ".codex/archived_sessions"),
        (Codex, "CODEX_HOME", "{home}/moved", "moved/sessions/2026"),
        (Codex, None, None, "Library/Developer/Xcode/CodingAssistant/codex/sessions/2026"),
        (Grok, "GROK_HOME", "{home}/moved", "moved/sessions/shop/1"),
        (Pi, "PI_CODING_AGENT_DIR", "{home}/moved", "moved/sessions/shop"),
        (Pi, "PI_CODING_AGENT_SESSION_DIR", "~/moved", "moved"),
        (Omp, None, None, ".omp/agent/archive/sessions/shop"),
        (Omp, "PI_CODING_AGENT_DIR", "{home}/moved", "moved/archive/sessions/shop"),
        (Omp, "PI_CONFIG_DIR", ".moved", ".moved/agent/sessions/shop"),
        (Omp, "OMP_PROFILE", "team", ".omp/profiles/team/agent/sessions/shop"),
        (Omp, "XDG_DATA_HOME", "{home}/data", "data/omp/sessions/shop"),
    ],
)
def test_transcripts_are_found_where_the_client_puts_them(
    home, monkeypatch, writer, variable, value, folder
):
    if variable:
        monkeypatch.setenv(variable, value.format(home=home))
    session = writer(home)
    session.prompt("Run the tests.")
    session.path = home / folder / session.path.name
    session.save()
    db = home.parent / "record.db"
    assert run("ingest", "--db", str(db)).exit_code == 0
    assert [row[0] for row in rows(db, "select id from sessions")] == [session.id]


def test_groks_other_logs_are_passed_over(home):
    copy_home("recorded/grok-1.0.41", home)
    assert sorted(discover([home]).files) == sorted(map(str, home.rglob("updates.jsonl")))


@pytest.mark.parametrize("client", WRITERS)
def test_a_generated_home_gives_its_true_totals(home, client):
    totals = write_home(home, client, megabytes=2)
    record = Record(home)
    for check in checks(totals):
        assert [list(row) for row in record.rows(check["sql"])] == check["rows"], check["what"]
    assert record.gaps() == []


COWORK = "Claude/local-agent-mode-sessions/org/account"


@pytest.mark.parametrize(
    ("variable", "folder"),
    [
        (None, ".config/claude"),
        ("XDG_CONFIG_HOME", "claude"),
        (None, "Library/Developer/Xcode/CodingAssistant/ClaudeAgentConfig"),
        (None, f"Library/Application Support/{COWORK}/local_1/.claude"),
        (None, f".config/{COWORK}/agent/local_1/.claude"),
        ("APPDATA", f"{COWORK}/local_1/.claude"),
        ("LOCALAPPDATA", f"Packages/Claude_pzs8/LocalCache/Roaming/{COWORK}/local_1/.claude"),
    ],
)
def test_claude_code_is_found_inside_other_programs(home, monkeypatch, variable, folder):
    base = home / "moved" if variable else home
    if variable:
        monkeypatch.setenv(variable, str(base))
    session = ClaudeSession(home).turn("Draft the summary.")
    (base / folder).parent.mkdir(parents=True)
    (home / ".claude").rename(base / folder)
    db = home.parent / "record.db"
    assert run("ingest", "--db", db).exit_code == 0
    assert rows(db, "select session from tasks") == [(session.id,)]
