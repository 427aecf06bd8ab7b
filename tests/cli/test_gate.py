import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from agent_record.gate.hook import for_windows
from agent_record.times import to_iso
from tests.support import ClaudeSession, ingest_home, rows, run

pytestmark = pytest.mark.skipif(os.name != "posix", reason="The hooks here are shell scripts")

BIN = Path(sys.executable).parent
GATE = [str(BIN / "agent-record"), "gate"]
LOG = ".claude/plugins/data/agent-record/events.jsonl"
INPUT = json.dumps(
    {"session_id": "s1", "cwd": "/nowhere", "hook_event_name": "PreToolUse"}
).encode()


def gate(script, given=INPUT):
    return subprocess.run([*GATE, "g", "--", "sh", "-c", script], input=given, capture_output=True)


def logged(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def says(**answer):
    return f"echo '{json.dumps(answer)}'"


def specifically(**answer):
    return says(hookSpecificOutput={"hookEventName": "PreToolUse", **answer})


@pytest.mark.parametrize(
    ("script", "decision", "reason"),
    [
        ("true", "allow", "pass"),
        ("echo Looks fine; echo '[1]' >&2", "allow", "pass"),
        (specifically(permissionDecision="allow"), "allow", "pass"),
        (says(hookSpecificOutput=[], decision={}), "allow", "hook_error"),
        (specifically(permissionDecision="ask"), "allow", "ask"),
        ("exit 1", "allow", "hook_error"),
        ("echo '{\"decision\": '", "allow", "hook_error"),
        ("kill -TERM $$", "allow", "hook_error"),
        ("kill -KILL $$", "allow", "hook_error"),
        ("echo Not on main >&2; exit 2", "deny", "Not on main"),
        (specifically(permissionDecision="allow") + "; exit 2", "deny", "blocked"),
        (specifically(permissionDecision="deny", permissionDecisionReason="No"), "deny", "No"),
        (says(decision="block", reason="Tests fail"), "deny", "Tests fail"),
        (says(**{"continue": False, "stopReason": "Enough"}), "deny", "Enough"),
        (r"printf '\377 TOKEN=abc123def456' >&2; exit 2", "deny", "\ufffd TOKEN=[masked]"),
    ],
)
def test_the_hook_answers_as_it_does_alone_and_is_logged(home, script, decision, reason):
    alone = subprocess.run(["sh", "-c", script], input=INPUT, capture_output=True)
    wrapped = gate(script)
    assert (wrapped.returncode, wrapped.stdout, wrapped.stderr) == (
        alone.returncode,
        alone.stdout,
        alone.stderr,
    )
    assert [(line["decision"], line["reason"]) for line in logged(home / LOG)] == [
        (decision, reason)
    ]


def test_the_line_names_the_subagent_and_the_repository_and_is_private(home):
    (home / "shop/.git").mkdir(parents=True)
    cwd = str(home / "shop/src")
    before = to_iso(int(time.time() * 1000))
    gate("true", json.dumps({"session_id": "s1", "agent_id": "a7", "cwd": cwd}).encode())
    (line,) = logged(home / LOG)
    assert before <= line.pop("ts") <= to_iso(int(time.time() * 1000))
    assert line == {
        "v": 1, "event": "gate", "session": "s1", "agent": "a7", "cwd": cwd, "gate": "g",
        "decision": "allow", "reason": "pass", "repo": str(home / "shop"),
    }  # fmt: skip
    assert (home / LOG).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("variable", "log"),
    [("CLAUDE_PLUGIN_DATA", "events.jsonl"), ("CLAUDE_CONFIG_DIR", LOG.removeprefix(".claude/"))],
)
def test_the_clients_variables_move_the_log(home, monkeypatch, variable, log):
    monkeypatch.setenv(variable, str(home / "elsewhere"))
    gate("true")
    assert len(logged(home / "elsewhere" / log)) == 1
    assert not (home / ".claude").exists()


@pytest.mark.parametrize("script", ["tee /dev/stderr", "true"])
def test_large_input_passes_and_is_logged_whether_the_hook_reads_it_or_not(home, script):
    given = json.dumps({"tool_input": "é" * 500_000, "session_id": "s1"}).encode() + b"\r\n"
    wrapped = gate(script, given)
    assert wrapped.stdout == wrapped.stderr == (b"" if script == "true" else given)
    assert logged(home / LOG)[0]["session"] == "s1"


def test_the_hooks_own_options_are_left_to_it(home):
    words = ["--help", "--", "-h", "a b"]
    output = subprocess.check_output([*GATE, "g", "--", "printf", "<%s>", *words], input=INPUT)
    assert output == b"<--help><--><-h><a b>"


@pytest.mark.parametrize("given", [INPUT, b"", b"\xff not JSON", b"[]", b"{}"])
def test_a_line_that_cannot_be_written_changes_nothing(home, given):
    if given == INPUT:
        (home / ".claude").write_text("a file, where the folder should be")
    wrapped = gate("cat; echo No >&2; exit 2", given)
    assert (wrapped.returncode, wrapped.stdout, wrapped.stderr) == (2, given, b"No\n")
    assert not (home / LOG).exists()


def test_a_missing_hook_fails_as_in_a_shell(home):
    wrapped = subprocess.run([*GATE, "g", "--", "./gone.sh"], input=INPUT, capture_output=True)
    assert (wrapped.returncode, wrapped.stdout) == (127, b"")
    assert b"./gone.sh: No such file" in wrapped.stderr
    assert logged(home / LOG)[0]["reason"] == "hook_error"


@pytest.mark.parametrize("words", [[], ["g"], ["g", "--"], ["--oops", "g", "--", "true"]])
def test_a_mistyped_gate_is_refused_without_blocking_the_agent(home, words):
    wrapped = subprocess.run([*GATE, *words], input=INPUT, capture_output=True)
    assert wrapped.returncode == 1
    assert b"NAME -- COMMAND" in wrapped.stderr


def test_output_is_not_held_back_and_a_signal_reaches_the_hook(home):
    script = "trap 'exit 7' TERM; echo ready; while :; do sleep 0.05; done"
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [*GATE, "g", "--", "sh", "-c", f"sleep 0.2; {script}"], **pipes
    ) as wrapped:
        assert wrapped.stdout.readline() == b"ready\n"
        wrapped.send_signal(signal.SIGTERM)
        assert wrapped.wait(10) == 7


def test_hooks_that_run_at_once_write_whole_lines(home):
    names = [f"{number:02}" * 5000 for number in range(12)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    running = [subprocess.Popen([*GATE, name, "--", "cat"], **pipes) for name in names]
    for wrapped in running:
        wrapped.stdin.write(INPUT)
        wrapped.stdin.close()
    assert {wrapped.wait() for wrapped in running} == {0}
    assert sorted(line["gate"] for line in logged(home / LOG)) == names


def test_the_examples_in_the_docs_end_up_in_the_trace(home, tmp_path):
    page = (Path(__file__).parents[2] / "docs/hooks.md").read_text()
    examples = dict(re.findall(r"(?s)```(\w+)\n(.*?)```", page))
    session = ClaudeSession(home).turn("Ship it")
    (home / "no-force-push.sh").write_text(examples["sh"])
    environment = os.environ | {
        "CLAUDE_PROJECT_DIR": str(home),
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
    }

    def hook(command, **fields):
        given = json.dumps({"session_id": session.id, "cwd": str(home), **fields})
        return subprocess.run(command, input=given, text=True, env=environment).returncode

    setting = json.loads(examples["json"])["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    assert hook(["sh", "-c", setting], tool_input={"command": "git push --force"}) == 2
    assert hook(["sh", "-c", setting], tool_input={"command": "git push"}) == 0
    assert hook([sys.executable, "-c", examples["python"]], last_assistant_message="APPROVED") == 0

    db = ingest_home(home, tmp_path / "record.db")
    sql = "select gate, outcome, code, verdict from steps where step in ('gate', 'verdict')"
    assert rows(db, f"{sql} order by at") == [
        ("no-force-push", "refused", "Force pushes are not allowed", None),
        ("no-force-push", "ok", None, None),
        (None, "ok", None, "accept"),
    ]


@pytest.mark.parametrize("before", [[], ["STATUS=2"]])
def test_a_hook_that_only_a_shell_would_start_still_blocks(home, before):
    hook = home / "hook.sh"
    hook.write_text('#!/bin/sh\nexit "$STATUS"\n' if before else "exit 2\n")
    hook.chmod(0o755)
    assert subprocess.run([*GATE, "g", "--", *before, hook], input=INPUT).returncode == 2
    assert [line["decision"] for line in logged(home / LOG)] == ["deny"]


def test_the_gates_of_other_clients_reach_their_sessions(home, tmp_path, monkeypatch):
    recorded = Path(__file__).parents[1] / "recordings/recorded"
    for client in ("codex", "grok"):
        shutil.copytree(max(recorded.glob(f"{client}-*/.{client}")), home / f".{client}")
    db = ingest_home(home, tmp_path / "record.db")
    sql = "select client, min(id) from sessions where id != root group by 1 order by 1"
    (_, codex), (_, grok) = rows(db, sql)
    monkeypatch.setenv("CLAUDE_PLUGIN_DATA", str(home / ".codex/plugins/data/guard"))
    agent, _, root = codex.partition("@")
    event = {"hook_event_name": "PreToolUse", "turn_id": "t", "session_id": root, "agent_id": agent}
    gate("echo No >&2; exit 2", json.dumps(event).encode())
    event = {"hookEventName": "pre_tool_use", "sessionId": grok.partition("@")[0]}
    gate(says(decision="deny", reason="Never"), json.dumps(event).encode())
    sql = "select subagent, outcome, code from steps where step = 'gate' order by at"
    assert rows(ingest_home(home, db), sql) == [
        (codex, "refused", "No"),
        (grok, "refused", "Never"),
    ]


def test_gates_reach_the_record_when_the_plugins_folder_is_moved(home, tmp_path, monkeypatch):
    session = ClaudeSession(home).turn("Ship it")
    data = tmp_path / "moved/data/guard"
    monkeypatch.setenv("CLAUDE_CODE_PLUGIN_CACHE_DIR", str(tmp_path / "moved"))
    monkeypatch.setenv("CLAUDE_PLUGIN_DATA", str(data))
    gate("true", json.dumps({"session_id": session.id}).encode())
    data.mkdir(parents=True)
    (data / "events.jsonl").write_text(json.dumps(logged(home / LOG)[0] | {"gate": "own"}) + "\n")
    (data / "cache.jsonl").write_text('{"other": 1}\n')
    assert "cache.jsonl" not in run("ingest", "--db", tmp_path / "record.db").output
    sql = "select gate from steps where step = 'gate' order by gate"
    assert rows(tmp_path / "record.db", sql) == [("g",), ("own",)]


def test_on_windows_a_script_goes_to_git_bash_and_a_program_starts_by_its_path(home, monkeypatch):
    (hook := home / "my hook.sh").write_text('#!/bin/sh\necho "$A<$1>"; exit 2\n')
    (program := home / "npx.cmd").touch()
    for each in (hook, program):
        each.chmod(0o755)
    command = for_windows(["A=x y", str(hook), "it's $HOME"])
    ran = subprocess.run(command, capture_output=True)
    assert (Path(command[0]).name, ran.returncode, ran.stdout) == ("sh", 2, b"x y<it's $HOME>\n")
    monkeypatch.setenv("PATH", str(home))
    assert for_windows(["npx.cmd", "lint"]) == [str(program), "lint"]
    assert for_windows(["a.ps1", "b"]) == ["powershell", "-NoProfile", "-File", "a.ps1", "b"]
