import shutil

import pytest

from agent_record.share import snapshot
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
    for file in shared.parent.iterdir():
        assert file.stat().st_mode & 0o044 == shared.parent.stat().st_mode & 0o044
    written = shared.stat().st_mtime_ns
    setup("--no-schedule")
    run("ingest", "--unattended")
    assert shared.stat().st_mtime_ns == written
    ClaudeSession(home, "three").turn("Again")
    run("ingest", "--unattended")
    assert rows(shared, "select project from sessions") == [("~/shop",)] * 2
    assert "stays" in setup("--remove")


def test_a_later_project_that_fits_the_name_better_is_not_shared(home, setup, tmp_path):
    ClaudeSession(home).turn("Ship it")
    said = setup("--no-schedule", "--share", tmp_path / "team", "--project", "sho", "--host", "ana")
    assert "a snapshot of /home/dev/shop in" in said
    later = ClaudeSession(home, "two")
    later.cwd = "/home/dev/private/sho"
    later.turn("Dear diary")
    run("ingest", "--unattended")
    assert rows(tmp_path / "team/ana.db", "select prompt from tasks") == [("Ship it",)]


def test_this_folder_is_the_one_in_which_setup_ran(home, setup, tmp_path, monkeypatch):
    (shop := home / "shop").mkdir()
    for name, folder in (("Ship it", shop), ("Dear diary", home)):
        session = ClaudeSession(home, name)
        session.cwd = str(folder)
        session.turn(name)
    monkeypatch.chdir(shop)
    setup("--no-schedule", "--share", tmp_path / "team", "--project", ".", "--host", "ana")
    monkeypatch.chdir(home)  # as a hook's ingest does
    session.turn("More of the diary")
    run("ingest", "--unattended")
    assert rows(tmp_path / "team/ana.db", "select prompt from tasks") == [("Ship it",)]


def test_a_project_that_is_not_there_is_refused_and_not_waited_for(home, setup, tmp_path):
    ClaudeSession(home).turn("Ship it")
    options = "--no-schedule", "--share", tmp_path / "team", "--project", "blog"
    assert "unknown_project" in setup(*options, status=1)
    assert not (tmp_path / "team").exists()


def test_work_that_is_read_while_the_snapshot_is_taken_goes_next_time(home, shared, monkeypatch):
    put_content = snapshot._put_content

    def meanwhile(*paths):
        ClaudeSession(home, "four").turn("Just then")
        run("ingest")
        put_content(*paths)

    ClaudeSession(home, "three").turn("Again")
    with monkeypatch.context() as patch:
        patch.setattr(snapshot, "_put_content", meanwhile)
        patch.setattr("agent_record.setup.unattended.ingest", lambda _: None)
        run("ingest")
        run("ingest", "--unattended")
    assert not rows(shared, "select 1 from tasks where prompt = 'Just then'")
    run("ingest", "--unattended")
    assert rows(shared, "select 1 from tasks where prompt = 'Just then'")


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
