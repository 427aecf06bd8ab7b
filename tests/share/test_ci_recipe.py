"""Runs the step that docs/sharing.md gives for a CI job."""

import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

from tests.share.support import exported_page
from tests.support import ClaudeSession

PAGE = Path(__file__).parents[2] / "docs" / "sharing.md"


def run_step(home, workspace, temporary):
    (recipe,) = re.findall(r"```yaml\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    _, step, upload = yaml.safe_load(recipe)
    temporary.mkdir()
    workspace.mkdir()
    variables = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "RUNNER_TEMP": str(temporary),
        "GITHUB_STEP_SUMMARY": str(temporary / "summary"),
    }
    command = ["bash", "-e", "-c", step["run"]]  # as GitHub runs it
    subprocess.run(command, cwd=workspace, env=os.environ | variables, check=True)
    return Path(upload["with"]["path"].replace("${{ runner.temp }}", str(temporary)))


def test_the_summary_and_the_artifact_follow_the_sharing_rules(home, tmp_path):
    session = ClaudeSession(home)
    session.cwd = str(home / "shop")
    session.prompt("Fix the cart")
    session.result(session.call("Edit", file_path=f"{session.cwd}/cart.py", new_string="xqdiff"))
    denied = "Permission to use Bash with command deploy xqcommand has been denied."
    session.result(session.call(command="deploy xqcommand"), denied, error=True)
    session.say("xqreply")

    (page,) = run_step(home, home / "shop", tmp_path / "temp").iterdir()
    for shared in ((tmp_path / "temp" / "summary").read_text(), exported_page(page)):
        assert "Fix the cart" in shared
        assert "cart.py" in shared
        assert re.findall(rf"xq(?:diff|command|reply)|{re.escape(str(home))}", shared) == []


def test_it_does_not_fail_a_job_in_which_no_agent_ran(home, tmp_path):
    assert not run_step(home, home / "shop", tmp_path / "temp").exists()
