import asyncio
import stat

import pytest
import yaml
from datasette.app import Datasette

from agent_record.facts import Shared, declared
from agent_record.share.options import LEVELS
from agent_record.store.parts import Provenance, unpack
from agent_record.times import to_iso
from tests.share.support import refusal, snapshot, snapshot_bytes
from tests.support import HOMES, ClaudeSession, ingest_home, rows, run, tables

TASKS = """select session, task, at, ended, ms, calls, failed_calls, refused_calls, subagents,
  input_tokens, output_tokens, cost, model_ms, tool_ms, subagent_ms, waiting_ms
  from tasks order by 1, 2"""
STEPS = "select id, session, subagent, task, at, ended, outcome, caused_by from steps order by 1"


def merged(db, *others):
    assert run("merge", *others, "--db", db).exit_code == 0
    return db


def fact_texts(db):
    for (blob,) in rows(db, "select facts from _parts"):
        thread = unpack(blob)
        for holder in (thread, *thread.facts):
            for name, kind, *_ in declared(type(holder)):
                value = getattr(holder, name)
                if (
                    kind not in (Shared.STRUCTURE, Shared.NAME)
                    and name != "cwd"
                    and isinstance(value, str)
                ):
                    yield value


def assert_holds_only_what_it_shows(output):
    cells = {cell for found in tables(output).values() for row in found for cell in row}
    cells = "\0".join(map(str, cells))  # a poll's detail is part of its cell
    assert [text for text in fact_texts(output) if text not in cells] == []


def figures(db):
    """Every row, less its text."""
    return {
        table: sorted(([c for c in row if isinstance(c, int | float)] for row in found), key=repr)
        for table, found in tables(db).items()
        if table not in ("changes", "commits", "pull_requests")  # which are only text
    }


@pytest.mark.parametrize("level", LEVELS)
def test_it_has_the_records_figures_and_no_text_that_it_does_not_show(recorded, tmp_path, level):
    output = snapshot(recorded, tmp_path / "part.db", "--text", level)
    assert figures(output) == figures(recorded)
    assert rows(output, STEPS) == rows(recorded, STEPS)
    assert_holds_only_what_it_shows(output)


@pytest.mark.parametrize("recording", HOMES, ids=lambda home: home.name)
def test_a_record_cut_in_two_by_time_merges_to_the_same_tasks(recording, tmp_path):
    db = ingest_home(recording, tmp_path / "record.db")
    later = rows(db, "select at from tasks where number > 1 order by at")
    (cut,) = later[len(later) // 2] if later else rows(db, "select max(at) from tasks")[0]
    ((before,),) = rows(db, "select coalesce(max(at), ?1) from tasks where at < ?1", cut)
    early, late = tmp_path / "early.db", tmp_path / "late.db"
    assert_holds_only_what_it_shows(snapshot(db, early, "--until", before, "--text", "full"))
    assert_holds_only_what_it_shows(snapshot(db, late, "--since", cut))
    team = merged(tmp_path / "team.db", late, early)
    assert rows(team, TASKS) == rows(db, TASKS)
    assert rows(team, STEPS) == rows(db, STEPS)


def test_a_fork_holds_no_id_of_the_session_that_it_continues(recorded, tmp_path):
    forks = rows(recorded, "select id, continues from sessions where continues not null")
    assert len(forks) > 5
    for fork, original in forks:
        output = snapshot(recorded, tmp_path / "fork.db", "--session", fork, "--text", "full")
        assert original.encode() not in snapshot_bytes(output)
        assert rows(output, STEPS) == [step for step in rows(recorded, STEPS) if step[1] == fork]


@pytest.mark.parametrize("level", LEVELS)
def test_the_whole_record_wins_over_its_snapshot_in_either_order(recorded, tmp_path, level):
    part = snapshot(recorded, tmp_path / "part.db", "--text", level)
    alone = tables(merged(tmp_path / "alone.db", recorded))
    assert tables(merged(merged(tmp_path / "one.db", part), recorded)) == alone
    assert tables(merged(tmp_path / "other.db", recorded, part)) == alone


def test_a_later_task_keeps_its_id_and_its_messages_their_kinds(home, tmp_path):
    session = ClaudeSession(home)
    session.prompt("First", promptId="same-turn")
    session.say("Done.")
    since = to_iso(session.at + 1)
    session.prompt("Second", promptId="same-turn")
    session.prompt("wait, not there")
    session.turn("Third")
    db = ingest_home(home, tmp_path / "record.db")
    part = snapshot(db, tmp_path / "part.db", "--since", since)
    sql = "select task, kind from prompts where at >= ? order by at"
    assert [kind for _, kind in rows(db, sql, since)] == ["task", "correction", "task"]
    assert rows(part, sql, since) == rows(db, sql, since)
    assert tables(merged(tmp_path / "a.db", part, db)) == tables(merged(tmp_path / "b.db", db))


def test_a_task_that_is_stored_but_not_yet_linked_stays_behind(home, tmp_path):
    session = ClaudeSession(home).turn("Chosen")
    until = to_iso(session.at)
    session.turn("Too late")
    db = ingest_home(home, tmp_path / "record.db")
    rows(db, "delete from tasks where number = 2")
    assert b"Too late" not in snapshot_bytes(snapshot(db, tmp_path / "part.db", "--until", until))


def test_the_host_is_the_label_or_else_the_files_name(small, tmp_path):
    bare = snapshot(small, tmp_path / "mira.db")
    labelled = snapshot(small, tmp_path / "other.db", "--host", "build-3")
    hosts = "select distinct host from sessions"
    assert rows(bare, hosts) == [(None,)]
    assert rows(merged(tmp_path / "one.db", bare), hosts) == [("mira",)]
    assert rows(merged(tmp_path / "two.db", labelled), hosts) == [("build-3",)]


def test_a_snapshot_of_a_snapshot_claims_no_more_text(small, tmp_path):
    brief = snapshot(small, tmp_path / "brief.db")
    again = snapshot(brief, tmp_path / "again.db", "--text", "full")
    assert rows(again, "select distinct provenance from _parts") == [(Provenance.SHARED_BRIEF,)]
    assert tables(again) == tables(brief)


def test_it_is_one_private_file_with_its_metadata(small, home, tmp_path):
    gone = ClaudeSession(home, "gone").turn("Forget me")
    ingest_home(home, small)
    assert run("forget", gone.id, "--yes", "--db", small).exit_code == 0
    before = small.read_bytes()
    output = snapshot(small, tmp_path / "new" / "our team.sqlite")
    assert small.read_bytes() == before
    metadata = output.with_name("our team.metadata.yml")
    assert set(output.parent.iterdir()) == {output, metadata}
    assert stat.S_IMODE(output.stat().st_mode) == 0o600
    assert rows(output, "select * from pragma_journal_mode, pragma_freelist_count") == [
        ("delete", 0)
    ]
    assert rows(output, "select 1 from _sources union select 1 from _forgotten") == []

    described = yaml.safe_load(metadata.read_text())
    assert list(described["databases"]) == ["our team"]
    datasette = Datasette(immutables=[str(output)], metadata=described)
    found = asyncio.run(datasette.client.get("/our+team/tasks.json?_shape=array"))
    assert [task["prompt"] for task in found.json()] == ["Fix the cart"]


def test_only_an_untouched_snapshot_is_replaced(small, tmp_path):
    output = snapshot(small, tmp_path / "part.db", "--text", "full")
    assert b"Fixed." not in snapshot_bytes(snapshot(small, output))

    notes, other = tmp_path / "notes.db", merged(tmp_path / "other.db", small)
    notes.write_text("mine")
    (tmp_path / "edited.metadata.yml").write_text("title: Mine")
    merged(output, small)
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    for taken in (small, other, output, notes, tmp_path / "edited.db", tmp_path):
        assert "[output_exists]" in refusal("snapshot", "--db", small, "-o", taken)
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == before


def test_a_refused_run_leaves_the_old_snapshot(small, tmp_path):
    output = snapshot(small, tmp_path / "out" / "part.db")
    before = {path: path.read_bytes() for path in output.parent.iterdir()}
    refusal("snapshot", "--db", small, "-o", output, "--since", "2030-01-01")
    assert {path: path.read_bytes() for path in output.parent.iterdir()} == before
