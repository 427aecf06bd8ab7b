"""The content, sizes and timings that Claude Code's reader gives."""

import pytest

from agent_record.facts import Call, Injection, Prompt, Response, Result, Skill, Thinking
from agent_record.readers.tool_output import END_BYTES
from agent_record.sync.run import ingest
from agent_record.text.content import skill_hash
from agent_record.times import to_iso
from tests.readers.client_records import Record, given
from tests.support import ClaudeSession, run, tables


@pytest.fixture
def session(home):
    session = ClaudeSession(home)
    session.prompt("<system-reminder>Mind.</system-reminder>Go.")
    return session


def preview(session, name):
    saved = f"C:\\Users\\dev\\.claude\\projects\\shop\\{session.id}\\tool-results\\{name}"
    return f"<persisted-output>\nOutput too large (1MB). Full output saved to: {saved}\n\nPreview"


def side_file(session, name):
    folder = session.path.with_suffix("") / "tool-results"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name


def test_an_edit_has_the_diff_asked_for_and_the_clients_own(session):
    edit = {"file_path": "tax.py", "old_string": "a", "new_string": "b"}
    hunks = [{"oldStart": 7, "newStart": 7, "lines": [" x", "-a", "+b"]}]
    details = {"filePath": "tax.py", "structuredPatch": hunks}
    session.result(session.call("Edit", **edit), "Updated.", toolUseResult=details)
    session.call("Write", file_path="new.py", content="one\n")
    (call, write), [result] = given(session.path, Call), given(session.path, Result)
    assert (call.input, call.is_instant) == (edit, True)
    assert call.diff == "--- tax.py\n+++ tax.py\n@@ @@\n-a\n+b\n"
    assert result.diff == "--- tax.py\n+++ tax.py\n@@ -7,2 +7,2 @@\n x\n-a\n+b\n"
    assert write.diff == "--- new.py\n+++ new.py\n@@ -0,0 +1,1 @@\n+one\n"


def test_an_image_is_its_type_and_size(session):
    image = {"type": "image", "source": {"media_type": "image/png", "data": "aGk="}}
    session.result(session.call("mcp__shot"), [{"type": "text", "text": "Here."}, image])
    assert given(session.path, Result)[0].output == "Here.\n[image/png, 2 bytes]"


@pytest.mark.parametrize("agent", [None, "a1b2c3d"])
def test_output_is_followed_into_its_side_file_but_sized_by_its_preview(session, agent):
    side_file(session, "big.txt").write_text("start" + "x" * 10 * END_BYTES + "end")
    writer = session.subagent(agent) if agent else session
    writer.result(writer.call(), shown := preview(session, "big.txt"))
    [result] = given(writer.path, Result)
    assert (result.output[:5], result.output[-3:]) == ("start", "end")
    assert len(result.output) == 2 * END_BYTES + 1
    assert (result.size, result.whole_size) == (len(shown), 10 * END_BYTES + 8)


@pytest.mark.parametrize("has_start", [False, True])
def test_a_side_file_that_arrives_late_is_picked_up(session, home, has_start):
    details = {"stdout": "Start", "persistedOutputSize": 21} if has_start else None
    session.result(session.call(), preview(session, "late.txt"), toolUseResult=details)
    record = Record(home)
    session.say("Done.")
    record.sync()
    side_file(session, "late.txt").write_text("Start, and its ending")
    assert ingest(record.db, [home]).files_read == {"claude": 1}
    assert "its ending" in run("grep", "ending", "--db", record.db).stdout
    assert tables(record.db) == tables(Record(home, name="cold.db").db)
    assert not ingest(record.db, [home]).files_read


def test_no_path_leads_out_of_the_clients_folder(session, home):
    (secret := home / "secret.txt").write_text("secret")
    side_file(session, "link.txt").symlink_to(secret)
    for name in ("link.txt", "../../../../../secret.txt", "gone.txt"):
        session.result(session.call(), preview(session, name), toolUseResult={"stdout": "Start"})
    session.result(session.call(), f"<persisted-output>\nFull output saved to: {secret}")
    outputs = [result.output for result in given(session.path, Result)]
    assert "secret" not in outputs
    assert outputs[0] == outputs[2] == "Start"


def test_a_run_is_timed_from_the_line_that_follows_its_approval(session):
    started, ticking, allowed = session.call(), session.call(), session.call("Task")
    now = to_iso(session.at)
    session.write({"type": "call-started", "toolUseId": started, "timestamp": now})
    progress = {"type": "bash_progress", "elapsedTimeSeconds": 3}
    for call in (ticking, allowed):
        session.line("progress", data=progress, parentToolUseID=call)
    session.result(started, permissionDecision={"source": "user_temporary"})
    session.result(ticking)
    session.result(allowed, permissionDecision={"source": "config"})
    timings = [(result.ran_ms, result.was_asked) for result in given(session.path, Result)]
    assert timings == [(3000, True), (6000, None), (None, False)]


def test_what_enters_the_context_is_measured(session):
    call, body = session.call("Skill", skill="tidy"), "Base directory for this skill: /s\n\nTidy."
    session.line("user", message={"content": body}, isMeta=True, sourceToolUseID=call)
    session.line("attachment", attachment={"type": "edited_text_file", "snippet": "x" * 98})
    hook = {"type": "hook_success", "hookEvent": "PostToolUse", "content": "not shown"}
    session.line("attachment", attachment=hook)
    session.prompt("<command-message>tidy</command-message><command-name>/tidy</command-name>")
    session.line("user", message={"content": body}, isMeta=True)
    injected = [(each.size, each.call, each.skill_hash) for each in given(session.path, Injection)]
    version = skill_hash("Tidy.")
    assert injected == [(len(body), call, version), (100, None, None), (len(body), None, None)]
    assert given(session.path, Skill)[0].skill_hash == version
    assert given(session.path, Prompt)[0].size == 43


def test_thinking_and_the_reason_for_a_cache_miss(session):
    blocks = [{"type": "thinking", "thinking": text} for text in ("", "Hm.")]
    session.respond(*blocks, diagnostics={"cache_miss_reason": {"type": "tools_changed"}})
    assert [each.text for each in given(session.path, Thinking)] == ["Hm."]
    assert given(session.path, Response)[0].miss_reason == "tools_changed"
