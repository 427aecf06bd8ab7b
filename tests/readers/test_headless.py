"""Saved headless output is named for what it is."""

import json
from pathlib import Path

import pytest

from tests.support import RECORDINGS, ClaudeSession, rows, run

OUTPUTS = {
    "claude -p": {"type": "system", "subtype": "init", "session_id": "5e55", "uuid": "1"},
    "qwen": {"type": "system", "session_id": "5e55", "uuid": "1", "qwen_code_version": "0.24.4"},
    "codex exec": {"type": "thread.started", "thread_id": "5e55"},
    "gemini": {"type": "init", "session_id": "5e55", "model": "gemini-3-pro"},
    "opencode run": {"type": "step_start", "sessionID": "ses_5e55", "part": {}},
}


@pytest.mark.parametrize("command", OUTPUTS)
def test_it_is_named_each_time_and_the_command_fails(command, tmp_path):
    saved, db = tmp_path / "run.jsonl", tmp_path / "record.db"
    saved.write_text(f"Warning: no terminal\n{json.dumps(OUTPUTS[command])}\n")
    for _ in range(2):
        result = run("ingest", saved, "--db", db)
        assert result.exit_code == 1
        assert f"it is the saved output of `{command}" in result.output
        assert "the transcript is ~/." in result.output
    assert rows(db, "select count(*) from gaps") == [(0,)]


def test_one_readable_file_or_a_folder_is_a_success(home, tmp_path):
    saved, db = home / "run.jsonl", tmp_path / "record.db"
    saved.write_text(json.dumps(OUTPUTS["codex exec"]))
    assert run("ingest", home, "--db", db).exit_code == 0
    transcript = ClaudeSession(home).turn("Add a column.").path
    for _ in range(2):
        assert run("ingest", saved, transcript, "--db", db).exit_code == 0


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (RECORDINGS / "recorded/gemini-0.57.0/.gemini/tmp/tally/logs.json", "what was typed"),
        ([{"role": "user", "parts": [{"text": "Go."}]}], "Gemini CLI saved"),
        ({"history": [], "authType": "oauth-personal"}, "Gemini CLI saved"),
        ({"info": {"id": "ses_1"}, "messages": []}, "`opencode import`"),
        ([OUTPUTS["claude -p"]], "saved output of `claude -p"),
        ([{"type": "user", "uuid": "1", "sessionId": "5e55"}], "it is a JSON array"),
    ],
)
def test_a_clients_other_json_files_are_named(document, cause, indent, tmp_path):
    document = json.loads(document.read_text()) if isinstance(document, Path) else document
    (saved := tmp_path / "saved.json").write_text(json.dumps(document, indent=indent))
    result = run("ingest", saved, "--db", tmp_path / "record.db")
    assert (result.exit_code, cause in result.output) == (1, True)
