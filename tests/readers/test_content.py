"""The content, sizes and timings that the Codex, Grok and pi readers give."""

import json

import pytest

from agent_record.facts import Call, Injection, Result, Skill, Thinking
from agent_record.text.content import skill_hash
from tests.benchmarks.other_clients import Codex, Grok, Omp, Pi
from tests.readers.client_records import given, line_by_line_and_cold
from tests.support import RECORDINGS

HUNK = "@@ -7,1 +7,1 @@\n-a\n+b\n"
PATCH = "*** Begin Patch\n*** Update File: tax.py\n@@\n-a\n+b\n*** End Patch"


def started(writer, home, **options):
    transcript = writer(home, **options)
    transcript.prompt("Go on.")
    return transcript


@pytest.mark.parametrize("writer", [Codex, Grok, Pi, Omp])
def test_a_command_has_its_input_and_only_what_it_printed(home, writer):
    transcript = started(writer, home)
    transcript.run("make test", "3 passed")
    call, [result] = given(transcript.save(), Call)[0], given(transcript.path, Result)
    assert (list(call.input.values()), call.is_instant) == (["make test"], False)
    assert result.output == "3 passed"


@pytest.mark.parametrize(
    "name", ["claude-2.1.358", "codex-0.177.4", "grok-1.0.41", "omp-18.2.3", "pi-1.11.0"]
)
def test_every_recorded_edit_that_worked_has_line_numbers(name):
    diffs = []
    for path in (RECORDINGS / "recorded" / name).rglob("*.jsonl"):
        asked = {call.id: call.diff for call in given(path, Call)}
        worked = [result for result in given(path, Result) if result.outcome == "ok"]
        diffs += filter(None, [result.diff or asked.get(result.call) for result in worked])
    assert len(diffs) >= 2
    assert all(diff.split("\n")[2].startswith("@@ -") for diff in diffs)


def test_a_codex_patch_takes_its_line_numbers_from_the_event_before_its_output(home):
    rollout = started(Codex, home)
    call = rollout.call("apply_patch", PATCH)
    changes = {
        "/shop/tax.py": {"type": "update", "unified_diff": HUNK},
        "/shop/old.py": {"type": "delete", "content": "gone\n"},
    }
    rollout.event("patch_apply_end", call_id=call, changes=changes, status="completed")
    rollout.result(call, "Exit code: 0\nWall time: 0.1 seconds\nOutput:\nSuccess.")
    [asked], [result] = given(rollout.save(), Call), given(rollout.path, Result)
    assert (asked.diff, asked.is_instant) == ("--- tax.py\n+++ tax.py\n@@ @@\n-a\n+b\n", True)
    assert result.diff == (
        f"--- /shop/tax.py\n+++ /shop/tax.py\n{HUNK}"
        "--- /shop/old.py\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-gone\n"
    )
    assert (result.output, result.size, result.ran_ms) == ("Success.", 52, 100)
    grown, cold = line_by_line_and_cold(home, rollout)
    assert grown == cold


def test_what_a_codex_script_ran_was_not_given_to_the_model(home):
    rollout = started(Codex, home, paginated=True)
    rollout.run("make test", "3 passed")
    nested, script = given(rollout.save(), Result)
    assert (nested.output, nested.size, script.size) == ("3 passed", 0, len(script.output))


def test_codex_thinking_images_and_injected_text(home):
    rollout = started(Codex, home)
    skill = "<skill>\n<name>tidy</name>\n<path>/s</path>\n---\nname: tidy\n---\nTidy.\n</skill>"
    rollout.message("user", skill)
    rollout.line("response_item", type="reasoning", summary=[{"text": "Hm."}])
    rollout.result(rollout.call("view_image", {}), [{"image_url": "data:image/png;base64,aGk="}])
    assert given(rollout.save(), Skill)[0].skill_hash == skill_hash("Tidy.")
    assert given(rollout.path, Injection)[-1].size == len(skill)
    assert given(rollout.path, Thinking)[0].text == "Hm."
    assert given(rollout.path, Result)[0].output == "[image/png, 2 bytes]"


def test_groks_wait_for_approval_goes_to_the_call_that_asked(home):
    session = started(Grok, home)
    allowed, asked = (session.call("run_terminal_command", {}) for _ in range(2))
    resolved = {"ts": session.clock.tick(40_000), "type": "permission_resolved", "wait_ms": 39_990}
    session.result(allowed)
    session.result(asked)
    session.save().with_name("events.jsonl").write_text(f"not JSON\n{json.dumps(resolved)}\n")
    assert [result.approval_ms for result in given(session.path, Result)] == [None, 39_990]


def test_grok_output_that_was_cut_or_has_no_text(home):
    session = started(Grok, home)
    log = session.path.parent / "terminal" / "call.log"
    cut = {"truncated": True, "output_for_prompt": "exit: 0\nwh"}
    for path in ("/elsewhere/terminal/call.log", "../secret"):
        session.result(session.call("run_terminal_command", {}), "wh", output_file=path, **cut)
    session.result(session.call("list_dir", {}), type="ListDir", Content={"content": "- a.py"})
    log.parent.mkdir(parents=True)
    log.write_text("whole")
    (session.path.parent.parent / "secret").write_text("secret")
    results = [(result.output, result.size) for result in given(session.save(), Result)]
    assert results == [("whole", 10), ("wh", 10), ("- a.py", None)]


def test_omp_output_is_followed_into_its_artifact(home):
    session = started(Omp, home)
    details = {"wallTimeMs": 12.4, "meta": {"truncation": {"artifactId": "3"}}}
    session.result(session.call("bash", {}), "wh", details=details)
    session.save().with_suffix("").mkdir()
    (session.path.with_suffix("") / "3.bash.log").write_text("whole")
    [result] = given(session.path, Result)
    assert (result.output, result.size, result.ran_ms) == ("whole", 2, 12)


def test_pi_thinking_and_an_early_versions_diff(home):
    session = started(Pi, home)
    session.respond([{"type": "thinking", "thinking": "Hm."}])
    call = session.call("edit", {"path": "tax.py", "oldText": "a", "newText": "b"})
    said = "Successfully replaced text in tax.py. Changed 1 characters to 1 characters."
    session.result(call, said, name="edit", details={"diff": "-7 a\n+7 b"})
    assert given(session.save(), Thinking)[0].text == "Hm."
    assert given(session.path, Result)[0].diff == f"--- tax.py\n+++ tax.py\n{HUNK}"
