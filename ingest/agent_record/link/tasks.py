"""Gives each of the owner's messages its kind, and cuts the session into tasks."""

from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from agent_record.facts import Prompt, Response, Say
from agent_record.link.agents import LAST, Agent, Position, Use
from agent_record.link.requests import Cause, Request
from agent_record.link.rows import ResponseRow

_KINDS = {"command": "command", "local": "command", "interrupt": "interrupt", "hook": "hook"}


@dataclass(eq=False)
class Work:
    """What one agent did in one task."""

    agent: Agent
    uses: list[Use] = field(default_factory=list)
    responses: list[tuple[int, Response]] = field(default_factory=list)
    conversation: list[tuple[int, Prompt | Say]] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)  # one for each response
    costs: dict[Cause, float] = field(default_factory=dict)
    response_rows: list[ResponseRow] = field(default_factory=list)
    is_critical: bool = False

    def first_model(self) -> str | None:
        models = (response.model for _, response in self.responses if not response.aside)
        return next(filter(None, models), None)


@dataclass(eq=False)
class Task:
    id: str
    start: Position
    own: Work
    prompt: str | None = None
    lacks_turn_id: bool = False
    reply: str | None = None
    corrections: int = 0
    subagents: list[Work] = field(default_factory=list)

    @property
    def works(self) -> list[Work]:
        return [self.own, *self.subagents]


class OwnerMessage(NamedTuple):
    prompt: Prompt
    place: int
    kind: str


class Tasks:
    """A session's tasks in the order of its lines, each with the work done in it."""

    def __init__(self, root: Agent, subagents: list[Agent]) -> None:
        self.root = root
        self.tasks: list[Task] = []
        self.messages: list[OwnerMessage] = []
        self.task_of_agent: dict[Agent, Task] = {}
        self._ids: set[str] = set()
        self._cut()
        if not self.tasks:
            self._open_without_prompt(subagents)
        self._places = [task.start[1] for task in self.tasks[1:]]
        # Of tasks that overlap in time, the later one has the instant.
        latest_first = [task.start[0] for task in reversed(self.tasks[1:])]
        self._times = list(accumulate(latest_first, min))[::-1]
        self._set_back: set[Task] = set()
        if self.tasks:
            self._share_out(subagents)

    def agents(self) -> list[Agent]:
        """Those that have a task to be in."""
        return [self.root, *self.task_of_agent] if self.tasks else []

    def task_of(self, agent: Agent, at: int, place: int = LAST) -> Task:
        """All that a subagent does is in the task that started it."""
        return self.task_of_agent.get(agent) or self.running_at(at, place)

    def running_at(self, at: int, place: int = LAST) -> Task:
        """Anything before the first task belongs to it.

        The order of the lines decides, since a clock can be set back. A line that is older than
        its task, where the clock was not, was written late, and its time decides.
        """
        task = self.tasks[bisect_right(self._places, place)]
        if at >= task.start[0] or (place != LAST and task in self._set_back):
            return task
        return self.tasks[bisect_right(self._times, at)]

    def find(self, at: int, place: int = LAST) -> Task | None:
        """As `running_at`, in a session that may have no task."""
        return self.running_at(at, place) if self.tasks else None

    def _cut(self) -> None:
        instructions: tuple[int, Prompt] | None = None
        said: Say | None = None
        conversation = self.root.conversation
        for index, (place, fact) in enumerate(conversation):
            if isinstance(fact, Say):
                said = fact
                if self.tasks:
                    self.tasks[-1].reply = fact.text
            elif fact.origin == "instructions":
                instructions = instructions or (place, fact)
            elif fact.origin != "notice":
                if self.tasks:
                    kind = _KINDS.get(fact.origin) or _kind(fact, said)
                    if kind == "task":
                        self._open(place, fact, fact.text)
                    self.tasks[-1].corrections += kind == "correction"
                elif fact.origin in ("typed", "command") or self._is_answered(index):
                    kind = "task"
                    self._open(*(instructions or (place, fact)), fact.text)
                    self.tasks[-1].reply = said.text if said else None
                else:
                    kind = _KINDS[fact.origin]
                self.messages.append(OwnerMessage(fact, place, kind))
        if not self.tasks and instructions and self._has_own_work():
            self._open(*instructions, None)
            self.tasks[-1].reply = self.root.report()

    def _is_answered(self, index: int) -> bool:
        """Whether the model answered a command, which then was not the client's alone."""
        (place, prompt), *later = self.root.conversation[index : index + 2]
        if not isinstance(prompt, Prompt) or prompt.origin != "local":
            return False
        until, following = later[0] if later else (LAST, None)
        return isinstance(following, Say) or any(
            place < each < until and not response.aside for each, response in self.root.responses
        )

    def _open(self, place: int, opening: Prompt, text: str | None) -> None:
        ids = (opening.turn, opening.id, xxh3_64_hexdigest(opening.key.encode()))
        task_id = next(each for each in ids if each and each not in self._ids)
        self._ids.add(task_id)
        start, own = (opening.at, place), Work(self.root)
        self.tasks.append(Task(task_id, start, own, prompt=text, lacks_turn_id=not opening.turn))

    def _has_own_work(self) -> bool:
        root = self.root
        return bool(root.uses or root.responses or root.instants or root.report())

    def _open_without_prompt(self, subagents: list[Agent]) -> None:
        if subagents or self._has_own_work():
            starts = [span[0] for each in subagents if (span := each.span())] + self.root.times()
            task = Task(self.root.root, (min(starts), -1), Work(self.root))
            task.reply = self.root.report()
            self.tasks.append(task)

    def _share_out(self, subagents: list[Agent]) -> None:
        running_at, root = self.running_at, self.root
        for place, response in root.responses:
            task = self.tasks[bisect_right(self._places, place)]
            task.own.responses.append((place, response))
            if response.ended < task.start[0]:
                self._set_back.add(task)
        for use in root.uses:
            running_at(use.call.at, use.place).own.uses.append(use)
        for place, said in root.conversation:
            running_at(said.at, place).own.conversation.append((place, said))
        for agent in subagents:
            if agent.parent in self.task_of_agent:
                task = self.task_of_agent[agent.parent]
            elif agent.started_by:
                task = running_at(agent.started_by.call.at, agent.started_by.place)
            else:
                task = running_at((agent.span() or (0, 0))[0])
            self.task_of_agent[agent] = task
            task.subagents.append(Work(agent, agent.uses, agent.responses, agent.conversation))


def _kind(prompt: Prompt, said: Say | None) -> str:
    if prompt.queued:
        return "queued"
    if said is None:
        return "addition"
    return "answer" if said.asks else prompt.opens_as or "task"
