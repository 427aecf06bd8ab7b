"""Shapes of Claude Code's files that the recordings do not hold."""

import json
import shutil

import pytest

from agent_record.times import to_iso
from tests.support import ClaudeSession, ingest_home, rows, tables

PROMPTS = "select kind, text from prompts order by at"


@pytest.fixture
def ask(home, tmp_path):
    return lambda sql, *values: rows(ingest_home(home, tmp_path / "record.db"), sql, *values)


def queue(session, operation, text, **fields):
    session.at += 100
    line = {"type": "queue-operation", "operation": operation, "content": text}
    session.write(line | {"timestamp": to_iso(session.at), "sessionId": session.id, **fields})


def test_a_growing_output_count_is_taken_at_its_largest_across_ingests(home, ask):
    session = ClaudeSession(home)
    session.prompt("Go.")
    usage = "select input_tokens, output_tokens, output_is_floor from responses"
    for output, stop, floor in ((9, None, 1), (9, None, 1), (159, "end_turn", 0)):
        session.say("Text.", id="msg_1", output=output, stop_reason=stop)
        assert ask(usage) == [(1, output, floor)]


def test_a_sidechain_that_replays_a_response_does_not_own_it(home, ask):
    session = ClaudeSession(home)
    session.prompt("Go.")
    aside = session.subagent("aside_question-1")
    aside.at -= 5000
    aside.say("Done.", id=session.say("Done.")["message"]["id"])
    assert ask("select subagent, output_tokens from responses") == [(None, 10)]


def test_history_repeated_within_a_file_counts_once(home, ask):
    session = ClaudeSession(home).turn("Go.")
    session.write(session.path.read_bytes())
    session.turn("Sort.")
    assert ask("select calls, output_tokens from tasks") == [(1, 20), (1, 20)]


def test_an_old_resume_keeps_the_old_id_on_prompts_and_restamps_responses(home, ask):
    old = ClaudeSession(home, "old", version="1.0.51")
    prompt, reply = old.prompt("First.", promptId=None), old.say("Done.")
    new = ClaudeSession(home, "new", at=old.at + 60_000, version="1.0.51")
    new.write(prompt)
    assert ask("select session from tasks") == [(old.id,)]
    new.write(reply | {"sessionId": new.id, "timestamp": to_iso(new.at)})
    new.turn("Second.")
    tasks = "select session, prompt, output_tokens from tasks order by at"
    assert ask(tasks) == [(old.id, "First.", 10), (new.id, "Second.", 20)]
    assert ask("select continues from sessions where id = ?", new.id) == [(old.id,)]


@pytest.mark.parametrize("records", ["q", "a", "qa", "aq"])
def test_a_message_absorbed_in_mid_turn_is_shown_once(records, home, ask):
    session = ClaudeSession(home)
    session.prompt("Go.")
    call = session.call(command="sleep 9")
    queue(session, "enqueue", "Also lint.")
    session.result(call)
    for record in records:
        if record == "q":
            queue(session, "remove", "Also lint.", reason="absorbed_mid_turn")
        else:
            attachment = {"type": "queued_command", "prompt": "Also lint.", "commandMode": "prompt"}
            session.line("attachment", attachment=attachment)
    assert ask(PROMPTS) == [("task", "Go."), ("queued", "Also lint.")]


def test_an_old_version_shows_queueing_only_by_its_queue(home, ask):
    session = ClaudeSession(home, version="2.1.20")
    session.prompt("Go.")
    queue(session, "enqueue", "Then lint.")
    session.say("Done.")
    session.turn("Then lint.")
    queue(session, "enqueue", "Sent by a script.")
    session.turn("Sent by a script.")
    assert [kind for kind, _ in ask(PROMPTS)] == ["task", "queued", "task"]


def test_a_summary_titles_the_session_that_holds_its_leaf(home, ask):
    titled = ClaudeSession(home, "titled", version="2.0.30")
    titled.prompt("Go.")
    leaf = titled.result(titled.call(command="ls"))
    later = ClaudeSession(home, "later", at=titled.at, version="2.0.30")
    later.write({"type": "summary", "summary": "Listing files", "leafUuid": leaf["uuid"]})
    later.turn("Other work.")
    assert ask("select title from sessions order by at") == [("Listing files",), (None,)]


def test_one_session_in_two_project_folders_is_one_session(home, ask):
    session = ClaudeSession(home).turn("First.")
    session.path = session.path.parent.with_name("-home-dev-moved") / session.path.name
    session.path.parent.mkdir()
    session.turn("Second.").turn("Third.")
    assert ask("select number, prompt from tasks order by at") == [
        (1, "First."), (2, "Second."), (3, "Third."),
    ]  # fmt: skip


def test_renamed_files_are_read_as_before(home, tmp_path):
    session = ClaudeSession(home).turn("First.")
    child = session.subagent("a1234567", session.call("Agent")).turn("Look.")
    before = tables(ingest_home(home, tmp_path / "before.db"))
    (tmp_path / "saved").mkdir()
    shutil.copy(session.path, tmp_path / "saved" / "my session.jsonl")
    shutil.copy(child.path, tmp_path / "saved" / "explorer.jsonl")
    shutil.copy(child.path.with_suffix(".meta.json"), tmp_path / "saved" / "explorer.meta.json")
    assert tables(ingest_home(tmp_path / "saved", tmp_path / "after.db")) == before


@pytest.mark.parametrize(("agent", "brief"), [("a1234567", "Warmup"), ("acompact-12ab", "Sum up")])
def test_a_helper_costs_tokens_but_no_time(agent, brief, home, ask):
    session = ClaudeSession(home).turn("Go.")
    helper = session.subagent(agent)
    helper.prompt(brief)
    helper.say("Ready.")
    assert ask("select ms, output_tokens from tasks") == [(3000, 30)]
    assert ask("select helper from steps where subagent is not null") == [(1,)]


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (
            "The user doesn't want to proceed with this tool use.",
            ("refused", "user-rejected", None),
        ),
        ("Permission to use Bash has been denied.", ("refused", "permission-rule", None)),
        ("<tool_use_error>No such tool</tool_use_error>", ("refused", "host", None)),
        (
            "Bash operation blocked by hook:\n- no",
            ("refused", "permission-rule", "PreToolUse:Bash"),
        ),
        ("Exit code 1\nPreToolUse:Bash hook error: quoted", ("failed", None, None)),
        ("[Request interrupted by user for tool use]", ("failed", None, None)),
    ],
)
def test_outcomes_in_versions_that_write_no_denial_kind(error, expected, home, ask):
    session = ClaudeSession(home, version="1.0.51")
    session.result(session.call(command="rm x"), [{"type": "text", "text": error}], error=True)
    assert ask("select outcome, code, gate from steps where step = 'tool'") == [expected]


def test_a_worktree_counts_with_its_checkout(home, ask):
    ClaudeSession(home).prompt("Go.", cwd="/home/dev/shop/.claude/worktrees/fix-vat")
    assert ask("select project from tasks") == [("/home/dev/shop",)]


def test_messages_nested_in_progress_lines_make_no_steps_even_when_cut_off(home, ask):
    session = ClaudeSession(home).turn("Go.")
    nested = b'{"type":"user","uuid":"u","timestamp":"2026-10-12T10:00:00Z",'
    nested += b'"message":{"content":"No."}}'
    session.write(b'{"type":"progress","sessionId":"s","data":{"message":' + nested + b"}}\n")
    session.write(b'{"type":"progress","sessionId":"s","data":{"message":' + nested + b"\n")
    assert ask(PROMPTS) == [("task", "Go.")]


def test_a_fork_of_a_fork_continues_its_parent_and_takes_none_of_its_work(home, ask):
    first = ClaudeSession(home).turn("First.")
    second = first.fork("second").turn("Second.")
    third = second.fork("third").turn("Third.")
    second.at = third.at + 60_000
    second.turn("Fourth.")
    owners = [(first.id, None), (second.id, first.id), (third.id, second.id), (second.id, first.id)]
    tasks = "select session, continues from tasks join sessions on id = session order by tasks.at"
    assert ask(tasks) == owners


def test_a_fork_that_owns_its_history_starts_with_it(home, ask):
    original = ClaudeSession(home).turn("First.")
    original.fork("fork", forkedFrom={"sessionId": original.id}).turn("Second.")
    original.path.unlink()
    assert ask("select at from sessions") == ask("select min(at) from tasks")


def test_a_short_id_in_the_next_turn_is_another_response(home, ask):
    session = ClaudeSession(home)
    for output in (10, 20):
        session.prompt("Run it.")
        session.say("Done.", id="msg_mock_001", output=output)
    assert ask("select ms, output_tokens from tasks order by at") == [(1000, 10), (1000, 20)]


def test_a_message_taken_back_from_the_queue_and_typed_later_opens_a_task(home, ask):
    session = ClaudeSession(home, version="2.1.143")
    session.prompt("Go.")
    queue(session, "enqueue", "Add docs.")
    queue(session, "popAll", "Add docs.")
    session.say("Done.")
    session.turn("Add docs.")
    assert ask(PROMPTS) == [("task", "Go."), ("task", "Add docs.")]


def test_a_session_whose_file_is_named_like_a_subagents(home, ask):
    session = ClaudeSession(home).turn("Go.")
    session.path.rename(session.path.with_name("agent-bug-report.jsonl"))
    assert ask("select id from sessions") == [(session.id,)]


def test_short_ids_in_a_restamped_copy_count_once(home, ask):
    def turn(session, prompt):
        lines = [session.prompt(prompt)]
        for _ in range(2):
            call = {"type": "tool_use", "id": "call_0", "name": "Bash"}
            lines += [session.respond(call, id=f"msg_{len(lines)}"), session.result("call_0")]
        return lines

    old = ClaudeSession(home, "old")
    new = ClaudeSession(home, "new", at=old.at + 60_000)
    for line in turn(old, "First."):
        new.line(line.pop("type"), **{name: line[name] for name in ("uuid", "message")})
    turn(new, "Second.")
    tasks = "select session, prompt, calls, output_tokens from tasks order by at"
    assert ask(tasks) == [(old.id, "First.", 2, 20), (new.id, "Second.", 2, 20)]


@pytest.mark.parametrize("is_called", [True, False])
def test_a_subagent_that_works_is_no_warm_up_though_it_has_no_brief(home, ask, is_called):
    session = ClaudeSession(home, version="2.0.55")
    session.prompt("Go.")
    call, child = session.call("Task"), session.subagent("c8d9b115")
    if is_called:
        child.say("Nothing to do.")
        session.result(call, toolUseResult={"agentId": child.agent})
    else:
        child.result(child.call())
    session.subagent("0a1b2c3d").say("Ready.")
    helpers = "select helper from steps where step = 'agent' and subagent is not null"
    assert ask(f"{helpers} order by subagent") == [(1,), (None,)]


def test_a_subagent_is_known_by_its_parents_progress_lines_until_its_file_is_read(home, ask):
    session = ClaudeSession(home, version="2.1.49")
    session.prompt("Go.")
    call, child = session.call("Task", subagent_type="Explore"), session.subagent("a24095b")
    child.turn("Look around.", "git log")
    own = child.path.read_bytes()
    child.path.unlink()
    for line in map(json.loads, own.splitlines()[:3]):
        told = {name: line[name] for name in ("type", "uuid", "timestamp", "message")}
        data = {"type": "agent_progress", "agentId": child.agent, "message": told}
        session.line("progress", data=data, parentToolUseID=call)
    session.result(call, toolUseResult={"agentId": child.agent})
    session.fork("fork").turn("Next.", "ls")
    agents = "select call, agent_type, brief, report from sessions where parent is not null"
    work = "select git, outcome from steps where subagent is not null and step = 'tool'"
    missing = "select count(*) from gaps where kind = 'missing_transcript'"
    assert ask(agents) == [(call, "Explore", "Look around.", None)]
    assert (ask(work), ask(missing)) == ([("log", "ok")], [(1,)])
    child.write(own)
    assert ask(agents) == [(call, "Explore", "Look around.", "Done.")]
    assert (ask(work), ask(missing)) == ([("log", "ok")], [(0,)])
    assert ask("select count(*) from responses where subagent is not null") == [(2,)]


@pytest.mark.parametrize(("waited", "kind"), [(40, "task"), (5000, "queued")])
def test_a_message_marked_as_queued_was_so_only_if_it_waited(home, ask, waited, kind):
    session = ClaudeSession(home).turn("Go.")
    queue(session, "enqueue", "Sort.")
    session.at += waited - 1000
    session.prompt("Sort.", promptSource="queued")
    assert ask(PROMPTS)[-1] == (kind, "Sort.")
