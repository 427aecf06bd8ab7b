import json
from hashlib import sha256

import pytest

from agent_record.sync.run import ingest
from tests.benchmarks.newer_clients import Gemini
from tests.benchmarks.transcript import PROJECT
from tests.readers.client_records import Record, line_by_line_and_cold
from tests.support import copy_home, tables


def asked(home, prompt="Add a column."):
    session = Gemini(home)
    session.prompt(prompt)
    return session


def as_one_file(session):
    """As 0.35 writes it."""
    messages = {line["id"]: line for line in session.lines if "id" in line}
    path = session.path.with_suffix(".json")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({**session.lines[0], "messages": [*messages.values()]}, indent=2))
    return path


def test_a_json_file_is_followed_as_it_is_rewritten_rewound_and_converted(home):
    session = asked(home)
    session.answer("Added \ud83d")
    path, record = as_one_file(session), Record(home)
    session.prompt("Rename it.")
    session.run("git mv a b")
    as_one_file(session)
    assert tables(record.sync().db) == tables(Record(home, name="cold.db").db)
    path.write_text(path.read_text()[:-20])
    assert "cut off" in ingest(record.db, [home]).problems[0].cause
    assert record.gaps() == []
    path.write_bytes(bytes(100) + b"?\n")
    assert "not a transcript" in ingest(record.db, [home]).problems[0].cause
    del session.lines[5:]
    session.lines[3]["content"] = "Added."
    session.prompt("Sort it.")
    as_one_file(session)
    record.sync().sync(session)
    prompts = record.column("select prompt from tasks order by at")
    assert (prompts, record.calls("git")) == (
        ["Add a column.", "Rename it.", "Sort it."],
        [("mv",)],
    )


def test_history_written_again_with_no_marker_opens_no_task(home):
    session = asked(home)
    session.answer("Added.")
    session.prompt("Rename it.")
    session.answer("Renamed.")
    for prompt in ("Add a column.", "Rename it."):
        session.prompt(prompt, ms=1000 if "Add" in prompt else 0)
        session.message("gemini", [{"text": "Done."}], ms=0)
    session.lines.append({"$set": {"messages": []}})
    session.prompt("Sort it.")
    grown, cold = line_by_line_and_cold(home, session)
    assert grown == cold
    assert [text for _, text in Record(home).prompts()] == [
        "Add a column.",
        "Rename it.",
        "Sort it.",
    ]


@pytest.mark.parametrize("version", ["0.57.0", "0.72.0"])
def test_sessions_that_share_only_the_context_message_are_not_copies(version, home):
    record = Record(copy_home(f"recorded/gemini-{version}", home))
    assert record.rows("select count(*) from _threads where copy_group is not null") == [(2,)]


def test_prompts_that_were_held_injected_or_expanded(home):
    session = asked(home)
    session.answer("Added.")
    session.prompt("Then index it.", ms=80)
    session.answer("Indexed.")
    session.prompt("Please continue.", ms=900)
    session.prompt("Here is the user's editor context as a JSON object. {}")
    parts = [{"text": "Explain @a.py"}, {"text": "\n--- Content from referenced files ---\nx = 1"}]
    session.message("user", [{"text": "<hook_context>Be brief</hook_context>"}, *parts])
    assert Record(home, session).prompts() == [
        ("task", "Add a column."),
        ("queued", "Then index it."),
        ("task", "Explain @a.py"),
    ]


def test_a_typed_skill_is_no_call(home):
    session = asked(home)
    session.answer("Added.")
    made = f"activate_skill-{session.clock.now + 9000}-4f2a"
    call = {"id": made, "name": "activate_skill", "args": {"name": "tidy"}, "status": "success"}
    session.lines.append(session.lines[-2] | {"toolCalls": [call]})
    record = Record(home, session)
    assert record.rows("select step, name, how from steps where step != 'agent'") == [
        ("skill", "tidy", "user")
    ]


@pytest.mark.parametrize(
    ("name", "response", "status", "expected"),
    [
        ("run_shell_command", {"output": "Output: Exit Code: 1\nok"}, "success", ("ok", None)),
        ("run_shell_command", {"output": "Output: x\nSignal: 9"}, "success", ("failed", None)),
        ("glob", {"error": "Tool execution blocked: no"}, "error", ("refused", "BeforeTool")),
        (
            "invoke_agent",
            {"output": "Subagent 'a' finished.\nTermination Reason: MAX_TURNS"},
            "success",
            ("failed", None),
        ),
    ],
)
def test_outcomes(home, name, response, status, expected):
    session = asked(home)
    session.call(name, {"command": "make"}, response, status=status)
    assert Record(home, session).calls("outcome, gate") == [expected]


def test_a_subagent_with_a_short_id_is_linked_while_it_runs_and_after(home):
    parent = asked(home)
    child = Gemini(home, parent.clock)
    child.path = parent.path.parent / parent.id / "x1y2z3.jsonl"
    child.lines[0] |= {"sessionId": "x1y2z3", "kind": "subagent"}
    given = {"agent_name": "scout", "prompt": "Look."}
    parent.call("invoke_agent", given, {"output": "Seen."}, agentId="x1y2z3")
    child.prompt("Look.")
    child.call("complete_task", {"result": "Seen."}, {"output": "Submitted."})
    whole, linked = parent.lines, "select id, agent_type, report from sessions where call not null"
    for parent.lines in (whole[:-3], whole):
        record = Record(home, parent, child)
        assert record.rows(linked) == [(f"x1y2z3@{parent.id}", "scout", "Seen.")]


@pytest.mark.parametrize("folder", ["moved/.gemini", ".cache/.gemini"])
def test_it_is_found_in_its_other_homes_and_its_project_in_the_list(home, monkeypatch, folder):
    if folder.startswith("moved"):
        monkeypatch.setenv("GEMINI_CLI_HOME", str(home / "moved"))
    asked(home).save()
    (home / ".gemini/tmp/shop/.project_root").unlink()
    (home / ".gemini/projects.json").write_text(json.dumps({"projects": {PROJECT: "shop"}}))
    (home / folder).parent.mkdir()
    (home / ".gemini").rename(home / folder)
    ingest(home.parent / "record.db")
    assert Record(home).column("select project from tasks") == [PROJECT]


@pytest.mark.parametrize(("recording", "ms"), [("gemini-0.72.0", 1419), ("opencode-1.19.5", 1446)])
def test_a_declined_call_spent_its_time_waiting_for_approval(home, recording, ms):
    record = Record(copy_home(f"recorded/{recording}", home))
    assert record.column("select approval_ms from steps where code = 'user-rejected'") == [ms]


def test_a_subagent_in_a_json_file_is_found(home):
    parent = asked(home)
    child = Gemini(home, parent.clock)
    child.path = parent.path.parent / parent.id / "x1y2z3.jsonl"
    child.lines[0] |= {"sessionId": "x1y2z3", "kind": "subagent"}
    child.prompt("Look.")
    child.run("ls")
    as_one_file(child)
    assert Record(home, parent).calls("subagent") == [(f"x1y2z3@{parent.id}",)]


@pytest.mark.parametrize(
    ("project", "file"), [("/code/shop", "/code/shop/a/b.py"), ("C:\\shop", "C:\\shop\\b.py")]
)
def test_a_project_that_has_only_its_hash_is_found_among_the_paths(home, project, file):
    session = asked(home)
    session.lines[0]["projectHash"] = sha256(project.encode()).hexdigest()
    for path in ("/etc/hosts", file):
        session.call("read_file", {"absolute_path": path}, {"output": "x"})
    as_one_file(session)
    assert Record(home).column("select project from tasks") == [project]


def test_qwen_codes_earliest_files_are_its_own_wherever_they_are(home):
    session = asked(home)
    session.answer("Added.")["type"] = "qwen"
    as_one_file(session)
    assert Record(home).column("select client from tasks") == ["qwen"]
