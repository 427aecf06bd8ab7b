"""Makes the rows of `steps`."""

from collections.abc import Iterable

from msgspec.structs import replace

from agent_record.facts import Compaction, Gate, Say, Skill, Verdict
from agent_record.link.agents import LAST, Agent, Use
from agent_record.link.rows import ApprovalRow, StepRow, ToolTotalRow
from agent_record.link.tasks import Work
from agent_record.link.usage import Usage
from agent_record.times import to_iso

INVALID = "host"  # the code of a call that the client itself would not run


def agent_step(work: Work, task: str, at: int, ended: int, usage: Usage) -> StepRow:
    agent = work.agent
    key = "agent" if agent.name else f"agent:{task}"
    row = replace(_start(agent, task, "agent", key, at, 0), **usage)
    row.agent_type, row.model = agent.agent_type, work.first_model()
    row.critical = int(work.is_critical)
    if agent.name:
        row.detail = agent.title()
        if agent.parent and agent.started_by:
            row.caused_by = agent.parent.step_id(agent.started_by.call.key)
    failed = agent.failed and agent.name is not None
    if failed or not _is_still_waiting(work):
        row.ended, row.ms, row.end_order = to_iso(ended), ended - at, 2 * LAST
        row.outcome, row.error = ("failed", agent.error) if failed else ("ok", None)
    return row


def _is_still_waiting(work: Work) -> bool:
    """Whether it made a call that got no result, and never responded again."""
    open_calls = [(use.call.at, use.place) for use in work.uses if use.result is None]
    if not open_calls:
        return False
    last = max(open_calls)
    return not (
        any(response.at > last[0] and not response.aside for _, response in work.responses)
        or any(type(fact) is Say and (fact.at, place) > last for place, fact in work.conversation)
    )


def tool_steps(work: Work, task: str) -> list[StepRow]:
    agent, rows = work.agent, []
    ids: dict[str, str] = {}
    for use in work.uses:
        call, result = use.call, use.result
        row = _start(agent, task, "tool", call.key, call.at, use.start_order)
        row.name, row.call, row.target, row.detail = call.name, call.id, call.target, call.detail
        row.git, row.git_nested, row.critical = call.git, call.git_nested, int(use.is_critical)
        ids[call.id] = row.id
        rows.append(row)
        if call.script:
            row.caused_by = ids.get(call.script)
        if result is None:
            continue
        row.ended, row.end_order, row.ms = to_iso(use.ended), use.end_order, use.ended - call.at
        row.outcome, row.target = result.outcome, call.target or result.target
        row.added_tokens, row.carried_for = use.added_tokens, use.carried_for
        row.carried_cost = use.carried_cost
        row.approval_ms = use.approval.ms if use.approval else None
        if result.outcome != "ok":
            row.code, row.error, row.gate = result.code, result.error, result.gate
        elif call.skills:
            rows += _loaded_skills(agent, task, use, row.id)
    return rows


def _loaded_skills(agent: Agent, task: str, use: Use, step_id: str) -> Iterable[StepRow]:
    call = use.call
    for number, name in enumerate(dict.fromkeys(call.skills)):
        row = _instant(agent, task, "skill", f"{call.key}:{number}", use.ended, use.end_order + 1)
        row.name, row.how, row.call, row.caused_by = _skill_name(name), call.how, call.id, step_id
        if len(call.skills) == 1 and use.result:
            row.skill_hash = use.skill_hash or use.result.skill_hash
        yield row


def instant_step(agent: Agent, task: str, order: int, fact: Skill | Compaction) -> StepRow:
    step = "skill" if isinstance(fact, Skill) else "compact"
    row = _instant(agent, task, step, f"{step}:{fact.key}", fact.at, order)
    if isinstance(fact, Skill):
        row.name, row.how, row.skill_hash = _skill_name(fact.name), fact.how, fact.skill_hash
    return row


def hook_step(agent: Agent, task: str, number: int, event: Gate | Verdict) -> StepRow:
    step = "gate" if isinstance(event, Gate) else "verdict"
    row = _instant(agent, task, step, event.key, event.at, LAST + number)
    row.repo = event.repo
    if isinstance(event, Verdict):
        row.verdict = event.verdict
    elif event.allowed:
        row.gate, row.detail = event.name, event.reason
    else:
        row.gate, row.outcome, row.code = event.name, "refused", event.reason
    return row


def approval_rows(work: Work, task: str) -> list[ApprovalRow]:
    return [
        ApprovalRow(
            session=work.agent.root,
            subagent=work.agent.name,
            task=task,
            step=work.agent.step_id(use.call.key),
            name=use.call.name,
            at=to_iso(wait.at),
            ms=wait.ms,
            is_probable=int(wait.is_probable),
            rule=wait.rule,
        )
        for use in work.uses
        if (wait := use.approval) and wait.ms
    ]


def tool_totals(
    session: str, uses: Iterable[Use], earlier: list[ToolTotalRow]
) -> list[ToolTotalRow]:
    totals = {row.name: replace(row) for row in earlier}
    for use in uses:
        name, result = use.call.name, use.result
        if (row := totals.get(name)) is None:
            row = totals[name] = ToolTotalRow(session=session, name=name)
        row.calls += 1
        if result is None:
            row.unfinished_calls += 1
            continue
        row.ms += use.ended - use.call.at
        if result.outcome != "ok":
            row.failed_calls += result.outcome == "failed"
            row.refused_calls += result.outcome == "refused"
            row.invalid_calls += result.code == INVALID
    return list(totals.values())


def _skill_name(name: str) -> str:
    return name.rpartition(":")[2] or name


def _start(agent: Agent, task: str, step: str, key: str, at: int, order: int) -> StepRow:
    row = StepRow(agent.step_id(key), agent.root, agent.name, task, step, to_iso(at))
    row.start_order = order
    row.helper = 1 if agent.is_helper else None
    return row


def _instant(agent: Agent, task: str, step: str, key: str, at: int, order: int) -> StepRow:
    row = _start(agent, task, step, key, at, order)
    row.ended, row.end_order, row.ms, row.outcome = row.at, order, 0, "ok"
    return row
