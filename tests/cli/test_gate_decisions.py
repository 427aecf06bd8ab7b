import json

import pytest

from agent_record.gate.clients import read_event
from agent_record.gate.decision import decide
from agent_record.gate.hook import HookRun

TIME = "2026-10-11T10:55:10.791Z"
DENY = {"decision": "deny", "reason": "No"}
BLOCK = {"decision": "block", "reason": "No"}
STOP = {"continue": False, "stopReason": "No"}
PERMISSION = {"permissionDecision": "deny", "permissionDecisionReason": "No"}
BEHAVIOR = {"behavior": "deny", "message": "No"}
DENIED, IGNORED, BROKEN = ("deny", "No"), ("allow", "not_blocking"), ("allow", "hook_error")


def claude(event, **more):
    return {"session_id": "s", "hook_event_name": event, "transcript_path": "/s.jsonl", **more}


def codex(event):
    return claude(event, turn_id="t")


def timed(event):  # Gemini CLI and Qwen Code
    return claude(event, timestamp=TIME)


def grok(event, **more):
    return {"sessionId": "s", "hookEventName": event, "timestamp": TIME, **more}


def copilot(**more):
    return {"sessionId": "s", "timestamp": 1_800_000_000_000, **more}


def specific(event, **answer):
    return {"hookSpecificOutput": {"hookEventName": event, **answer}}


def decided(given, answer):
    """A number is an exit status, with "No" on stderr."""
    status, output = (answer, "") if isinstance(answer, int) else (0, json.dumps(answer))
    run = HookRun(status, json.dumps(given).encode(), output.encode(), b"No\n" if status else b"")
    return decide("guard", read_event(run.input), run)


@pytest.mark.parametrize(
    ("given", "answer", "expected"),
    [
        *[(claude(each), 2, DENIED) for each in ("Stop", "UserPromptSubmit", "PreCompact")],
        *[(claude(each), 2, IGNORED) for each in ("PermissionRequest", "PostToolUse", "Setup")],
        *[(claude(each), 2, IGNORED) for each in ("SessionStart", "Notification", "SessionEnd")],
        (claude("ConfigChange", source="policy_settings"), 2, IGNORED),
        (claude("WorktreeCreate"), 1, DENIED),
        (claude("PostToolUse"), BLOCK, IGNORED),
        (claude("PostToolUse"), STOP, DENIED),
        (claude("PreToolUse"), DENY, BROKEN),
        (claude("PreToolUse"), PERMISSION, IGNORED),
        (claude("PreToolUse"), {"hookSpecificOutput": PERMISSION}, BROKEN),
        (claude("Stop"), specific("PreToolUse", **PERMISSION), BROKEN),
        (claude("PermissionRequest"), specific("PermissionRequest", decision=BEHAVIOR), DENIED),
        (claude("Elicitation"), specific("Elicitation", action="decline"), ("deny", "blocked")),
        (codex("PreToolUse"), specific("PreToolUse", **PERMISSION), DENIED),
        (codex("PreToolUse"), STOP, IGNORED),
        (codex("PermissionRequest"), 2, DENIED),
        (grok("pre_tool_use"), DENY, DENIED),
        (grok("pre_tool_use", hook_event_name="PreToolUse"), 2, DENIED),
        (grok("pre_tool_use"), {"decision": "ask"}, ("allow", "ask")),
        (grok("post_tool_use"), BLOCK, IGNORED),
        (grok("stop", reason="end_turn"), BLOCK, DENIED),
        (grok("stop", reason="shutdown"), BLOCK, IGNORED),
        (timed("BeforeTool"), DENY, DENIED),
        (timed("AfterAgent"), 2, DENIED),
        (timed("SessionStart"), DENY, IGNORED),
        (timed("PreToolUse"), DENY, DENIED),
        (timed("PreToolUse"), 1, BROKEN),
        (copilot(toolName="bash", toolArgs={}), PERMISSION, DENIED),
        (copilot(toolName="bash", toolArgs={}), 1, DENIED),
        (copilot(toolName="bash", toolArgs={}), -15, BROKEN),
        (copilot(toolName="bash", toolArgs={}, toolResult={}), 2, IGNORED),
        (copilot(toolName="bash", toolInput={}), BEHAVIOR, DENIED),
        (copilot(stopReason="end_turn"), BLOCK, DENIED),
        (copilot(stopReason="end_turn"), 2, IGNORED),
        ({"session_id": "s", "hook_event_name": "PreToolUse", "timestamp": TIME}, 1, DENIED),
    ],
)
def test_a_deny_is_an_answer_that_the_client_obeys(home, given, answer, expected):
    assert decided(given, answer) == expected


@pytest.mark.parametrize(
    ("event", "setting", "status", "expected"),
    [
        ("PreToolUse", {}, 2, DENIED),
        ("PreToolUse", {"async": True}, 2, IGNORED),
        ("PreToolUse", {"onFailure": "block"}, 1, ("deny", "hook_error")),
        ("Stop", {"onFailure": "block"}, 1, BROKEN),
    ],
)
def test_claude_codes_settings_say_whether_a_hook_blocks(home, event, setting, status, expected):
    other = {"command": "agent-record gate guard-2 -- true", "async": True}
    hooks = [other, {"command": "agent-record gate 'guard' -- ./guard.sh", **setting}]
    (home / ".claude").mkdir(exist_ok=True)
    (home / ".claude/settings.json").write_text(json.dumps({"hooks": {event: [{"hooks": hooks}]}}))
    assert decided(claude(event, cwd=str(home / "shop")), status) == expected
