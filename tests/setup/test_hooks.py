import json
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_record.setup import json_text, state
from agent_record.store.files import writing
from tests.support import ClaudeSession, eventually, rows, run

FOLDERS = ".claude .codex .gemini .qwen .copilot .grok .config/opencode .pi/agent .omp/agent"
NODE = shutil.which("node")
THEIRS = {"matcher": "clear", "hooks": [{"type": "command", "command": "say bye"}]}


def tree(home):
    return {path: path.is_file() and path.read_bytes() for path in home.rglob("*")}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def hook_line(path):
    (entry,) = next(iter(json.loads(path.read_text())["hooks"].values()))
    return entry.get("bash") or entry["hooks"][0]["command"]


def wait_until_saved(db, session):
    eventually(lambda: rows(db, "select id from sessions") == [(session.id,)])
    eventually(lambda: state.load(db, state.LastIngest).has_ended)


def test_from_an_empty_home_a_sessions_end_saves_it(home, db, setup, shell):
    assert "No client was found" in setup("--no-schedule")
    session = ClaudeSession(home).turn("Ship it")
    ran = shell(hook_line(home / ".claude/settings.json"))
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, b"", b"")
    wait_until_saved(db, session)


def test_the_hook_returns_while_the_ingest_waits(home, db, setup, shell):

    setup("--no-schedule")
    session = ClaudeSession(home).turn("Ship it")
    with writing(db):
        assert shell(hook_line(home / ".claude/settings.json")).returncode == 0
    wait_until_saved(db, session)


@pytest.mark.parametrize(
    "file",
    [
        *(".codex/hooks.json", ".gemini/settings.json", ".qwen/settings.json"),
        *(".copilot/hooks/agent-record.json", ".grok/hooks/agent-record.json"),
    ],
)
def test_each_clients_hook_saves(home, db, setup, shell, file):
    (home / file.partition("/")[0]).mkdir()
    setup("--no-schedule")
    assert not (home / ".claude").exists()
    session = ClaudeSession(home).turn("Ship it")
    shell(hook_line(home / file))
    wait_until_saved(db, session)


@pytest.mark.skipif(not NODE, reason="Needs Node.js")
@pytest.mark.parametrize(
    ("file", "fire"),
    [
        (
            ".config/opencode/plugins/agent-record.js",
            "(await plugin.AgentRecord()).event({ event: { type: 'session.idle' } })",
        ),
        (
            ".pi/agent/extensions/agent-record.ts",
            "plugin.default({ on: (name, run) => name === 'session_shutdown' && run() })",
        ),
    ],
)
def test_each_clients_script_saves(home, db, setup, tmp_path, file, fire):
    (home / file).parents[1].mkdir(parents=True)
    setup("--no-schedule")
    session = ClaudeSession(home).turn("Ship it")
    shutil.copy(home / file, tmp_path / "plugin.mjs")
    script = write(tmp_path / "client.mjs", f"import * as plugin from './plugin.mjs';\n{fire};")
    subprocess.run([NODE, script], check=True, timeout=60)
    wait_until_saved(db, session)


def test_twice_changes_nothing_and_remove_undoes_all(home, setup, programs):
    for folder in FOLDERS.split():
        (home / folder).mkdir(parents=True)
    write(home / ".claude/settings.json", '{"model": "opus", "hooks": {}}')
    before = tree(home)
    said = setup("--no-schedule")
    assert said.count("'s hook") == 9 and "/hooks there" in said
    installed = tree(home)
    assert (home / ".claude/settings.json.agent-record.bak").read_bytes() == before[
        home / ".claude/settings.json"
    ]
    assert "All is set up already" in setup("--no-schedule")
    assert tree(home) == installed
    setup("--remove")
    assert tree(home) == before
    assert "nothing to remove" in setup("--remove")
    assert programs.calls() == []


def test_it_asks_first(home, db):
    result = run("setup", "--no-schedule", input="n\n")
    assert result.exit_code == 1 and ".claude/settings.json" in result.output
    assert tree(home) == {} and not db.parent.exists()


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"hooks": {"SessionEnd": [THEIRS], "Stop": [THEIRS]}, "é": 1e400}, indent=4),
        '\ufeff{\r\n\t"a": "\\u00e9 // no comment",\r\n\t"n": 1.50\r\n}\r\n',
        '// mine\n{\n  "a": 1, /* b */\n  "hooks": {"SessionEnd": [ // none\n]} // last\n}',
        " \n",
    ],
)
def test_settings_keep_their_form(home, setup, text):
    path = write(home / ".gemini/settings.json", text)
    setup("--no-schedule")
    after = iter(path.read_bytes().decode())
    assert all(character in after for character in text), "only added to"
    hooks = json_text.loads(path.read_bytes().decode(), has_comments=True)["hooks"]
    assert "ingest --detach" in hooks["SessionEnd"][-1]["hooks"][0]["command"]
    setup("--remove")
    assert path.read_bytes().decode() == text


def test_remove_keeps_what_was_changed_since(home, setup):
    path = write(home / ".claude/settings.json", "{}")
    setup("--no-schedule")
    settings = json.loads(path.read_text()) | {"model": "opus"}
    settings["hooks"]["SessionEnd"][0]["hooks"] += THEIRS["hooks"]
    path.write_text(json.dumps(settings))
    setup("--remove")
    hooks = {"SessionEnd": [{"hooks": THEIRS["hooks"]}]}
    assert json.loads(path.read_text()) == {"hooks": hooks, "model": "opus"}


def test_another_record_replaces_the_hook(home, setup, tmp_path):
    setup("--no-schedule")
    setup("--no-schedule", "--db", tmp_path / "other.db")
    assert hook_line(home / ".claude/settings.json").endswith("other.db")
    setup("--remove")
    assert json.loads((home / ".claude/settings.json").read_text()) == {}


@pytest.mark.parametrize(
    "text",
    [
        *('{"a": 1,}', "// no\n{}", "[]", '{"hooks": []}', '{"hooks": {"SessionEnd": {}}}'),
        "{}".encode("utf-16"),
    ],
)
def test_a_file_that_cannot_be_parsed_is_refused_and_the_rest_goes_ahead(home, setup, text):
    before = write(path := home / ".claude/settings.json", text).read_bytes()
    (home / ".codex").mkdir()
    assert f"{path} was left as it is" in setup("--no-schedule", status=1)
    assert path.read_bytes() == before
    assert (home / ".codex/hooks.json").exists()


def test_a_linked_file_stays_linked_and_keeps_its_mode(home, setup):
    real = write(home / "dotfiles/claude.json", "{}")
    real.chmod(0o640)
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").symlink_to(real)
    setup("--no-schedule")
    assert "ingest" in hook_line(real) and real.stat().st_mode & 0o777 == 0o640


def test_a_moved_folder_is_set_up_and_read_without_its_variable(
    home, db, setup, shell, monkeypatch
):
    (moved := home / "work/.claude").mkdir(parents=True)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(moved))
    setup("--no-schedule")
    session = ClaudeSession(moved.parent).turn("Ship it")
    shell(hook_line(moved / "settings.json"))
    wait_until_saved(db, session)


def test_removing_finds_a_folder_that_a_variable_moved_at_setup(home, setup, monkeypatch):
    (moved := home / "work/.claude").mkdir(parents=True)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(moved))
    setup("--no-schedule")
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    setup("--no-schedule", "--remove")
    assert not list(moved.iterdir())


def test_a_projects_modules_are_not_imported_by_the_hook(home, db, setup, shell):
    setup("--no-schedule")
    write(home / "click.py", "raise SystemExit(3)")
    session = ClaudeSession(home).turn("Ship it")
    assert shell(f"cd; {hook_line(home / '.claude/settings.json')}").returncode == 0
    wait_until_saved(db, session)


def test_an_edited_skill_is_kept(home, setup):
    skill = write(home / ".claude/skills/agent-record/SKILL.md", "Mine")
    assert "is your own" in setup("--no-schedule")
    setup("--remove")
    assert skill.read_text() == "Mine"


def test_a_copy_in_a_cache_is_refused(home, setup, monkeypatch):
    monkeypatch.setattr(sys, "prefix", os.path.join(home, ".cache/uv/archive-v0/x1"))
    assert "uv tool install" in setup("--no-schedule", status=1)
    assert tree(home) == {}


values = st.recursive(
    st.integers() | st.text('"\\/*{}[],: é'),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('"/,}a'), inner),
    max_leaves=8,
)


@given(st.dictionaries(st.text("ab"), values), st.lists(values), st.sampled_from([None, 2, "\t"]))
def test_editing_json_as_text_equals_editing_its_value(others, items, indent):
    text = json.dumps({"hooks": {"E": items}} | others, indent=indent)
    text = json_text.appended(text, ("hooks", "E"), {"new": 1})
    assert json.loads(text) == {"hooks": {"E": [*items, {"new": 1}]}} | others
    for at in range(len(items) + 1):
        left = [item for place, item in enumerate([*items, {"new": 1}]) if place != at]
        expected = ({"hooks": {"E": left}} if left else {}) | others
        assert json.loads(json_text.without(text, ("hooks", "E", at))) == expected
