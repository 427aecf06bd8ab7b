"""A long session is linked from a checkpoint, and must come out as a cold ingest gives it."""

import random

import pytest

from agent_record.link import checkpoint
from agent_record.store import parts
from agent_record.sync import relink
from tests.support import RECORDED, ClaudeSession, ingest_home, rows, run, tables
from tests.sync.test_pieces import grow_in_pieces


@pytest.fixture(autouse=True)
def every_session_is_long(monkeypatch):
    monkeypatch.setattr(checkpoint, "LEAST_FACTS", 1)
    monkeypatch.setattr(parts, "FACTS_IN_A_FRAME", 7)


@pytest.fixture
def linked(monkeypatch):
    """How many facts link was given, each time."""
    counts, link_session = [], relink.link_session

    def counting(threads, *more):
        counts.append(sum(len(thread.facts) for thread in threads))
        return link_session(threads, *more)

    monkeypatch.setattr(relink, "link_session", counting)
    return counts


def delegate(session, name):
    session.prompt("Delegate.")
    call = session.call("Agent")
    child = session.subagent(name, call).turn("Look.")
    session.at = child.at
    session.result(call)
    session.say("Done.")
    return child


@pytest.mark.parametrize("has_hook_log", [False, True])
def test_an_appended_task_is_linked_without_the_rest(home, tmp_path, linked, has_hook_log):
    session, db = ClaudeSession(home), tmp_path / "record.db"
    delegate(session, "a1234567")
    for number in range(60):
        session.turn(f"Task {number}.")
    if has_hook_log:
        session.log_gate("review")
    ingest_home(home, db)
    whole = linked.pop()
    for number in range(3):
        delegate(session.turn("One more."), f"b{number:07}")
        if has_hook_log:
            session.log_gate("review")
        ingest_home(home, db)
    assert max(linked) < whole / 6
    assert tables(db) == tables(ingest_home(home, tmp_path / "cold.db"))


@pytest.mark.parametrize("seed", range(4))
def test_whatever_is_appended_gives_what_a_cold_ingest_does(home, tmp_path, seed):
    chance, session, db = random.Random(seed), ClaudeSession(home), tmp_path / "record.db"
    calls, children = [], [delegate(session, "a1234567")]

    def at_another_time(write):
        now, session.at = session.at, session.at - chance.randrange(90_000)
        write()
        session.at = chance.choice([now, session.at])

    def repeat_a_line():
        session.write(chance.choice(session.path.read_bytes().splitlines(keepends=True)))

    def respond():
        usage = {name: chance.randrange(9000) for name in ("input_tokens", "output_tokens")}
        session.say("Is that right?" if chance.random() < 0.2 else "Done.", usage=usage)

    changes = [
        lambda: calls.append(session.call("Edit", file_path="/home/dev/shop/a.py")),
        lambda: session.result(chance.choice(calls or ["none"]), "x" * 900),
        lambda: session.prompt(chance.choice(["No, the other.", "Yes", "A new task."])),
        lambda: session.line("system", subtype="compact_boundary"),
        lambda: session.log_gate("review"),
        lambda: at_another_time(lambda: session.log_gate("late")),
        lambda: at_another_time(lambda: session.turn("Set back.")),
        lambda: children.append(delegate(session, f"b{session.count:07}")),
        lambda: chance.choice(children).say("Resumed."),
        lambda: session.subagent(f"c{session.count:07}").turn("Nobody called."),
        lambda: session.write(b"not JSON\n"),
        lambda: session.prompt("On a branch.", gitBranch=f"fix-{session.count}"),
        repeat_a_line,
        respond,
    ]
    for number in range(14):
        for _ in range(chance.randrange(3)):
            session.turn("Next.")
        chance.choice(changes)()
        chance.choice(changes)() if number % 3 == 0 else respond()
        cold = ingest_home(home, tmp_path / f"cold-{number}.db")
        assert tables(ingest_home(home, db)) == tables(cold), number


@pytest.mark.parametrize("source", RECORDED, ids=lambda home: home.name)
def test_recordings_grown_in_pieces(source, tmp_path):
    grow_in_pieces(source, tmp_path / "home", tmp_path / "pieces.db", 1)
    assert tables(tmp_path / "pieces.db") == tables(ingest_home(source, tmp_path / "cold.db"))


def test_a_checkpoint_goes_with_its_session(home, tmp_path):
    session = ClaudeSession(home)
    for number in range(6):
        session.turn(f"Task {number}.")
    db = ingest_home(home, tmp_path / "record.db")
    assert rows(db, "select thread from _checkpoints") == [(session.id,)]
    assert run("forget", session.id, "--yes", "--db", db).exit_code == 0
    assert rows(db, "select thread from _checkpoints") == []
