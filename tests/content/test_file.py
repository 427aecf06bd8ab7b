"""The content file: turned off, lost, damaged, forgotten, merged and masked again."""

import gzip
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from agent_record import content as chunks
from agent_record.store.content_file import content_path
from agent_record.sync import content as writing
from agent_record.text import capping, masking
from tests.content.support import all_content, ask, ran, shown, stored_bytes
from tests.support import RECORDINGS, ClaudeSession, ingest_home, rows, run, tables

FIXTURES = Path(__file__).parents[1] / "store" / "formats"


@pytest.fixture
def call(session):
    session.prompt("Count.")
    return ran(session, "wc", "12 quokkas")


def ingest(home, db, *options):
    result = run("ingest", home, "--db", db, *options)
    assert result.exit_code == 0, result.output
    return " ".join(result.output.split())


def test_the_first_ingest_after_an_upgrade_fills_it_and_says_so_once(db):
    db.parent.mkdir()
    db.write_bytes(gzip.decompress((FIXTURES / "format-1.db.gz").read_bytes()))
    home = RECORDINGS / "recorded" / "claude-2.1.358"
    assert "--no-content" in ingest(home, db)
    assert "--no-content" not in ingest(home.with_name("grok-1.0.41"), db)
    cold = all_content(ingest_home(home, db.with_name("cold.db")))
    assert cold.items() <= all_content(db).items()


def test_the_content_of_this_format_opens_without_its_transcripts(db):
    db.parent.mkdir()
    for path in (db, content_path(db)):
        path.write_bytes(gzip.decompress((FIXTURES / f"format-2{path.suffix}.gz").read_bytes()))
    cold = all_content(
        ingest_home(RECORDINGS / "recorded" / "claude-2.1.358", db.with_name("cold.db"))
    )
    assert cold.items() <= all_content(db).items()


def test_turning_it_off_is_remembered_and_turning_it_on_refills(call, session, home, db):
    ingest(home, db, "--no-content")
    later = ran(session, "ls", "wombat")
    ingest(home, db)
    assert not content_path(db).exists()
    assert "turned off" in shown(db, later)["absent"]
    before = tables(db)
    ingest(home, db, "--content")
    assert [shown(db, each)["output"] for each in (call, later)] == ["12 quokkas", "wombat"]
    assert tables(db) == before


@pytest.mark.parametrize("how", ["deleted", "older"])
def test_a_lost_file_is_named_and_refilled(how, call, session, home, db, tmp_path):
    gone = ClaudeSession(home, "gone")
    older = shutil.copy(content_path(ingest_home(home, db)), tmp_path / "older")
    gone.prompt("Look.")
    lost, later = ran(gone, "ls", "emu"), ran(session, "ls", "wombat")
    ingest(home, db)
    gone.path.unlink()
    ingest(home, db)
    content_path(db).unlink() if how == "deleted" else shutil.copy(older, content_path(db))
    assert f"{content_path(db)}: it was missing" in ingest(home, db)
    assert [shown(db, each)["output"] for each in (call, later)] == ["12 quokkas", "wombat"]
    assert "went before" in shown(db, lost)["absent"]
    assert "Nothing new" in ingest(home, db)


@pytest.mark.parametrize("how", ["garbage", "cut", "folder", "full"])
def test_an_unusable_file_costs_no_facts(how, call, session, home, db, monkeypatch):
    path = content_path(ingest_home(home, db))
    if how == "folder":
        path.unlink()
        path.mkdir()
    elif how == "full":
        monkeypatch.setattr(writing.shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    else:
        path.write_bytes(b"garbage" * 999 if how == "garbage" else path.read_bytes()[:-9000])
    before = path.is_file() and path.read_bytes()
    later = ran(session, "ls", "wombat")
    assert f"{path}: " in ingest(home, db)
    assert shown(db, later)["absent"]
    assert ask(db, "show", session.id)["rows"][-1]["text"] == "ls"
    monkeypatch.undo()
    if how != "full":
        assert before == (path.is_file() and path.read_bytes())
        path.rename(path.with_name("moved"))
    ingest(home, db)
    assert [shown(db, each)["output"] for each in (call, later)] == ["12 quokkas", "wombat"]


def test_a_damaged_chunk_is_said_to_be_and_the_rest_is_kept(call, session, home, db):
    rows(content_path(ingest_home(home, db)), "update chunks set data = zeroblob(40)")
    assert "damaged" in shown(db, call)["absent"]
    later = ran(session, "ls", "wombat")
    assert shown(ingest_home(home, db), later)["output"] == "wombat"


def test_nothing_is_stored_twice_and_a_pruned_output_stays_whole(call, session, home, db, tmp_path):
    for number in range(20):
        ran(session, f"echo {number}", str(number))
        ingest_home(home, db)
    before = rows(content_path(db), "select * from chunks")
    assert len(before) == 1
    ingest_home(shutil.copytree(home, tmp_path / "copy"), db)
    session.path.write_text(session.path.read_text().replace("12 quokkas", "[gone]"))
    assert shown(ingest_home(home, db), call)["output"] == "12 quokkas"
    assert rows(content_path(db), "select * from chunks") == before


def test_a_large_files_content_waits_on_disk(call, home, db, monkeypatch):
    monkeypatch.setattr(chunks, "HELD_BYTES", 0)
    assert shown(ingest_home(home, db), call)["output"] == "12 quokkas"
    assert list(db.parent.glob("*spool*")) == []


def test_forget_takes_a_sessions_content_and_its_forks_copy(call, session, home, db, tmp_path):
    fork = session.fork("fork")
    fork.prompt("Sort the rows.")
    own = ran(fork, "sort", "wombat")
    teammate = ingest_home(home, tmp_path / "teammate.db")
    assert run("forget", session.id, "--db", ingest_home(home, db), "--yes").exit_code == 0
    assert b"quokka" not in stored_bytes(db)
    ran(session, "wc", "13 quokkas")
    session.fork("late")
    ingest_home(shutil.copytree(home, tmp_path / "copy"), db)
    assert run("merge", teammate, "--content", "--db", db).exit_code == 0
    assert b"quokka" not in stored_bytes(db)
    assert shown(db, own)["output"] == "wombat"


def test_forgetting_content_keeps_the_rows_and_lasts(call, session, home, db):
    session.at += 2 * 86_400_000
    session.prompt("Look again.")
    later = ran(session, "ls", "wombat")
    before = tables(ingest_home(home, db))
    assert run("forget", "--content", "--before", "2026-10-13", "--db", db, "--yes").exit_code == 0
    content_path(db).unlink()
    ingest(home, db)
    assert (b"quokka" in stored_bytes(db), shown(db, later)["output"]) == (False, "wombat")
    assert "forget --content" in shown(db, call)["absent"]
    assert run("forget", "--content", "--db", db, "--yes").exit_code == 0
    assert (b"wombat" in stored_bytes(db), tables(db)) == (False, before)
    newest = ran(session, "ls", "emu")
    assert shown(ingest_home(home, db), newest)["output"] == "emu"


@pytest.mark.parametrize("words", [[], ["abc", "--content"], ["abc", "--before", "2026"]])
def test_forget_refuses_what_it_could_misread(words, call, home, db):
    assert run("forget", *words, "--db", ingest_home(home, db), "--yes").exit_code == 2
    assert shown(db, call)["output"]


def test_merge_takes_content_only_when_asked(call, home, db, tmp_path):
    team = tmp_path / "team" / "team.db"
    run("merge", ingest_home(home, db), "--db", team)
    assert b"quokka" not in stored_bytes(team)
    assert "not shared" in shown(team, call)["absent"]
    run("merge", db, "--content", "--db", team)
    assert all_content(team) == all_content(db)


def test_a_new_rule_masks_content_that_is_already_kept(call, session, home, db, monkeypatch):
    session.call("Write", file_path="/a", content="one quokka")
    ingest_home(home, db)
    session.path.unlink()
    monkeypatch.setattr(masking, "VERSION", masking.VERSION + 1)
    monkeypatch.setattr(capping, "mask", lambda text: text.replace("quokka", masking.MASK))
    assert shown(ingest_home(home, db), call)["output"] == "12 [masked]s"
    assert b"quokka" not in stored_bytes(db)
