import shlex

import pytest

from agent_record.api.pages.session import resume_command
from tests.support import RECORDINGS


@pytest.mark.parametrize(
    ("project", "command"),
    [
        ("/code/shop", "cd /code/shop && claude --resume a1"),
        ("~/my code", "cd ~/'my code' && claude --resume a1"),
        (
            "C:\\Bo's \u2019; x",
            "Set-Location -LiteralPath 'C:\\Bo''s \u2019\u2019; x'; claude --resume a1",
        ),
        *((odd, "claude --resume a1") for odd in (None, "-P", "/a\nb", "/a\x1b[2J", "/a\\'; x")),
    ],
)
def test_the_folder_is_quoted_or_left_out(project, command):
    assert resume_command("claude", "a1", project) == command


def test_a_folder_stays_one_word():
    folder = "/code/$(x) `y` 'z'; \"w\" *"
    assert shlex.split(resume_command("codex", "a1", folder)) == [
        "cd",
        folder,
        "&&",
        "codex",
        "resume",
        "a1",
    ]


@pytest.mark.parametrize(
    ("client", "session"), [("claude", "--yolo"), ("claude", "a; b"), ("other", "a1"), (None, "a1")]
)
def test_an_odd_id_or_client_has_none(client, session):
    assert resume_command(client, session, "/code") is None


def test_every_recorded_client_has_one():
    clients = {home.name.partition("-")[0] for home in (RECORDINGS / "recorded").iterdir()}
    assert len(clients) >= 5
    assert all(resume_command(client, "a1", None).startswith(client) for client in clients)
