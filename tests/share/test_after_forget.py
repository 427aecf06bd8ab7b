"""Forgetting only ever hides more."""

import platform

import pytest

from tests.publish.command import publish, published
from tests.share.support import refusal, shared_rows, snapshot
from tests.support import START, ClaudeSession, ingest_home, rows, run


def forget(db, session):
    assert run("forget", session.id, "--yes", "--db", db).exit_code == 0


def session_in(home, folder, prompt="Go", **options):
    session = ClaudeSession(home, folder, **options)
    session.cwd = folder
    return session.turn(prompt)


def test_ids_names_and_titles_that_were_withheld_stay_so(home, tmp_path, monkeypatch):
    db, unread = tmp_path / "record.db", ClaudeSession(home, "unread")
    gone = ClaudeSession(home, "gone")
    gone.cwd = "/home/wumpuson/vault"
    gone.line("user", message={"content": "Go"}, forkedFrom={"sessionId": unread.id})
    gone.turn("Secret").subagent("a1234567890abcdef").turn("Look")
    with monkeypatch.context() as patch:
        patch.setattr(platform, "node", lambda: "quux-7.corp.example")
        ingest_home(home, db)
    fork = gone.fork("fork", forkedFrom={"sessionId": gone.id}, cwd="/home/dev/shop")
    fork.turn(f"See {gone.id} {unread.id} agent-a1234567890abcdef of wumpuson on quux-7")
    fork.write({"type": "custom-title", "customTitle": "Secret", "sessionId": fork.id})
    fork.prompt("Copy the keys")
    fork.result(fork.call("Read", file_path="/home/wumpuson/vault/keys.py"))
    ingest_home(home, db)

    def shared():
        sql = "select title, prompt from tasks join sessions on id = session"
        return shared_rows(db, sql, project="shop")

    hidden = [(None, "See [session] [session] agent-[session] of [user] on [host]")]
    assert shared() == hidden
    forget(db, gone)
    assert shared() == hidden


@pytest.mark.parametrize("choice", ["prefix", "id", "project", "text", "time", "all"])
def test_publishing_again_withdraws_the_only_session(home, tmp_path, choice):
    gone = session_in(home, "/home/dev/api", "Buy zanzibar")
    if choice != "all":
        session_in(home, "/home/dev/other", at=START - 10**9)
    db, site = ingest_home(home, tmp_path / "record.db"), tmp_path / "site"
    options = {
        "prefix": ["--session", gone.id[:5]], "id": ["--session", gone.id], "all": [],
        "project": ["--project", "api"], "text": ["--project", "ap"],
        "time": ["--since", "2026-10-12"],
    }[choice]  # fmt: skip
    publish(db, site, *options)
    part = snapshot(db, tmp_path / "part.db", *options)
    assert "zanzibar" in published(site)

    forget(db, gone)
    for _ in range(2):
        assert "Published 0 tasks" in publish(db, site, *options).output
        assert rows(snapshot(db, part, *options), "select * from sessions") == []
    assert gone.id not in published(site)
    assert "zanzibar" not in published(site)
    assert "Error" in refusal("snapshot", "--db", db, "-o", tmp_path / "new.db", *options)


@pytest.mark.parametrize("name", ["api", "/home/dev/api", "~/api"])
def test_a_forgotten_projects_name_does_not_pass_to_a_longer_one(home, tmp_path, name):
    gone = session_in(home, "/home/dev/api")
    session_in(home, "/home/dev/api-secrets", "Buy zanzibar")
    session_in(home, "/home/dev/shop", "Sort the rows")
    db = ingest_home(home, tmp_path / "record.db")
    forget(db, gone)
    found = shared_rows(db, "select prompt from tasks", project=[name, "shop"])
    assert found == [("Sort the rows",)]
