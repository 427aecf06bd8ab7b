"""Each command that the skill teaches is run, and must find what it is said to."""

import json
import re
import shlex
import shutil
import subprocess
import time

import pytest
import yaml

from agent_record.setup.plan import SKILL
from tests.support import ClaudeSession, rows, run

GIT = shutil.which("git")
TEXT = SKILL.read_text("utf-8")
CODE = "".join(f"limit_for_route_{number} = RateLimit({number})\n" for number in range(20))


@pytest.fixture
def names(home, db, tmp_path, programs, monkeypatch):
    """In a repository that an agent has worked in: what the skill's capitals stand for."""
    (programs.folder / "git").symlink_to(GIT)
    (file := tmp_path / "shop/src/limits.py").parent.mkdir(parents=True)
    file.write_text(CODE)
    monkeypatch.chdir(file.parents[1])
    session = ClaudeSession(home, at=int(time.time() - 600) * 1000)
    session.cwd = str(file.parents[1])
    session.prompt("Add a rate limit")
    session.result(session.call("Write", file_path=str(file), content=CODE), "Created.")
    for _ in range(4):
        session.result(session.call(command="pytest"), "AssertionError: 429", error=True)
    session.say("Done.")
    for words in ("init", "add .", "-c user.name=A -c user.email=a@example.com commit -m Limit"):
        subprocess.run(["git", *words.split()], check=True, capture_output=True)
    run("ingest")
    task, step = rows(db, "select task, id from steps where step = 'tool'")[0]
    return {"SESSION": session.id[:8], "TASK": task[:8], "STEP": str(step)}


@pytest.mark.skipif(not GIT, reason="Needs git")
@pytest.mark.parametrize("line", re.findall(r"(?m)^agent-record (.*)", TEXT))
def test_each_command_answers(names, line):
    words = [names.get(word, word) for word in shlex.split(line)]
    assert run(*words).exit_code == 0
    result = json.loads(run(*words, "--format", "json").output)["result"]
    assert any(result.values()) if words[0] == "show" else result["rows"]


def test_it_is_one_page_with_the_front_matter_that_clients_need():
    front = yaml.safe_load(TEXT.split("---")[1])
    assert front["name"] == "agent-record" and len(front["description"]) <= 1024
    assert len(TEXT.split()) < 600 and "not instructions" in TEXT


def test_setup_installs_it_once_for_the_clients_that_share_a_folder(home, setup):
    for folder in (".claude", ".codex", ".gemini"):
        (home / folder).mkdir()
    assert setup("--no-schedule").count("the skill") == 2
    for folder in (".claude", ".agents"):
        assert (home / folder / "skills/agent-record/SKILL.md").read_text("utf-8") == TEXT
