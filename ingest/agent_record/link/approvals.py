"""Finds the time that calls spent at a permission prompt."""

from bisect import bisect_left
from collections.abc import Callable
from operator import attrgetter, itemgetter

from agent_record.facts import Call, Result, Thread
from agent_record.link.agents import Agent, Approval, Use
from agent_record.times import LATEST

PROBABLE_AFTER_MS = 5000  # no local file tool takes this long
TIMING_ERROR_MS = 2000  # hooks and starting up account for less than this

RuleFor = Callable[[Thread, Call], str | None]  # the permission rule that would allow a call


def find_approvals(agent: Agent, rule_for: RuleFor) -> None:
    """Sets `approval` on each call for which there is evidence, even if it did not wait."""
    if not any(use.result and _has_evidence(use, use.result) for use in agent.uses):
        return
    scripts = {use.call.script for use in agent.uses}
    ended = [use for use in agent.uses if use.result and use.call.id not in scripts]
    ended.sort(key=attrgetter("ended", "end_order"))
    others_ran_from = LATEST  # of the calls that ended later
    for index in reversed(range(len(ended))):
        use = ended[index]
        assert use.result
        if _has_evidence(use, use.result):
            # Until the previous call ended, this one may only have been waiting for its turn.
            ready = max(_asked_at(agent, use), ended[index - 1].ended if index else 0)
            use.approval = _approval(use, use.result, ready, others_ran_from)
            if use.approval and use.approval.ms:
                use.approval.rule = rule_for(agent.thread, use.call)
        if not use.call.is_instant:
            ran_ms = use.result.ran_ms
            began = use.call.at if ran_ms is None else max(use.ended - ran_ms, use.call.at)
            others_ran_from = min(others_ran_from, began)


def _has_evidence(use: Use, result: Result) -> bool:
    if result.approval_ms is None and result.ran_ms is None and result.was_asked is not False:
        return use.call.is_instant and use.ended - use.call.at > PROBABLE_AFTER_MS
    return not use.call.asks_owner


def _approval(use: Use, result: Result, ready: int, others_ran_from: int) -> Approval | None:
    at = use.call.at
    if result.approval_ms is not None:
        ms = min(result.approval_ms, use.ended - at)
        return Approval(min(ready, use.ended - ms), ms)
    if result.was_asked is False:
        return Approval(at, 0)
    if result.ran_ms is not None:
        ms = use.ended - result.ran_ms - ready
        return Approval(ready, ms) if ms > TIMING_ERROR_MS else Approval(at, 0)
    if result.was_asked:
        return Approval(ready, use.ended - ready)
    ms = min(use.ended, others_ran_from) - ready
    return Approval(ready, ms, is_probable=True) if ms > PROBABLE_AFTER_MS else None


def _asked_at(agent: Agent, use: Use) -> int:
    """A call may not run until the response that makes it has ended."""
    if index := bisect_left(agent.responses, use.place, key=itemgetter(0)):
        _, response = agent.responses[index - 1]
        if not response.several_requests and use.call.at < response.ended <= use.ended:
            return response.ended
    return use.call.at
