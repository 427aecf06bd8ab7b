"""Shapes of Copilot CLI's files that the recordings do not hold."""

import sqlite3
from contextlib import closing

import pytest

from agent_record.facts import Call, Injection, Result, Thinking
from agent_record.text.content import skill_hash
from tests.benchmarks.newer_clients import Copilot
from tests.readers.client_records import Record, given, line_by_line_and_cold
from tests.support import RECORDINGS

TOKENS = "select input_tokens, cache_read_tokens, output_tokens from responses order by at"


@pytest.fixture
def session(home):
    session = Copilot(home)
    session.prompt("Go on.")
    return session


def ask(session, name, arguments, **message):
    call = {"toolCallId": session.clock.token("call")}
    requests = [{**call, "name": name, "arguments": arguments}]
    session.event("assistant.message", toolRequests=requests, **message)
    session.event("tool.execution_start", **call, toolName=name, **message)
    return call


def store_usage(session, *rows):
    with closing(sqlite3.connect(session.home / ".copilot/session-store.db")) as db, db:
        db.executescript(
            "create table if not exists turns (x); create table if not exists session_refs (x);"
            "create table if not exists assistant_usage_events (id integer primary key,"
            " session_id, created_at, input_tokens, cache_read_tokens, output_tokens)"
        )
        sql = "insert into assistant_usage_events values (null, ?, ?, ?, 100, 5)"
        db.executemany(sql, [(session.id, *row) for row in rows])


@pytest.mark.parametrize(
    ("name", "ending", "expected"),
    [
        ("powershell", "no\n<exited with exit code 2>", ("failed", None, "Exit code 2\nno")),
        ("bash", "<exited with exit code 1>\n<exited with exit code 0>", ("ok", None, None)),
        ("bash", "<command with shellId: 3 moved to background>", ("ok", None, None)),
        ("view", "<exited with exit code 1>", ("ok", None, None)),
        (
            "bash",
            {"code": "denied", "message": "By rule"},
            ("refused", "permission-rule", "By rule"),
        ),
        ("view", {"code": "failure", "message": "Gone"}, ("failed", None, "Gone")),
    ],
)
def test_outcomes(home, session, name, ending, expected):
    told = {"error": ending} if isinstance(ending, dict) else {"result": {"content": ending}}
    session.event(
        "tool.execution_complete", **ask(session, name, {}), success="result" in told, **told
    )
    assert Record(home, session).calls("outcome, code, error") == [expected]


def test_a_call_that_was_declined_with_escape_has_only_its_prompt(home, session):
    call = ask(session, "bash", {"command": "rm -r build"})
    session.event("permission.requested", requestId="1")
    session.clock.tick(40_000)
    declined = {"kind": "denied-interactively-by-user"}
    session.event("permission.completed", requestId="1", **call, result=declined)
    assert Record(home, session).calls("code, approval_ms") == [("user-rejected", 40_500)]


def test_an_early_version_has_only_output_counts_and_names_a_subagent_by_its_call(home, session):
    call = ask(session, "task", {"agent_type": "explore"}, outputTokens=7)
    session.event("subagent.started", **call, agentName="explore")
    inner = {"parentToolCallId": call["toolCallId"]}
    look = ask(session, "str_replace_editor", {"command": "view", "path": "a.py"}, **inner)
    session.event("tool.execution_complete", **look, **inner, success=True)
    session.event("user.message", content="Sort it too.")
    session.event("subagent.completed", **call)
    session.event("tool.execution_complete", **call, success=True)
    grown, cold = line_by_line_and_cold(home, session)
    assert grown == cold
    record = Record(home)
    child = f"{call['toolCallId']}@{session.id}"
    assert record.calls("subagent, target, outcome") == [(None, None, "ok"), (child, "a.py", "ok")]
    assert record.rows(TOKENS) == [(None, None, 7), (None, None, None)]
    assert record.prompts()[1:] == [("queued", "Sort it too.")]


def test_a_response_in_chunks_is_one_and_a_request_with_no_answer_still_costs(home, session):
    session.answer("First.")
    session.event("assistant.message", model="claude-opus-4.5", chunkIndex=1, content="Second.")
    session.event("assistant.turn_start")
    session.event("session.usage_record", usage={"inputTokens": 9, "outputTokens": 0})
    session.event("abort")
    session.event("user.message", content="Carry on.", isAutopilotContinuation=True)
    record = Record(home, session)
    assert record.rows(TOKENS) == [(10, 100, 5), (9, None, 0)]
    assert [kind for kind, _ in record.prompts()] == ["task", "interrupt"]


def test_usage_from_the_database_fills_only_the_responses_that_lack_it(home, session):
    failed, own = session.clock.tick(), session.clock.tick()
    session.event("assistant.message", model="gpt-5.5", content="Before the upgrade.")
    repeated = session.clock.tick()
    session.answer("After it.")
    record = Record(home, session)
    assert record.rows(TOKENS) == [(None, None, None), (10, 100, 5)]
    store_usage(session, (failed, 101), (own, 102), (repeated, 110))
    assert record.sync().rows(TOKENS) == [(1, 100, 5), (2, 100, 5), (10, 100, 5)]
    (home / ".copilot/session-store.db").write_bytes(b"SQLite format 3\0damaged")
    assert record.sync().rows(TOKENS) == [(1, 100, 5), (2, 100, 5), (10, 100, 5)]


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("name: 'Fix: it''s 1'\nx: y", "Fix: it's 1"),
        ("summary: |-\n  Two\n\n  lines\nx: y", "Two\n\nlines"),
    ],
)
def test_the_title_is_in_the_workspace_file(home, session, written, title):
    session.save().with_name("workspace.yaml").write_text(f"id: 1\n{written}\n")
    assert Record(home).column("select title from sessions") == [title]


def test_recorded_content():
    path = next((RECORDINGS / "recorded/copilot-1.0.102").rglob("5ff778e7*/events.jsonl"))
    results = {result.call: result for result in given(path, Result)}
    assert results["call_cp102x002a"].output == "FAIL: mean of an empty list"
    assert results["call_cp102x001b"].diff is None
    assert results["call_cp102x014b"].diff == (
        "--- /dev/null\n+++ /home/dev2/code/tally/VERSION\n@@ -1,0 +1,1 @@\n+0.2.0\n"
    )
    assert {"command": "sh check.sh", "description": "Work on tally"} in [
        call.input for call in given(path, Call)
    ]
    [skill] = [each for each in given(path, Injection) if each.call == "call_cp102x013a"]
    assert skill.skill_hash == skill_hash("Run git diff --check and report what it finds.")
    assert given(path, Thinking)


def test_the_repository_and_a_later_branch(home):
    session = Copilot(home)
    session.lines[0]["data"]["context"]["repository"] = "Acme/shop"
    for branch in ("main", "vat"):
        session.event("session.context_changed", cwd="/home/dev/code/shop", branch=branch)
        session.prompt("Work here.")
        session.answer("Done.")
    record = Record(home, session)
    assert record.rows("select repository, branch from tasks order by at") == [
        ("github.com/acme/shop", "main"),
        ("github.com/acme/shop", "vat"),
    ]
