"""Says what the transcripts lack, and where."""

from collections.abc import Iterator

from agent_record.facts import Skill
from agent_record.link.agents import Agent
from agent_record.link.rows import GapRow
from agent_record.link.tasks import Task, Tasks, Work


def work_gaps(work: Work, task: Task) -> Iterator[GapRow]:
    where = work.agent.root, work.agent.name, task.id
    if floors := sum([response.floor for _, response in work.responses]):
        yield GapRow(*where, "output_floor", floors)
    uncounted = sum(each.input is None and each.output is None for _, each in work.responses)
    if uncounted and uncounted == len(work.responses):
        yield GapRow(*where, "no_tokens", uncounted)
    if unfinished := sum([use.result is None for use in work.uses]):
        yield GapRow(*where, "unfinished", unfinished)
    if work is task.own and task.lacks_turn_id:
        yield GapRow(*where, "no_turn_id")


def subagent_gaps(agent: Agent, task: Task) -> Iterator[GapRow]:
    where, thread = (agent.root, agent.name, task.id), agent.thread
    if thread.is_retold:
        detail = "its parent's has its calls, but not its words"
        yield GapRow(*where, "missing_transcript", detail=detail)
        return
    if thread.expects_metadata and not thread.has_metadata:
        link = f"linked by {agent.linked_by}" if agent.linked_by else "placed under its session"
        yield GapRow(*where, "no_subagent_metadata", detail=link)
    preloads = (type(fact) is Skill and fact.how == "preload" for _, _, fact in agent.instants)
    if thread.may_lack_preloads and not any(preloads):
        yield GapRow(*where, "no_preloads")


def file_gaps(agent: Agent, task: Task | None) -> Iterator[GapRow]:
    # Damage that names no session is kept under the thread with no id.
    where = agent.root or None, agent.name, task.id if task else None
    for damage in agent.damage:
        yield GapRow(*where, "unreadable_line", detail=damage.detail)
    if agent.thread.source_gone:
        yield GapRow(*where, "source_gone")


def session_gaps(
    root: Agent, subagents: list[Agent], unread: list[Agent], tasks: Tasks
) -> Iterator[GapRow]:
    session = root.root
    if root.thread.client is None:
        yield GapRow(
            session, None, None, "missing_transcript", detail="the session's own transcript"
        )
    elif root.thread.expects_hook_log and not root.thread.hooks_logged:
        yield GapRow(session, None, None, "no_hook_log")

    read = {agent.thread.id for agent in (root, *subagents)}
    names = {agent.thread.name for agent in subagents}
    missing: dict[str, Task | None] = {}
    for agent in (root, *subagents):
        own_task = tasks.task_of_agent.get(agent)
        if agent.name and agent.thread.parent and agent.thread.parent not in read:
            missing.setdefault(agent.thread.parent, own_task)
        for spawn in agent.spawns:
            is_read = spawn.child in read if spawn.child else spawn.name in names
            if spawn.expects_transcript and not is_read and (named := spawn.child or spawn.name):
                missing.setdefault(named, own_task or tasks.find(spawn.at))
    for agent in unread:
        if agent.hook_events:
            missing.setdefault(agent.thread.id, tasks.find(agent.hook_events[0].at))
    for named, task in missing.items():
        detail = f"subagent {named.partition('@')[0]}"
        yield GapRow(session, None, task.id if task else None, "missing_transcript", detail=detail)
