import shutil

import pytest

from tests.support import ClaudeSession, rows, run


@pytest.fixture
def shared(home, setup, tmp_path):
    ClaudeSession(home).turn("Ship it")
    diary = ClaudeSession(home, "two")
    diary.cwd = "/home/dev/diary"
    diary.turn("Dear diary")
    folder = tmp_path / "team"
    setup("--no-schedule", "--share", folder, "--project", "shop", "--host", "ana")
    return folder / "ana.db"


def test_the_snapshot_follows_the_named_projects(home, shared, setup):
    assert rows(shared, "select project, host from sessions") == [("~/shop", "ana")]
    assert shared.stat().st_mode & 0o044 == shared.parent.stat().st_mode & 0o044
    written = shared.stat().st_mtime_ns
    setup("--no-schedule")
    run("ingest", "--unattended")
    assert shared.stat().st_mtime_ns == written
    ClaudeSession(home, "three").turn("Again")
    run("ingest", "--unattended")
    assert rows(shared, "select project from sessions") == [("~/shop",)] * 2
    assert "stays" in setup("--remove")


def test_less_text_takes_effect_at_once(shared, setup):
    assert b"Ship it" in shared.read_bytes()
    options = "--share", shared.parent, "--project", "shop", "--host", "ana", "--text", "none"
    setup("--no-schedule", *options)
    assert b"Ship it" not in shared.read_bytes()


def test_a_snapshot_under_an_earlier_name_is_pointed_out(shared, setup):
    assert f"{shared} stays" in setup(
        "--no-schedule", "--share", shared.parent, "--project", "shop"
    )


def test_a_forgotten_session_is_withdrawn(shared):
    ((session,),) = rows(shared, "select id from sessions")
    run("forget", session, "--yes")
    run("ingest", "--unattended")
    assert rows(shared, "select id from sessions") == []


def test_a_folder_that_is_gone_is_reported_and_history_is_still_saved(home, db, shared):
    shutil.rmtree(shared.parent)
    ClaudeSession(home, "three").turn("Again")
    run("ingest", "--unattended")
    assert rows(db, "select count(*) from sessions") == [(3,)]
    assert "is not there" in run("doctor").output and not shared.parent.exists()
    shared.parent.mkdir()
    run("ingest", "--unattended")
    assert run("doctor").exit_code == 0


def test_projects_must_be_named(setup, tmp_path):
    assert "--project" in setup("--no-schedule", "--share", tmp_path / "team", status=1)
    assert not (tmp_path / "team").exists()
