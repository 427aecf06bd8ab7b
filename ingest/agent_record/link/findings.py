"""What is worth changing about a task. The record's `finding_kinds` has the advice for each."""

from collections import defaultdict
from collections.abc import Iterator

from agent_record.link.agents import Use
from agent_record.link.requests import Request
from agent_record.link.rows import FindingRow, TaskRow
from agent_record.link.tasks import Work
from agent_record.text.figures import counted, duration
from agent_record.times import to_iso

MISSED_TOKENS = 5000
LARGE_RESULT_TOKENS = 10_000
HISTORY_DOLLARS = 1
REPEATED_FAILURES = 3
APPROVAL_MS = 30_000
SUBJECT_LENGTH = 120


def work_findings(work: Work, task: str) -> Iterator[FindingRow]:
    for request in work.requests:
        if (request.missed_tokens or 0) >= MISSED_TOKENS and _could_have_been_cached(request):
            yield _miss(work, task, request)
    failures: defaultdict[object, list[Use]] = defaultdict(list)
    for use in work.uses:
        call, result = use.call, use.result
        if result is None:
            continue
        if (tokens := use.added_tokens or 0) >= LARGE_RESULT_TOKENS:
            carried = counted(use.carried_for or 0, "response")
            detail = f"{tokens:,} tokens, carried for {carried}"
            row = _on_step(work, task, use, "large_result", detail)
            row.tokens, row.cost = tokens, use.carried_cost
            yield row
        if (wait := use.approval) and wait.ms > APPROVAL_MS:
            waited = "probably waited" if wait.is_probable else "waited"
            row = _on_step(work, task, use, "approval_wait", f"{waited} {duration(wait.ms)}")
            row.ms, row.subject = wait.ms, wait.rule or call.name
            yield row
        if result.outcome == "failed":
            # Older records have no hash, and only a command is its call's whole input.
            given = call.detail if call.input_hash is None and call.shell else call.input_hash
            if given is not None:
                failures[call.name, given].append(use)
        elif result.hides_failure and result.outcome == "ok" and call.shell:
            detail = "ended ok, but its output reports a failure"
            yield _on_step(work, task, use, "hidden_failure", detail)
    for uses in failures.values():
        if len(uses) >= REPEATED_FAILURES:
            row = _on_step(work, task, uses[0], "repeated_failure", f"failed {len(uses)} times")
            row.ms = sum(use.ended - use.call.at for use in uses)
            yield row


def task_findings(task: TaskRow, works: list[Work]) -> Iterator[FindingRow]:
    history = sum(work.costs.get("history", 0) for work in works)
    if task.cost and history > max(task.cost / 2, HISTORY_DOLLARS):
        tokens = max(row.history_layer or 0 for work in works for row in work.response_rows)
        yield FindingRow(
            session=task.session,
            task=task.task,
            kind="carried_history",
            at=task.at,
            subject=task.project,
            detail=f"{tokens:,} tokens of earlier work took {history / task.cost:.0%} of its cost",
            tokens=tokens,
            cost=round(history, 9),
        )


def _could_have_been_cached(request: Request) -> bool:
    """Some providers have no cache, or charge no less for it."""
    if request.miss_cost is None:
        return bool(request.response.cache_write or request.response.cache_read)
    return request.miss_cost > 0


def _miss(work: Work, task: str, request: Request) -> FindingRow:
    response, agent = request.response, work.agent
    missed = f"{request.missed_tokens:,} tokens were not read from the cache"
    subject: str | None
    if request.pause_ms > request.cache_ms:
        kind, subject = "cache_expired", f"{request.cache_ms // 60_000}-minute cache"
        detail = f"{missed}, after a pause of {duration(request.pause_ms)}"
    elif request.previous_model not in (None, response.model):
        kind, subject = "cache_broken", "change of model"
        detail = f"{missed}, as the model changed from {request.previous_model} to {response.model}"
    else:
        kind, subject = "cache_broken", response.miss_reason
        detail = f"{missed}: {subject or 'the client gave no reason'}"
    return FindingRow(
        session=agent.root,
        subagent=agent.name,
        task=task,
        kind=kind,
        at=to_iso(response.at),
        subject=subject,
        detail=detail,
        cost=request.miss_cost,
        tokens=request.missed_tokens,
    )


def _on_step(work: Work, task: str, use: Use, kind: str, detail: str) -> FindingRow:
    agent, call = work.agent, use.call
    return FindingRow(
        session=agent.root,
        subagent=agent.name,
        task=task,
        step=agent.step_id(call.key),
        kind=kind,
        at=to_iso(call.at),
        subject=call.target or (call.detail or call.name)[:SUBJECT_LENGTH],
        detail=detail,
    )
