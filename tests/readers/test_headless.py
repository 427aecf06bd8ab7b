"""Saved headless output is named for what it is."""

import json

import pytest

from tests.support import ClaudeSession, rows, run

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
