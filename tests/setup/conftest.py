"""Here PATH holds only stand-ins, so that no test can reach a real scheduler."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import run

STAND_IN = Path(__file__).with_name("stand_in.py")


class Programs:
    def __init__(self, folder):
        self.folder = folder

    def add(self, *names):
        for name in names:
            (self.folder / name).write_text(f"#!{sys.executable} -IS\n{STAND_IN.read_text()}")
            (self.folder / name).chmod(0o755)

    def job(self, name):
        """The file in which a stand-in keeps what was installed."""
        return self.folder / f"{name}.job"

    def calls(self):
        log = self.folder / "calls"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


@pytest.fixture(autouse=True)
def programs(home, tmp_path, monkeypatch):
    if os.name != "posix":
        pytest.skip("The stand-ins are scripts")
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder))
    return Programs(folder)


@pytest.fixture
def db(tmp_path, monkeypatch):
    """With characters that each shell and scheduler takes for its own."""
    path = tmp_path / "it's 100% $mine" / "record.db"
    monkeypatch.setenv("AGENT_RECORD_DB", str(path))
    return path


@pytest.fixture
def setup(db):
    def set_up(*options, status=0):
        result = run("setup", "--yes", *options)
        assert result.exit_code == status, result.output
        return result.output

    return set_up


@pytest.fixture
def shell(home):
    """Runs a line as a client or cron would, with none of the user's variables."""

    def run_line(line):
        environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
        return subprocess.run(
            ["/bin/sh", "-c", line], input=b"{}", capture_output=True, env=environment, timeout=60
        )

    return run_line
