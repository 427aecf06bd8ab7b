"""Says which task each agent's content is in. Link never reads the content itself."""

from collections.abc import Iterator

from agent_record.facts import Say, Thinking, content_id
from agent_record.link.agents import Agent
from agent_record.link.rows import TaskContentRow
from agent_record.link.tasks import Task, Tasks, Work


def content_rows(tasks: Tasks) -> Iterator[TaskContentRow]:
    said: dict[tuple[Agent, Task], list[Say | Thinking]] = {}
    for agent in tasks.agents():
        for place, fact in enumerate(agent.thread.facts):
            if (type(fact) is Say and fact.size != 0) or (type(fact) is Thinking and fact.size):
                said.setdefault((agent, tasks.task_of(agent, fact.at, place)), []).append(fact)
    for task in tasks.tasks:
        for work in task.works:
            if work.uses or (work.agent, task) in said:
                yield _row(work, task, said.get((work.agent, task), []))


def _row(work: Work, task: Task, said: list[Say | Thinking]) -> TaskContentRow:
    agent, thread = work.agent, work.agent.thread.id
    answered = [(use.call, use.result) for use in work.uses if use.result]
    times = [
        *(fact.at for fact in said),
        *(use.call.at for use in work.uses),
        *(result.at for _, result in answered),
    ]
    return TaskContentRow(
        session=agent.root,
        subagent=agent.name,
        task=task.id,
        thread=thread,
        first=min(times),
        last=max(times),
        said=b"".join([content_id(thread, fact) for fact in said]),
        results=b"".join([
            content_id(thread, result) + content_id(thread, call)
            for call, result in answered
            if result.key != call.key
        ]),
    )  # fmt: skip
