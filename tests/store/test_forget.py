import json
import shutil
from pathlib import Path

import pytest

from agent_record.compression import zstd
from agent_record.sync.discover import discover
from tests.support import RECORDED, ClaudeSession, copy_home, ingest_home, rows, run, tables

WORD = "zanzibar"
FORKS = """with forks (id) as (
  select id from sessions where continues like ? || '%'
  union select sessions.id from sessions join forks on continues = forks.id
) select id from forks"""


def holds(db, text):
    files = [path.read_bytes() for path in db.parent.glob(f"{db.name}*")]
    facts = [zstd.decompress(blob) for (blob,) in rows(db, "select facts from _parts")]
    return any(text.encode() in data for data in files + facts)


class Secret:
    """A session that is full of WORD, with a subagent, a fork and a neighbour."""

    def __init__(self, folder, marks=False):
        self.home, self.db = folder / "home", folder / "data" / "record.db"
        self.session = session = ClaudeSession(self.home, "secret")
        session.turn(f"Buy {WORD}.", f"echo {WORD}", f"Bought {WORD}.")
        call = session.call("Agent", description=f"About {WORD}")
        session.subagent("a1234567", call).turn(f"Value {WORD}.", reply=WORD)
        session.result(call, f"No {WORD}", error=True)
        session.write({"type": "ai-title", "aiTitle": WORD, "sessionId": session.id})
        session.log_gate("commit", reason=WORD)
        marked = {"forkedFrom": {"sessionId": session.id}} if marks else {}
        self.fork = session.fork("fork", **marked).turn("Sort the rows.")
        ClaudeSession(self.home, "other").turn("Add a column.")
        ingest_home(self.home, self.db)

    def forget(self, session=None):
        result = run("forget", (session or self.session).id[:8], "--db", self.db, "--yes")
        assert result.exit_code == 0, result.output

    def holds(self, text):
        return holds(self.db, text)

    def prompts(self):
        return [prompt for (prompt,) in rows(self.db, "select prompt from tasks order by 1")]


@pytest.mark.parametrize("marks", [False, True])
def test_no_byte_survives_and_nothing_brings_it_back(marks, tmp_path):
    secret = Secret(tmp_path, marks)
    teammate = shutil.copy(secret.db, tmp_path / "teammate.db")
    shutil.copy(secret.db, f"{secret.db}.format-1.bak")
    assert secret.holds(WORD)
    secret.forget()
    after = tables(secret.db)
    assert secret.prompts() == ["Add a column.", "Sort the rows."]
    assert not secret.holds(WORD)
    assert not secret.holds(secret.session.id)

    secret.session.turn(f"Sell {WORD}.").log_gate("push", reason=WORD)
    secret.session.subagent("a7654321").turn(WORD)
    shutil.copytree(secret.home, tmp_path / "copy")
    ingest_home(secret.home, secret.db)
    ingest_home(tmp_path / "copy", secret.db)
    assert run("merge", teammate, "--db", secret.db).exit_code == 0
    assert tables(secret.db) == after
    secret.fork.turn("Count the rows.")
    ingest_home(secret.home, secret.db)
    assert secret.prompts() == ["Add a column.", "Count the rows.", "Sort the rows."]
    assert not (secret.holds(WORD) or secret.holds(secret.session.id))
    assert rows(secret.db, "select count(*) from gaps where kind = 'source_gone'") == [(0,)]


def test_a_fork_keeps_only_the_branches_that_it_worked_on(home, tmp_path):
    secret = Secret(tmp_path)
    copied = [json.loads(line) for line in secret.session.path.read_text().splitlines()]
    fork = ClaudeSession(home, "branched", at=secret.session.at)
    for line in copied:
        fork.write(line | {"sessionId": fork.id, "gitBranch": WORD})
    for branch in ("sorting", "counting"):
        fork.prompt(f"Work on {branch}.", gitBranch=branch)
        fork.line("assistant", gitBranch=branch, message={"id": fork.next_id(), "content": "Done."})
        ingest_home(home, secret.db)
        if branch == "sorting":
            secret.forget()
        assert not secret.holds(WORD)
    branches = "select branch from tasks where session = ? order by at"
    assert rows(secret.db, branches, fork.id) == [("sorting",), ("counting",)]


@pytest.mark.parametrize(
    "text", ["", "Not JSON\n", '{"type": "user", "uuid": "1", "sessionId": "a"}\n']
)
def test_a_file_that_has_only_its_id_goes_too(text, tmp_path):
    secret = Secret(tmp_path)
    for agent in ("before", "after"):
        secret.session.subagent(agent).write(text.encode())
        ingest_home(secret.home, secret.db)
        if agent == "before":
            secret.forget()
        assert not secret.holds(secret.session.id)


def test_a_teammate_who_merges_it_loses_nothing(tmp_path):
    secret = Secret(tmp_path)
    teammate = shutil.copy(secret.db, tmp_path / "teammate.db")
    before = tables(teammate)
    secret.forget()
    run("merge", secret.db, "--db", teammate)
    assert tables(teammate) == before
    assert rows(teammate, "select * from _forgotten") == []


def test_forgetting_a_fork_leaves_the_original_whole(tmp_path):
    secret = Secret(tmp_path)
    steps = "select * from steps where session = ? order by id"
    before = rows(secret.db, steps, secret.session.id)
    secret.forget(secret.fork)
    secret.session.write(b"\n")
    ingest_home(secret.home, secret.db)
    assert rows(secret.db, steps, secret.session.id) == before
    assert not secret.holds("Sort the rows")


@pytest.mark.parametrize("source", RECORDED, ids=lambda h: h.name)
def test_each_session_goes_alone(source, tmp_path):
    db = ingest_home(source, tmp_path / "record.db")
    others, gone = "select * from steps where session != ? order by id", []
    for (session,) in rows(db, "select id from sessions where id = root order by at"):
        before = rows(db, others, session)
        assert run("forget", session, "--db", db, "--yes").exit_code == 0
        assert rows(db, others, "") == before
        assert session not in repr(rows(db, "select * from _sources"))
        gone.append(session)
    ingest_home(shutil.copytree(source, tmp_path / "again"), db)
    assert not any(tables(db).values())
    assert not [session for session in gone if holds(db, session)]


def test_it_shows_what_will_go_and_asks(tmp_path):
    secret = Secret(tmp_path)
    before = tables(secret.db)
    result = run("forget", secret.session.id, "--db", secret.db, input="n\n")
    assert "1 task, 1 subagent and 6 steps" in result.output
    assert (result.exit_code, tables(secret.db)) == (1, before)
    assert run("forget", secret.session.id, "--db", secret.db, input="y\n").exit_code == 0
    assert not secret.holds(WORD)


def test_a_subagent_is_not_taken_for_its_session(tmp_path):
    secret = Secret(tmp_path)
    result = run("forget", "agent-a123", "--db", secret.db, "--yes")
    assert f"agent-record forget {secret.session.id}" in result.stderr
    assert secret.holds(WORD)


def forget(session, db):
    assert run("forget", session, "--db", db, "--yes").exit_code == 0


@pytest.mark.parametrize("marks", [False, True])
def test_forgetting_a_fork_leaves_an_original_that_is_read_later(marks, home, tmp_path):
    original = ClaudeSession(home).turn("Original.")
    marked = {"forkedFrom": {"sessionId": original.id}} if marks else {}
    fork = original.fork("fork", **marked).turn("Forked.")
    db = ingest_home(fork.path, tmp_path / "record.db")
    forget(fork.id, db)
    assert tables(ingest_home(home, db)) == tables(ingest_home(original.path, tmp_path / "one.db"))


@pytest.mark.parametrize("is_fork_read_first", [False, True])
def test_what_it_goes_on_to_say_stays_out_of_later_forks(is_fork_read_first, tmp_path):
    secret = Secret(tmp_path)
    secret.forget()
    later = secret.session.turn(f"Sell {WORD}.").fork("later").turn("Count the rows.")
    for path in [later.path, secret.session.path][:: 1 if is_fork_read_first else -1]:
        ingest_home(path, secret.db)
    assert secret.prompts() == ["Add a column.", "Count the rows.", "Sort the rows."]
    assert not secret.holds(WORD)


@pytest.mark.parametrize("source", RECORDED, ids=lambda home: home.name)
def test_subagents_that_are_read_later_do_not_bring_it_back(source, tmp_path):
    whole = ingest_home(source, tmp_path / "whole.db")
    top_level = [session for (session,) in rows(whole, "select id from sessions where id = root")]
    db = tmp_path / "record.db"
    for path in map(Path, discover([source]).files):
        name = path.parent.name if path.name in ("updates.jsonl", "events.jsonl") else path.name
        if name == "opencode.db" or any(s in name or f"-{s[:8]}." in name for s in top_level):
            ingest_home(path, db)
    for session in top_level:
        forget(session, db)
    assert not any(tables(ingest_home(source, db)).values())


@pytest.mark.parametrize(
    ("recording", "prefix"), [("codex-0.177.4", "01a2d685-cec0"), ("claude-2.1.286", "762ea280")]
)
def test_no_fork_keeps_the_title_however_far_down_it_is(recording, prefix, tmp_path):
    home = copy_home(f"recorded/{recording}", tmp_path / "home")
    db = ingest_home(home, tmp_path / "record.db")
    forks = rows(db, FORKS, prefix)
    titled = set(forks) & set(rows(db, "select id from sessions where title is not null"))
    assert titled
    result = run("forget", prefix, "--db", db, "--yes")
    assert "publish again" in result.stdout
    for later in (home, shutil.copytree(home, tmp_path / "again")):
        assert titled <= set(rows(db, "select id from sessions where title is null"))
        ingest_home(later, db)
    assert titled <= set(rows(db, "select id from sessions where title is null"))


@pytest.mark.parametrize("is_copy_read_first", [False, True])
def test_short_ids_in_a_restamped_copy_go_with_the_original(is_copy_read_first, home, tmp_path):
    def turn(session, command):
        call = {"type": "tool_use", "id": "call_0", "name": "Bash", "input": {"command": command}}
        prompt, response = session.prompt("Go."), session.respond(call, id="msg_0")
        return [prompt, response, session.result("call_0", command, error=True)]

    old = ClaudeSession(home, "old")
    new = ClaudeSession(home, "new", at=old.at + 60_000)
    for line in turn(old, f"echo {WORD}"):
        new.line(line.pop("type"), **{name: line[name] for name in ("uuid", "message")})
    turn(new, "make")
    db = ingest_home(home if is_copy_read_first else old.path, tmp_path / "record.db")
    forget(old.id, db)
    ingest_home(home, db)
    assert rows(db, "select detail from steps where step = 'tool'") == [("make",)]
    assert rows(db, "select calls, output_tokens from tasks") == [(1, 10)]
    assert not any(
        WORD.encode() in zstd.decompress(b) for (b,) in rows(db, "select facts from _parts")
    )
