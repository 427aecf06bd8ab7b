"""Judges a hook's answer as its client does: a deny is one that blocked something."""

import json
from typing import Any, Literal, NamedTuple

from agent_record.gate.clients import CLAUDE, HookEvent
from agent_record.gate.hook import HookRun
from agent_record.gate.settings import claude_entry

# Claude Code's `onFailure: "block"` leaves these alone, since the agent cannot mend a hook.
_SENT_BACK = ("Stop", "SubagentStop", "TaskCompleted", "TeammateIdle")


class Decision(NamedTuple):
    decision: Literal["allow", "deny"]
    reason: str


def decide(gate: str, event: HookEvent, run: HookRun) -> Decision:
    answer = _answer(event, run.output)
    has_failed = answer is None or run.status not in (0, 2)
    answer = answer or {}
    given = denials(answer, run)
    if not given and not has_failed:
        specific = _object(answer.get("hookSpecificOutput"))
        asked = (specific or answer).get("permissionDecision") or answer.get("decision")
        return Decision("allow", asked if asked in ("ask", "defer") else "pass")

    obeyed = [reason for form, reason in given.items() if form in event.obeys]
    entry = claude_entry(gate, event) if event.client is CLAUDE else {}
    can_block = "exit_2" in event.obeys or "behavior" in event.obeys
    fails_closed = entry.get("onFailure") == "block" and event.name not in _SENT_BACK
    if has_failed and can_block and fails_closed:
        obeyed.append("hook_error")
    if obeyed and not (entry.get("async") or entry.get("asyncRewake")):
        said = (reason.strip() for reason in obeyed if isinstance(reason, str))
        return Decision("deny", next(filter(None, said), "blocked"))
    return Decision("allow", "hook_error" if has_failed else "not_blocking")


def denials(answer: dict[str, Any], run: HookRun) -> dict[str, object]:
    """Each way in which the hook said no, with its reason. The best reason comes first."""
    specific = _object(answer.get("hookSpecificOutput"))
    request, errors = _object(specific.get("decision")), run.errors.decode(errors="replace")
    forms = (
        ("permission", specific, "permissionDecision", "deny", "permissionDecisionReason"),
        ("bare_permission", answer, "permissionDecision", "deny", "permissionDecisionReason"),
        ("behavior", request, "behavior", "deny", "message"),
        ("bare_behavior", answer, "behavior", "deny", "message"),
        ("block", answer, "decision", "block", "reason"),
        ("deny", answer, "decision", "deny", "reason"),
        ("stop", answer, "continue", False, "stopReason"),
    )
    found = {form: part.get(why) for form, part, key, no, why in forms if part.get(key) == no}
    if specific.get("action") in ("decline", "cancel"):
        found["action"] = None
    if run.status == 2:
        found["exit_2"] = errors
        if errors.strip():
            found["exit_2_with_reason"] = errors
    elif run.status > 0:  # a signal is the client's timeout, which blocks nothing
        found["failure"] = errors.strip() or "hook_error"
    return found


def _answer(event: HookEvent, output: bytes) -> dict[str, Any] | None:
    """Empty for plain text, and None for JSON that the client throws out."""
    text = output.decode("utf-8-sig", "replace")
    try:
        answer = _object(json.loads(text))
    except (ValueError, RecursionError):
        return None if text.lstrip().startswith("{") else {}
    if event.client.validates:
        specific = answer.get("hookSpecificOutput")
        if specific is not None and _object(specific).get("hookEventName") != event.name:
            return None
        if answer.get("decision") not in (None, "approve", "block"):
            return None
    return answer


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
