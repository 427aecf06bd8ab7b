import gzip
import json
from copy import deepcopy

import pytest

from tests.benchmarks.other_clients import Clock, Omp, Pi
from tests.readers.client_records import Record, line_by_line_and_cold, responses
from tests.support import tables


def one_task(session, prompt="Run the tests."):
    session.prompt(prompt)
    session.run("make test")
    session.answer("They pass.")
    return session


def fork_of(parent, named):
    fork = type(parent)(parent.home, parent.clock, parentSession=named)
    entries = [line for line in parent.lines if line["type"] not in ("title", "session")]
    fork.lines[-1:] = deepcopy(entries)
    return fork


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("no\n\nCommand exited with code 2", ("failed", None)),
        ("Command aborted", ("failed", None)),
        ("Tool call denied by user: bash", ("refused", "user-rejected")),
        ('Tool "bash" is blocked by tool policy.', ("refused", "permission-rule")),
    ],
)
def test_outcomes(home, text, expected):
    session = Omp(home)
    session.prompt("Go on.")
    session.result(session.call("bash", {"command": "make"}), text, failed=True)
    assert Record(home, session).calls("outcome, code, error") == [(*expected, text)]


def test_a_call_in_a_response_that_broke_off_is_unfinished(home):
    session = Pi(home)
    session.prompt("Go on.")
    session.call("bash", {"command": "make"}, reason="error")
    record = Record(home, session)
    assert (record.calls("ms, outcome"), record.gaps()) == ([(None, None)], ["unfinished"])


def test_parallel_calls_have_their_own_durations(home):
    session = Pi(home)
    session.prompt("Go on.")
    session.respond([{"type": "toolCall", "id": id, "name": "bash"} for id in "ab"])
    session.result("a", ms=900, durationMs=12)
    session.result("b", ms=0, durationMs=900)
    assert Record(home, session).calls("call, ms") == [("a", 12), ("b", 900)]


def test_an_omp_call_starts_when_it_is_run(home):
    session = Omp(home)
    session.prompt("Go on.")
    session.respond([{"type": "toolCall", "id": id, "name": "bash"} for id in "ab"])
    for call in "ab":
        session.entry("custom", ms=1, customType="tool_execution_start", data={"toolCallId": call})
        session.result(call, ms=500)
    grown, cold = line_by_line_and_cold(home, session)
    assert grown == cold
    assert Record(home).calls("call, ms") == [("a", 500), ("b", 500)]


def test_model_work_outside_the_conversation_counts(home):
    session = Pi(home)
    usage = {"input": 10, "cacheRead": 100, "cacheWrite": 0, "output": 5}
    session.prompt("Go on.")
    session.result(session.call("summarise", {"path": 3}), usage=usage, details=["odd"])
    for kind in ("compaction", "branch_summary", "usage", "model_usage"):
        session.entry(kind, usage=usage)
    record = Record(home, session)
    assert (record.tokens(session), record.gaps()) == (responses(6), [])


def test_prompts(home):
    session = Pi(home)
    session.message("user", "Run the tests.")
    session.answer("They pass.")
    session.prompt("Count them.", timestamp=session.clock.now - 1)
    session.respond([], reason="aborted")
    session.prompt('<skill name="tidy" location="/s">\nTidy up.\n</skill>')
    session.message("bashExecution", None, command="ls")
    session.message("developer", "Remember the rules.")
    assert Record(home, session).prompts() == [
        ("task", "Run the tests."),
        ("queued", "Count them."),
        ("interrupt", "[interrupted]"),
        ("command", "/skill:tidy"),
        ("command", "!ls"),
    ]


@pytest.mark.parametrize(
    "name",
    [lambda p: p.id, lambda p: str(p.path), lambda p: f"C:\\Users\\dev\\{p.path.name}"],
    ids=["id", "path", "windows path"],
)
def test_a_forks_copy_counts_once_and_is_its_own_when_the_original_is_gone(home, name):
    parent = one_task(Pi(home))
    fork = one_task(fork_of(parent, name(parent)), "Try another way.")
    record = Record(home, fork)
    assert record.tokens(fork) == responses(4)
    record.sync(parent)
    assert (record.tokens(parent), record.tokens(fork)) == (responses(2), responses(2))
    assert record.column("select continues from sessions order by id") == [None, parent.id]


def test_sessions_run_at_once_with_one_prompt_are_not_copies(home):
    first, second = (one_task(Pi(home, Clock(seed))) for seed in (1, 2))
    record = Record(home, first, second)
    assert record.column("select prompt from tasks") == ["Run the tests."] * 2
    assert (record.tokens(first), record.tokens(second)) == (responses(2), responses(2))


def test_upgrading_a_version_1_file_and_forking_it_doubles_nothing(home):
    session = one_task(Pi(home, modelId="claude-opus-4-5", thinkingLevel="off"))
    del session.lines[1]
    upgraded = deepcopy(session.lines)
    del session.lines[0]["version"]
    for entry in session.lines[1:]:
        del entry["id"], entry["parentId"]
    record = Record(home, session)
    before = record.rows("select * from steps")
    session.lines = upgraded
    assert record.sync(session).rows("select * from steps") == before
    fork = one_task(fork_of(session, session.id), "Try another way.")
    record.sync(fork)
    assert (record.tokens(session), record.tokens(fork)) == (responses(2), responses(2))
    assert record.gaps() == []


def test_the_client_is_told_by_content(home):
    pi = one_task(Pi(home))
    omp = one_task(Omp(home, pi.clock))
    del omp.lines[0]
    omp.path = pi.path.with_name("renamed.jsonl")
    assert Record(home, pi, omp).column("select client from sessions order by id") == ["pi", "omp"]


def test_omps_title_line_is_rewritten_in_place(home):
    session = one_task(Omp(home, title="Stale"))
    session.entry("title_change", title="First")
    session.lines[0] |= {"title": "First", "updatedAt": session.clock.tick()}
    record = Record(home, session)
    session.lines[0] |= {"title": "Later", "updatedAt": session.clock.tick()}
    assert record.sync(session).column("select title from sessions") == ["Later"]
    assert record.gaps() == []


def test_a_subagent_stays_with_its_parent_when_a_fork_copies_its_folder(home):
    parent = Omp(home)
    parent.prompt("Ask a helper.")
    child = parent.delegate(one_task, name="Docs")
    child.entry("custom", ms=60_000, customType="session_exit", data={})
    fork = one_task(fork_of(parent, parent.id), "Try another way.")
    record = Record(home, parent, child, fork)
    child.path = fork.path.with_suffix("") / "Docs.jsonl"
    record.sync(child)
    assert record.rows(
        "select parent, title, sessions.agent_type, continues, ms from steps"
        " join sessions on sessions.id = subagent where step = 'agent'"
    ) == [(parent.id, "Docs", "explore", None, 5001)]
    assert [record.tokens(each) for each in (parent, child, fork)] == [
        responses(n) for n in (1, 2, 2)
    ]


@pytest.mark.parametrize(("data", "report"), [("Fine.", "Fine."), ({"ok": 1}, '{"ok":1}')])
def test_what_a_subagent_yields_is_its_report(home, data, report):
    parent = Omp(home)
    parent.prompt("Ask a helper.")
    child = parent.delegate(lambda child: one_task(child).call("yield", {"data": data}))
    assert Record(home, parent, child).column("select report from sessions where id != root") == [
        report
    ]


def test_nested_subagents_are_found_by_folder_when_no_header_names_a_parent(home):
    nested = []
    parent = Omp(home)
    parent.prompt("Ask a helper.")
    child = parent.delegate(lambda child: nested.append(child.delegate(one_task, name="Docs.Api")))
    for each in (child, nested[0]):
        del each.lines[1]["parentSession"]
    record = Record(home, parent, child, nested[0])
    assert record.rows("select parent, call is not null from sessions order by id") == [
        (None, 0),
        (parent.id, 1),
        (f"{child.id}@{parent.id}", 1),
    ]


@pytest.mark.parametrize("told_by", ["result", "hub", "notice"])
def test_a_subagent_fails_when_its_parent_is_told_so(home, told_by):
    parent = Omp(home)
    parent.prompt("Ask two helpers.")
    failing = parent.delegate(one_task, name="Docs", exitCode=int(told_by == "result"))
    fine = parent.delegate(one_task, name="Tests")
    jobs = [{"id": "Docs", "status": "failed"}, {"id": "bg_1", "type": "bash", "status": "failed"}]
    if told_by == "hub":
        parent.result(parent.call("hub", {"op": "wait"}), name="hub", details={"jobs": jobs})
    elif told_by == "notice":
        parent.entry("custom_message", customType="async-result", details={"jobs": jobs})
    record = Record(home, parent, failing, fine)
    assert record.column(
        "select outcome from steps where step = 'agent' and subagent is not null order by at"
    ) == ["failed", "ok"]
    assert record.gaps() == []


def test_an_advisors_log_adds_its_tokens_and_nothing_else(home):
    session = Omp(home)
    session.prompt("Run the tests.")
    advisor = one_task(Omp(home, session.clock), "Watch this agent.")
    advisor.path = session.path.with_suffix("") / "__advisor.jsonl"
    session.answer("They pass.")
    record = Record(home, session, advisor)
    assert record.column("select id from sessions") == [session.id]
    assert record.prompts() == [("task", "Run the tests.")]
    assert (record.calls("call"), record.tokens(session)) == ([], responses(3))


def test_an_extensions_copies_and_an_archived_file_change_no_row(home):
    session = one_task(Omp(home))
    record = Record(home, session)
    before = tables(record.db)
    artefact = session.path.parent / "subagent-artifacts/run_transcript.jsonl"
    archived = home / ".omp/agent/archive/sessions/shop" / f"{session.path.name}.gz"
    for path in (artefact, archived):
        path.parent.mkdir(parents=True)
    artefact.write_text(json.dumps({"recordType": "message", **session.lines[-1]}) + "\n")
    archived.write_bytes(gzip.compress(session.path.read_bytes()))
    session.path.unlink()
    assert tables(record.sync().db) == before


def test_omps_wait_is_time_on_subagents_and_tells_of_their_failure(home):
    def work(child):
        one_task(child)
        session.clock.now = began

    session = Omp(home)
    session.prompt("Go on.")
    began = session.clock.now + 1000
    child = session.delegate(work, name="Docs")
    jobs = [{"id": "Docs", "type": "task", "status": "failed"}]
    session.result(session.call("wait", {}), name="wait", details={"jobs": jobs}, ms=4000)
    record = Record(home, session, child)
    assert record.column(
        "select outcome from steps where subagent not null and step = 'agent'"
    ) == ["failed"]
    assert record.rows("select tool_ms, subagent_ms >= 4000 from tasks") == [(0, 1)]
