import os
from importlib.metadata import version

import pytest
from hypothesis import settings

CLIENT_VARIABLES = (
    "CLAUDE_",
    "CODEX_",
    "GROK_",
    "PI_",
    "OMP_",
    "GEMINI_",
    "OPENCODE_",
    "QWEN_",
    "COPILOT_",
    "XDG_",
    "AGENT_RECORD_",
)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_report_header():
    return f"Datasette {version('datasette')}"


@pytest.fixture(autouse=True, scope="session")
def away_from_real_transcripts(tmp_path_factory):
    """No test, nor a fixture of any scope, sees the home or the client settings of its user."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(CLIENT_VARIABLES):
                patch.delenv(name)
        scratch = str(tmp_path_factory.mktemp("home"))
        for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
            patch.setenv(name, scratch)
        yield


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty folder that is HOME for this test."""
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    return folder
