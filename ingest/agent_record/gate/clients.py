"""Tells from a hook's input which client ran it, and which answers that client obeys."""

import json
import os
from typing import Any, NamedTuple


class HookRules(NamedTuple):
    # By event, the answers that block it. `decision.denials` says what each word stands for.
    obeys: dict[str, str]
    validates: bool = False  # JSON that breaks its schema is dropped whole


def _on(events: str, answers: str) -> dict[str, str]:
    return dict.fromkeys(events.split(), answers)


CLAUDE = HookRules(
    {
        "PreToolUse": "exit_2 block stop permission",
        "PermissionRequest": "behavior stop",
        "PreModelSwitch": "exit_2 block permission",
        **_on("UserPromptSubmit UserPromptExpansion PostToolBatch", "exit_2 block stop"),
        **_on("Stop SubagentStop TaskCreated", "exit_2 block stop"),
        **_on("TeammateIdle TaskCompleted", "exit_2 stop"),
        **_on("PreCompact ConfigChange", "exit_2 block"),
        **_on("Elicitation ElicitationResult", "exit_2 action"),
        **_on("WorktreeCreate WorktreeRemove", "exit_2 failure"),
        **_on("PostToolUse PostToolUseFailure", "stop"),
    },
    validates=True,
)
CODEX = HookRules(
    {
        "PreToolUse": "exit_2_with_reason block permission",
        "PermissionRequest": "exit_2_with_reason behavior",
        # After a tool, a block withholds its result.
        **_on("PostToolUse UserPromptSubmit Stop SubagentStop", "exit_2_with_reason block stop"),
        **_on("SessionStart PreCompact PostCompact", "stop"),
    },
    validates=True,
)
GROK = HookRules(
    {
        "PreToolUse": "exit_2 block deny permission",
        "UserPromptSubmit": "exit_2 block",
        **_on("Stop SubagentStop", "exit_2 block stop"),
    }
)
GEMINI = HookRules(
    _on(
        "BeforeTool AfterTool BeforeAgent AfterAgent BeforeModel AfterModel",
        "exit_2 block deny stop",
    )
)
QWEN = HookRules(
    {
        "PreToolUse": "exit_2 block deny stop permission",
        "PermissionRequest": "behavior",
        **_on("UserPromptSubmit Stop SubagentStop TodoCreated", "exit_2 block deny stop"),
        "TodoCompleted": "exit_2 block deny stop",
        "PostToolUse": "stop",
    }
)
COPILOT = HookRules(
    {
        "PreToolUse": "exit_2 failure permission bare_permission",
        "PermissionRequest": "exit_2 behavior bare_behavior",
        **_on("Stop SubagentStop", "block"),
    }
)


class HookEvent(NamedTuple):
    client: HookRules
    name: str  # as Claude Code spells it
    session: str
    agent: str | None
    cwd: str
    obeys: list[str]


def read_event(hook_input: bytes) -> HookEvent | None:
    """None when the input names no session."""
    given = json.loads(hook_input.decode("utf-8-sig", "replace"))
    session = given.get("session_id") or given.get("sessionId")
    if not session:
        return None
    client = _client(given)
    name = given.get("hook_event_name") or given.get("hookEventName") or _unnamed(given, client)
    name = "".join(word[:1].upper() + word[1:] for word in name.split("_"))
    is_too_late = (
        given.get("source") == "policy_settings"
        or given.get("reason") in ("channel_closed", "shutdown")  # Grok's last Stop
    )
    obeys = [] if is_too_late else client.obeys.get(name, "").split()
    agent = given.get("agent_id") or given.get("agentId") or None
    return HookEvent(client, name, session, agent, given.get("cwd") or os.getcwd(), obeys)


def _client(given: dict[str, Any]) -> HookRules:
    """By the input and not the environment, which one client inherits when another starts it."""
    if "hookEventName" in given or "workspaceRoot" in given:
        return GROK
    if given.get("hook_event_name") in GEMINI.obeys:
        return GEMINI
    if "turn_id" in given or "rollout-" in os.path.basename(given.get("transcript_path") or ""):
        return CODEX
    if "timestamp" not in given:
        return CLAUDE if "session_id" in given else GROK
    return QWEN if "transcript_path" in given and "stop_reason" not in given else COPILOT


def _unnamed(given: dict[str, Any], client: HookRules) -> str:
    """Copilot CLI's own form of input does not name its event."""
    if client is not COPILOT:
        return "PreToolUse"
    if "stopReason" in given:
        return "Stop"
    if "toolName" not in given or given.keys() & {"toolResult", "error"}:
        return ""
    return "PreToolUse" if "toolArgs" in given else "PermissionRequest"
