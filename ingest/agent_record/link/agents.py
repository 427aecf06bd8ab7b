"""One agent's facts, sorted by kind, with each call beside its result."""

from msgspec import Struct
from msgspec.structs import replace

from agent_record.facts import (
    Call,
    Compaction,
    Damage,
    Gate,
    Prompt,
    Response,
    Result,
    Say,
    Skill,
    Spawn,
    Thread,
    Verdict,
    step_id,
)

Position = tuple[int, int]  # a time, and a place in the file to break ties

LAST = 1 << 30  # a place or an order after all that a transcript holds


class Approval(Struct, gc=False):
    """The time that a call spent at a permission prompt."""

    at: int
    ms: int
    is_probable: bool = False
    rule: str | None = None


class Use(Struct, gc=False):
    """A call and its result. Orders count steps' starts and ends, and leave room for a skill."""

    call: Call
    place: int
    start_order: int
    result: Result | None = None
    end_order: int = 0
    ended: int = 0  # never before the call
    # Set as the session is profiled.
    approval: Approval | None = None
    added_tokens: int | None = None
    carried_for: int | None = None
    carried_cost: float | None = None
    is_critical: bool = False
    skill_hash: str | None = None


class Agent:
    def __init__(self, thread: Thread, root: str, order: int = 0) -> None:
        self.thread = thread
        self.root = root
        self.name = None if thread.id == root else f"{thread.id.partition('@')[0]}@{root}"
        self.parent: Agent | None = None
        self.started_by: Use | None = None
        self.linked_by: str | None = None
        self.agent_type = thread.agent_type
        self.failed = thread.failed
        self.error: str | None = None

        self.uses: list[Use] = []
        self.responses: list[tuple[int, Response]] = []
        self.conversation: list[tuple[int, Prompt | Say]] = []
        self.instants: list[tuple[int, int, Skill | Compaction]] = []  # place, order, fact
        self.hook_events: list[Gate | Verdict] = []
        self.spawns: list[Spawn] = []
        self.damage: list[Damage] = []
        self.order_at: dict[int, int] = {}  # by the place of what was said
        self._sort_facts(order)
        # Having no brief marks a warm-up only while it is a lone response.
        is_briefed = any(type(fact) is Prompt for _, fact in self.conversation)
        self.is_helper = thread.helper and self.name is not None and (is_briefed or not self.uses)
        self.hook_events = _once_for_each_log(self.hook_events)

    def step_id(self, key: str) -> str:
        return step_id(self.thread.id, key)

    def _sort_facts(self, order: int) -> None:
        unanswered: dict[str, list[Use]] = {}
        early: dict[str, Result] = {}
        for place, fact in enumerate(self.thread.facts):
            if type(fact) is Response:
                self.responses.append((place, fact))
            elif type(fact) is Call:
                order += 2
                use = Use(_with_command(fact, self.uses) if fact.polls else fact, place, order)
                self.uses.append(use)
                unanswered.setdefault(fact.id, []).append(use)
            elif type(fact) is Result:
                order += 2
                if waiting := unanswered.pop(fact.call, None):
                    _answer(waiting.pop(), fact, order)
                    if waiting:
                        unanswered[fact.call] = waiting
                else:
                    early.setdefault(fact.call, fact)
            elif type(fact) is Say or type(fact) is Prompt:
                self.conversation.append((place, fact))
                self.order_at[place] = order
            elif type(fact) is Spawn:
                self.spawns.append(fact)
            elif type(fact) is Skill or type(fact) is Compaction:
                order += 2
                self.instants.append((place, order, fact))
            elif type(fact) is Gate or type(fact) is Verdict:
                self.hook_events.append(fact)
            elif type(fact) is Damage:
                self.damage.append(fact)
        for call, result in early.items():
            if waiting := unanswered.get(call):
                _answer(waiting[0], result, waiting[0].start_order + 1)

    def times(self) -> list[int]:
        """When its own facts happened."""
        return [fact.at for fact in self.thread.facts if type(fact) not in (Gate, Verdict, Damage)]

    def span(self) -> tuple[int, int] | None:
        """Its first and last own line."""
        at, ended = self.thread.at, self.thread.ended
        if at is None or ended is None:
            times = self.times()
            return (min(times), max(times)) if times else None
        return at, max(at, ended)

    def is_read(self) -> bool:
        """Whether its transcript was read; other files may only name it."""
        return self.thread.client is not None and self.span() is not None

    def title(self) -> str | None:
        return self.thread.title or (self.started_by.call.detail if self.started_by else None)

    def brief(self) -> str | None:
        prompts = (fact for _, fact in self.conversation if type(fact) is Prompt)
        return next((each.text for each in prompts if each.origin in ("typed", "command")), None)

    def report(self) -> str | None:
        said = (fact for _, fact in reversed(self.conversation) if type(fact) is Say)
        return next((each.text for each in said), None)


def happened_by(event: Gate | Verdict) -> int:
    """A log that has only whole seconds stamps an event up to a second early."""
    return event.at + 999 if event.whole_second else event.at


def _once_for_each_log(events: list[Gate | Verdict]) -> list[Gate | Verdict]:
    """A key ends in `/` and its log, where that is known. One that names none is of any log.

    The first of each goes by the bare key, so its step keeps its id when the log becomes known.
    """
    kept: dict[str, Gate | Verdict] = {}
    logs: dict[str, str] = {}
    for event in events:
        line, _, log = event.key.partition("/")
        key = event.key if log and logs.setdefault(line, log) != log else line
        kept.setdefault(key, replace(event, key=key))
    return list(kept.values())


def _with_command(poll: Call, earlier: list[Use]) -> Call:
    command = next(
        (use.call.detail for use in reversed(earlier) if use.call.id == poll.polls), None
    )
    return replace(poll, detail=f"{command} ({poll.detail})") if command else poll


def _answer(use: Use, result: Result, order: int) -> None:
    use.result, use.end_order, use.ended = result, order, max(result.at, use.call.at)
