"""Shapes of Copilot CLI's files that the recordings do not hold."""

import json
import sqlite3
from contextlib import closing

import pytest

from agent_record.facts import Call, Injection, Result, Thinking
from agent_record.text.content import skill_hash
from tests.benchmarks.newer_clients import Copilot, random_uuid
from tests.readers.client_records import Record, given, line_by_line_and_cold
from tests.support import RECORDINGS, tables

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


def test_an_early_log_has_its_folder_beside_it_and_other_names(home):
    session = Copilot(home)
    del session.lines[0]["data"]["context"]
    added = "\n\n<current_datetime>2025-11-01T09:00:00.000Z</current_datetime>"
    session.event("user.message", content=f"Go on.{added}\n\n<reminder>\nImages.\n</reminder>")
    used = {"input": 110, "cachedInput": 100, "output": 5}
    session.event("session.compaction_complete", success=True, compactionTokensUsed=used)
    workspace = "id: 1\ncwd: /code/shop\nbranch: vat\nsummary: Told\nname: Named\n"
    session.save().with_name("workspace.yaml").write_text(workspace)
    record = Record(home)
    assert record.rows("select project, branch, title from sessions") == [
        ("/code/shop", "vat", "Named")
    ]
    assert (record.prompts(), record.rows(TOKENS)) == ([("task", "Go on.")], [(10, 100, 5)])


def history_of(session):
    def entry(kind, ms=1000, **fields):
        return {
            "id": random_uuid(session.clock),
            "timestamp": session.clock.tick(ms),
            "type": kind,
        } | fields

    def call(name, arguments, kind, ms=1000, **log):
        own = {"callId": session.clock.token("toolu"), "name": name, "arguments": arguments}
        return entry("tool_call_completed", ms, **own, result={"type": kind, **log})

    diff = (
        "diff --git a/shop/a.py b/shop/a.py\n--- a/shop/a.py\n+++ b/shop/a.py\n@@ -1 +1 @@\n-a\n+b"
    )
    edit = {"command": "str_replace", "path": "/shop/a.py", "old_str": "a", "new_str": "b"}
    timeline = [
        entry("info", text="Logged in"),
        entry("user", text="Rename it."),
        entry("copilot", text="I will."),
        call("str_replace_editor", edit, "success", ms=0, log=diff),
        call("bash", {"command": "git push"}, "success", log="No\n<exited with exit code 1>"),
        call("bash", {"command": "rm a"}, "rejected"),
        call("bash", {"command": "rm b"}, "denied", log="By rule"),
        call("local_shell", {"command": "ls"}, "success", log=""),
        entry("tool_call_requested", callId="last", name="bash", arguments={"command": "make"}),
        entry("info", text="Operation cancelled by user"),
    ]
    return {"sessionId": session.id, "chatMessages": [], "timeline": timeline}


def test_the_earliest_format_is_read_and_counts_once_when_it_is_resumed(home):
    session = Copilot(home)
    history = history_of(session)
    path = home / f".copilot/history-session-state/session_{session.id}_1.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(history, indent=2))
    record = Record(home)
    calls = [
        ("/shop/a.py", None, "ok", None), (None, "push", "failed", None),
        (None, None, "refused", "user-rejected"), (None, None, "refused", "permission-rule"),
        (None, None, None, None),
    ]  # fmt: skip
    assert record.calls("target, git, outcome, code") == calls
    assert [text for _, text in record.prompts()] == ["Rename it.", "!ls", "[interrupted]"]
    assert (len(record.rows(TOKENS)), record.gaps()) == (5, ["no_tokens", "unfinished"])
    session.event("session.import_legacy", legacySession=history)
    session.prompt("Sort it.")
    assert record.sync(session).calls("target, git, outcome, code") == calls
    path.unlink()
    assert tables(record.sync().db) == tables(Record(home, name="cold.db").db)
    assert record.column("select prompt from tasks order by at") == ["Rename it.", "Sort it."]


def test_a_cost_that_lacks_its_input_is_a_floor(home, session):
    session.event("assistant.message", model="gpt-4.1", content="Done.", outputTokens=7)
    assert Record(home, session).rows("select cost > 0, cost_is_floor from tasks") == [(1, 1)]


def test_an_early_subagent_that_fails_at_once_is_a_step(home, session):
    call = ask(session, "task", {"agent_type": "explore"})
    session.event("subagent.started", **call, agentName="explore", agentDescription="Any search")
    session.event("subagent.failed", **call, error="400")
    session.event("tool.execution_complete", **call, success=False, error={"message": "400"})
    grown, cold = line_by_line_and_cold(home, session)
    assert grown == cold
    record = Record(home)
    assert record.rows("select outcome, error from steps where subagent not null") == [
        ("failed", "400")
    ]
    assert record.rows("select title from sessions where id != root") == [(None,)]
    assert "missing_transcript" not in record.gaps()


def test_a_model_that_only_a_result_names_serves_what_follows(home, session):
    session.event("tool.execution_complete", **ask(session, "bash", {}), model="gpt-5")
    session.event("assistant.message", content="Done.")
    assert Record(home, session).column("select model from responses order by at") == [
        None,
        "gpt-5",
    ]
