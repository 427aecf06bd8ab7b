"""`datasette publish static`: what it says, and what reaches the files."""

import socket

import pytest
from click.testing import CliRunner
from datasette.cli import cli

from agent_record.api.pages.reports import REPORTS
from tests.api.scripts import new_home, record_of, start
from tests.publish.command import files_in, publish, published
from tests.support import ClaudeSession, ingest_home

# In pieces, so that no scanner takes this file for a leak.
SECRETS = ("ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8", "AKIA" + "Q3ZK7XW2M5RT6YBN")
USER = "mallory"
UNCHOSEN = ("unchosen-session", "skunkworks", "zeppelin", "secret-gate", "SecretAgent")


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    home = new_home()
    agent = start(home, "chosen-session", title="Rotate the keys")
    agent.cwd = agent.shared["cwd"] = f"/home/{USER}/shop"
    agent.ask(f"Deploy with {SECRETS[0]} from /home/{USER}/.env. {'More words. ' * 60}Prompt-tail.")
    agent.read("config.py")
    command = f"AWS_ACCESS_KEY_ID={SECRETS[1]} /Users/{USER}/bin/deploy --whole-command"
    agent.bash(command, error=f"Bad key {SECRETS[1]} in C:\\Users\\{USER}\\keys")
    child = agent.spawn("Explore", "Find the key", f"Look for {SECRETS[0]} in ~{USER}.")
    child.say(f"It is in /home/{USER}/.claude/projects/-home-{USER}-shop.")
    agent.join(child)
    agent.say(f"The-reply: {SECRETS[0]} is revoked.")

    other = start(home, "unchosen-session", "skunkworks", days_ago=3, title="The zeppelin")
    other.ask("Design the zeppelin.")
    other.gated("git push zeppelin", "secret-gate", "zeppelin", "No zeppelin.")
    other.join(other.spawn("SecretAgent", "zeppelin", "zeppelin"))
    other.say("The zeppelin flies.")
    return record_of(home, tmp_path_factory.mktemp("publish") / "record.db")


@pytest.mark.parametrize("text", ["none", "brief", "full"])
@pytest.mark.parametrize(
    "choice", [("--session", "chosen"), ("--project", "shop"), ("--since", "2024-10-03")]
)
def test_nothing_planted_is_in_any_byte(record, tmp_path, text, choice):
    assert publish(record, tmp_path, "--text", text, *choice).exit_code == 0

    site = published(tmp_path)
    assert "chosen-session" in site
    private = (*SECRETS, USER, *UNCHOSEN, f'"{socket.gethostname()}"', str(record.parent))
    assert [word for word in private if word in site] == []


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        (("--text", "none"), 0),
        ((), 3),
        (("--text", "full"), 6),
    ],
)
def test_each_level_of_text_adds_to_the_last(record, tmp_path, options, shown):
    publish(record, tmp_path, *options)
    texts = ["Rotate the keys", "Deploy with", "config.py"]
    texts += ["Prompt-tail", "--whole-command", "The-reply"]
    assert [text for text in texts if text in published(tmp_path)] == texts[:shown]


def test_it_says_what_it_published_and_who_can_read_it(record, tmp_path):
    said = publish(record, tmp_path).output
    assert "2 tasks of 2 sessions" in said
    assert "brief" in said
    assert "Anyone with the URL can read" in said


def test_publishing_again_removes_what_is_no_longer_chosen(record, tmp_path):
    again, fresh = tmp_path / "again", tmp_path / "fresh"
    publish(record, again, "--text", "full")
    assert "zeppelin" in published(again)

    assert "Removed" in publish(record, again, "--session", "chosen").output
    publish(record, fresh, "--session", "chosen")
    assert files_in(again) == files_in(fresh)


@pytest.mark.parametrize(
    "options", [("--session", "nobody"), ("--since", "2099-01-01"), ("--since", "yesterday-ish")]
)
def test_a_refused_run_leaves_the_old_site(record, tmp_path, options):
    publish(record, tmp_path)
    before = files_in(tmp_path)

    result = publish(record, tmp_path, *options)
    assert result.exit_code != 0
    assert "Error" in result.stderr
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("content", [None, b"", b"not a database, but long enough to look at"])
def test_what_is_not_a_record_is_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "other.db").write_bytes(content)
    result = publish(tmp_path / "other.db", tmp_path / "site")

    assert result.exit_code == 1
    assert result.stderr.startswith("Error [")
    assert not (tmp_path / "site").exists()


def test_many_small_sessions_share_files(tmp_path):
    home = new_home()
    for number in range(300):
        agent = start(home, f"session-{number}")
        agent.ask("Say hello.")
        agent.say("Hello.")
    publish(record_of(home, tmp_path / "record.db"), tmp_path / "site")

    assert len(list((tmp_path / "site/record/data").iterdir())) < 30 + len(REPORTS)


def test_ids_of_what_stays_behind_are_hidden_in_any_case(home, tmp_path):
    other = ClaudeSession(home, "other").turn("Stay behind.")
    other.subagent("a1234567890abcdef").turn("Look.")
    chosen = ClaudeSession(home).turn(f"See {other.id.upper()} and a1234567890abcdef.")
    publish(ingest_home(home, tmp_path / "record.db"), tmp_path / "site", "--session", chosen.id)
    assert "See [session] and [session]." in published(tmp_path / "site")


def test_with_no_file_named_it_publishes_your_own_record(record, tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_RECORD_DB", str(record))
    assert CliRunner().invoke(cli, ["publish", "static", "-o", str(tmp_path)]).exit_code == 0
    assert "Rotate the keys" in published(tmp_path)
