"""One top-level session's threads in, all of its rows out."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, takewhile

from agent_record.facts import Result, Say, Thread
from agent_record.link import code, findings, gaps, steps, usage
from agent_record.link.agents import Agent, happened_by
from agent_record.link.approvals import RuleFor, find_approvals
from agent_record.link.checkpoint import Checkpoint, NotApart, SessionTotals, advance
from agent_record.link.content import content_rows
from agent_record.link.context import Context
from agent_record.link.critical_path import mark_critical_path
from agent_record.link.prices import Rates
from agent_record.link.requests import requests_of
from agent_record.link.rows import PromptRow, ResponseRow, SessionRow, SessionRows, StepRow, TaskRow
from agent_record.link.subagents import build_tree
from agent_record.link.tasks import Task, Tasks, Work
from agent_record.link.time_split import split_time
from agent_record.times import to_iso


class Linked(SessionRows):
    checkpoint: Checkpoint | None = None


def link_session(
    threads: list[Thread], rates: Rates, rule_for: RuleFor, since: Checkpoint | None = None
) -> Linked:
    """`threads` hold only their own work, and the first is the root.

    From a checkpoint, the rows are those of the open tasks and those about the whole session.
    """
    if since:
        if not since.admits(threads):
            raise NotApart
        threads[0].earlier = since.earlier
    last = since or Checkpoint()
    root = Agent(threads[0], threads[0].id, last.order)
    below = [Agent(thread, root.root) for thread in threads[1:]]
    unread = [agent for agent in below if not agent.is_read()]
    subagents = build_tree(root, [agent for agent in below if agent.is_read()])
    rows = Linked()
    for agent in unread:
        rows.gaps += gaps.file_gaps(agent, None)
    if root.thread.client is None and not subagents:
        rows.gaps += gaps.file_gaps(root, None)
        return rows
    usage.subtract_included([root, *subagents])
    tasks = Tasks(root, subagents)
    _profile(tasks, rates, rule_for)

    described = (root if root.thread.client else subagents[0]).thread
    open_tasks = tasks.tasks[1:] if since else tasks.tasks
    totals = _add_up(last.totals, open_tasks, described)
    session = _session_row(root, described, totals)
    first_open = open_tasks[0].id if open_tasks else None
    if since and (first_open != since.task or session.remote != since.remote):
        raise NotApart
    rows.sessions.append(session)
    rows.daily_usage, rows.tool_totals = totals.daily_usage, totals.tool_totals
    rows.gaps += [*gaps.session_gaps(root, subagents, unread, tasks), *gaps.file_gaps(root, None)]
    code.add_rows(rows, tasks, described)
    _add_tasks(rows, session, tasks, last.number)
    if since:
        rows.keep_tasks({task.id for task in open_tasks})
    if later := advance(last, tasks.tasks, threads[1:]):
        sealed = takewhile(lambda task: task.id != later.task, open_tasks)
        later.totals, later.remote = _add_up(last.totals, [*sealed], described), session.remote
    rows.checkpoint = later or since
    return rows


def _add_tasks(rows: SessionRows, session: SessionRow, tasks: Tasks, first_number: int) -> None:
    for agent, task in tasks.task_of_agent.items():
        rows.sessions.append(_subagent_row(agent, task, session))
        rows.gaps += [*gaps.subagent_gaps(agent, task), *gaps.file_gaps(agent, task)]
    for prompt, place, kind in tasks.messages:
        task_id = within.id if (within := tasks.find(prompt.at, place)) else None
        at = to_iso(prompt.at)
        rows.prompts.append(
            PromptRow(session=session.id, task=task_id, at=at, kind=kind, text=prompt.text)
        )
    agent_steps = [
        step
        for number, task in enumerate(tasks.tasks, first_number)
        for step in _add_task(rows, session, task, number)
    ]
    rows.steps = chain(agent_steps, chain.from_iterable(_other_steps(tasks)))
    rows._task_content = content_rows(tasks)


def _add_up(earlier: SessionTotals, tasks: list[Task], described: Thread) -> SessionTotals:
    works = [work for task in tasks for work in task.works]
    if not works:
        return earlier
    session = works[0].agent.root
    uses = [use for work in works for use in work.uses]
    responses = (row for work in works for row in work.response_rows)
    spans = [span for work in works if work.agent.name and (span := work.agent.span())]
    return SessionTotals(
        daily_usage=usage.by_day(session, responses, earlier.daily_usage),
        tool_totals=steps.tool_totals(session, uses, earlier.tool_totals),
        remotes=dict(code.remotes_named(uses, described) + Counter(earlier.remotes)),
        spans=earlier.spans + spans,
    )


def _session_row(root: Agent, described: Thread, totals: SessionTotals) -> SessionRow:
    spans = [span, *totals.spans] if (span := root.span()) else totals.spans
    thread = root.thread
    return SessionRow(
        id=root.root,
        root=root.root,
        client=described.client,
        version=described.version,
        agent_type=thread.agent_type,
        title=thread.title,
        project=described.project,
        branch=described.branch,
        host=described.host,
        continues=thread.continues,
        remote=code.remote(described, totals.remotes),
        checkout=code.checkout(described),
        at=to_iso(min(spans)[0]) if spans else None,
        ended=to_iso(max(ended for _, ended in spans)) if spans else None,
    )


def _subagent_row(agent: Agent, task: Task, session: SessionRow) -> SessionRow:
    thread, use = agent.thread, agent.started_by
    at, ended = agent.span() or (0, 0)
    return SessionRow(
        id=agent.name or session.id,
        root=session.id,
        parent=(agent.parent.name if agent.parent else None) or session.id,
        call=use.call.id if use else thread.call,
        task=task.id,
        client=thread.client,
        version=thread.version,
        agent_type=agent.agent_type,
        title=agent.title(),
        project=session.project or thread.project,
        branch=thread.branch,
        host=session.host or thread.host,
        at=to_iso(at),
        ended=to_iso(ended),
        brief=agent.brief(),
        report=agent.report(),
        remote=session.remote,
        checkout=session.checkout,
    )


def _profile(tasks: Tasks, rates: Rates, rule_for: RuleFor) -> None:
    """Works out approvals, prices and their causes, and the critical path."""
    parts = [[task.own for task in tasks.tasks]] if tasks.tasks else []
    parts += [[work] for task in tasks.tasks for work in task.subagents]
    opened = {task.own: task.start[1] for task in tasks.tasks[1:]}
    for works in parts:
        agent = works[0].agent
        find_approvals(agent, rule_for)
        requests, context = requests_of(agent, rates), Context(agent)
        for work in works:
            work.requests = [requests[place] for place, _ in work.responses]
            work.costs = context.divide_cost(work.requests, opened.get(work, 0))
    for task in tasks.tasks:
        mark_critical_path(task)
        for work in task.works:
            work.response_rows = usage.response_rows(work, task.id)


def _add_task(rows: SessionRows, session: SessionRow, task: Task, number: int) -> list[StepRow]:
    """Returns the task's agent steps, which hold the same usage."""
    agent_steps = []
    at = ended = task.start[0]
    responses: list[ResponseRow] = []
    results: list[Result | None] = []
    works = [work for work in task.works if work.agent.thread.client]
    for work in works:
        agent = work.agent
        began, finished = (agent.name and agent.span()) or (at, _last_activity(work, at))
        if not agent.is_helper:
            ended = max(ended, finished)
        responses += work.response_rows
        results += [use.result for use in work.uses]
        used = usage.total(work.response_rows)
        agent_steps.append(steps.agent_step(work, task.id, began, finished, used))
        rows.costs += usage.cost_rows(work, task.id)
        rows.approvals += steps.approval_rows(work, task.id)
        rows.findings += findings.work_findings(work, task.id)
        rows.gaps += gaps.work_gaps(work, task)
    rows.responses += responses
    faults = [result for result in results if result and result.outcome != "ok"]
    row = TaskRow(
        session=session.id,
        task=task.id,
        number=number,
        at=to_iso(at),
        ended=to_iso(ended),
        ms=ended - at,
        client=session.client,
        project=session.project,
        host=session.host,
        model=task.own.first_model(),
        calls=len(results),
        failed_calls=sum(result.outcome == "failed" for result in faults),
        refused_calls=sum(result.outcome == "refused" for result in faults),
        invalid_calls=sum(result.code == steps.INVALID for result in faults),
        subagents=sum(not work.agent.is_helper for work in task.subagents),
        corrections=task.corrections,
        branch=code.branch(task) or session.branch,
        prompt=task.prompt,
        reply=task.reply,
        **(used if len(works) == 1 else usage.total(responses)),
        **split_time(task, ended),
    )
    rows.tasks.append(row)
    rows.findings += findings.task_findings(row, works)
    return agent_steps


def _last_activity(work: Work, at: int) -> int:
    """The session's last response or tool result in a task."""
    return max([
        at,
        *[response.ended for _, response in work.responses if not response.aside],
        *[use.ended or use.call.at for use in work.uses],
        *[fact.at for _, fact in work.conversation if type(fact) is Say],
    ])  # fmt: skip


def _other_steps(tasks: Tasks) -> Iterator[Iterable[StepRow]]:
    for task in tasks.tasks:
        for work in task.works:
            yield steps.tool_steps(work, task.id)
    for agent in tasks.agents():
        yield _instants(agent, tasks)


def _instants(agent: Agent, tasks: Tasks) -> Iterator[StepRow]:
    for place, order, fact in agent.instants:
        task = tasks.task_of(agent, fact.at, place)
        yield steps.instant_step(agent, task.id, order, fact)
    for number, event in enumerate(agent.hook_events if agent.thread.client else ()):
        task = tasks.task_of(agent, happened_by(event))
        yield steps.hook_step(agent, task.id, number, event)
