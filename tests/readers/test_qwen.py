"""Shapes of Qwen Code's files that the recordings do not hold."""

import pytest

from agent_record.facts import Result, Skill
from agent_record.text.content import skill_hash
from tests.benchmarks.newer_clients import Qwen
from tests.benchmarks.transcript import USAGE
from tests.readers.client_records import Record, given, line_by_line_and_cold
from tests.support import RECORDINGS


@pytest.fixture
def session(home):
    session = Qwen(home)
    session.prompt("Go on.")
    session.answer("Done.")
    return session


def command(session, typed, ms, **marks):
    payload = {"phase": "invocation", "rawCommand": typed, **marks}
    session.line("system", subtype="slash_command", systemPayload=payload)
    session.clock.tick(ms - 1000)


def answer(session, call, name, **response):
    session.line(
        "tool_result", [{"functionResponse": {"id": call, "name": name, "response": response}}]
    )


def test_a_commands_expansion_is_no_prompt_but_what_is_typed_after_one_is(home, session):
    command(session, "/tidy", 20)
    session.prompt("Run the tidier.")
    session.answer("Tidy.")
    command(session, "/compress", 20)
    session.prompt("Sort.")
    session.answer("Sorted.")
    command(session, "/model", 20, sentToModel=False)
    session.prompt("Count.")
    texts = [text for _, text in Record(home, session).prompts()]
    assert texts == ["Go on.", "/tidy", "/compress", "Sort.", "/model", "Count."]


def test_only_what_was_typed_is_a_prompt(home, session):
    files = "\n--- Content from referenced files ---"
    texts = ("<system-reminder>Plan.</system-reminder>", "Explain @a.py", files, "print()")
    session.line("user", [{"text": text} for text in texts])
    session.line("user", [{"text": "Check the build."}], subtype="cron")
    session.line("user", [{"text": "Keep at it."}], provenance="goal_runtime")
    assert Record(home, session).prompts() == [("task", "Go on."), ("task", "Explain @a.py")]


def test_parallel_calls_have_their_own_durations_and_a_wrapped_one_its_own_name(home, session):
    wrapped = {"name": "read_file", "arguments": {"file_path": "a.py"}}
    calls = [{"id": "a", "name": "tool_call", "args": wrapped}, {"id": "b", "name": "glob"}]
    session.line("assistant", [{"functionCall": call} for call in calls], model="qwen3-coder-plus")
    for agent, name, ms in (("explore", "glob", 1), ("", "read_file", 12), ("", "glob", 900)):
        prompt_id = f"{session.id}#{agent}#0" if agent else f"{session.id}########0"
        event = {"event.name": "qwen-code.tool_call", "function_name": name, "duration_ms": ms}
        payload = {"uiEvent": event | {"prompt_id": prompt_id}}
        session.line("system", subtype="ui_telemetry", systemPayload=payload)
    answer(session, "a", "tool_call", output="print()")
    answer(session, "b", "glob", error="Bad pattern")
    grown, cold = line_by_line_and_cold(home, session)
    assert grown == cold
    expected = [("read_file", "a.py", 12, "ok"), ("glob", None, 900, "failed")]
    assert Record(home).calls("name, target, ms, outcome") == expected


def test_output_is_not_followed_out_of_the_clients_folder(home, session):
    (home / "secret.txt").write_text("secret")
    (home / ".qwen/tmp").mkdir(parents=True)
    session.respond({"functionCall": {"id": "a", "name": "web_fetch"}}, USAGE)
    answer(session, "a", "web_fetch", output=(said := "It was saved to: /x/tmp/../../secret.txt"))
    assert given(session.save(), Result)[0].output == said


@pytest.mark.parametrize("version", ["0.15.10", "0.24.4"])
def test_recorded_content(version):
    paths = list((RECORDINGS / f"recorded/qwen-{version}").rglob("*.jsonl"))
    results = [result for path in paths for result in given(path, Result)]
    assert "Exit code 3\nFAIL: mean of an empty list" in [result.error for result in results]
    whole = next(result for result in results if result.whole_size)
    assert whole.output.startswith("1\n2\n") and whole.size < len(whole.output)
    assert any(result.approval_ms for result in results if result.code == "user-rejected")
    loads = results + [skill for path in paths for skill in given(path, Skill)]
    tidy = skill_hash("Run git diff --check and report what it finds.")
    assert {each.skill_hash for each in loads} == {None, tidy}


@pytest.mark.parametrize("typed", ["/tidy", "/tidy the docs"])
def test_a_skill_that_a_headless_run_was_given_reads_as_it_was_typed(home, typed):
    session = Qwen(home)
    ending = f"\n\n\n{typed}\n\nYour invocation arguments are in a file." if " " in typed else ""
    session.prompt(f"Base directory for this skill: /shop/skills/tidy\nMind.\n\nTidy up.{ending}")
    session.answer("Tidy.")
    record = Record(home, session)
    assert record.column("select prompt from tasks") == [typed]
    assert record.rows("select name, how, skill_hash from steps where step = 'skill'") == [
        ("tidy", "user", skill_hash("Tidy up."))
    ]
