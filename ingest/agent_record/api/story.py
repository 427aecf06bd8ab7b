"""A task from top to bottom: what was asked, said and done, with each subagent under its call."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from agent_record.api.content import StepContent, holders, task_content
from agent_record.api.prefixes import bindable
from agent_record.api.rows import Cell, columns_of
from agent_record.content import Kind
from agent_record.errors import UserError

Fields = dict[str, Cell]


class Event(NamedTuple):
    at: str
    subagent: str | None
    kind: str  # a step's `step`, `prompt` or `said`
    step: str | None  # its id
    name: str | None  # the tool, gate, skill or agent type, or the kind of prompt
    text: str | None
    outcome: str | None = None
    ms: int | None = None
    error: str | None = None


@dataclass
class Story:
    task: Fields  # its row of `tasks`, with the session's title and the count of its tasks
    subagent: str | None  # when it is one subagent's story
    events: list[tuple[int, Event]]  # each with its depth
    findings: list[Fields]
    absent: str | None  # why what was said is missing


_STEPS = """select at, subagent, step, id, coalesce(name, gate, agent_type, verdict),
  coalesce(detail, target), outcome, ms, coalesce(error, code), caused_by
from steps
where session = ? and task = ? and helper is null and (step != 'agent' or subagent not null)
order by at, start_order"""
_TASK = """select tasks.*, title, (select count(*) from tasks where session = id) as tasks
from tasks join sessions on id = session where session = ? and tasks.task = ?"""
_FINDINGS = """select kind, title, subject, detail, step, cost, ms, advice
from findings join finding_kinds using (kind)
where session = ?1 and task = ?2 and (?3 is null or subagent = ?3)
order by cost desc, ms desc, at"""


def story_of(db: sqlite3.Connection, session: str, task: str, subagent: str | None) -> Story:
    (row,) = _fields(db, _TASK, session, task)
    content = task_content(db, session, task, {Kind.SAY})
    prompts = db.execute(
        "select at, kind, text from prompts where session = ? and task = ?", [session, task]
    )
    # The sort below keeps this order on a tie: what is asked, then said, then done.
    events = [Event(at, None, "prompt", None, kind, text) for at, kind, text in prompts]
    events += [
        Event(each.at, each.subagent, "said", each.id, None, each.text) for each in content.said
    ]
    callers: dict[str | None, str | None] = {}
    for *values, caused_by in db.execute(_STEPS, [session, task]):
        events.append(event := Event(*values))
        if event.kind == "agent":
            callers[event.subagent] = caused_by
    if row["reply"] and all(each.subagent for each in content.said):
        events.append(Event(str(row["ended"]), None, "said", None, None, str(row["reply"])))

    # Each event stands under a step's id, or at the top, under None.
    agent_steps = {event.subagent: event.step for event in events if event.kind == "agent"}
    below: dict[str | None, list[Event]] = {}
    for event in sorted(events, key=lambda event: event.at):
        if event.subagent is None or event.subagent in agent_steps:
            above = callers if event.kind == "agent" else agent_steps
            below.setdefault(above.get(event.subagent), []).append(event)
    nested = list(_nested(below, agent_steps.get(subagent)))
    findings = _fields(db, _FINDINGS, session, task, subagent)
    return Story(row, subagent, nested, findings, content.absent)


def _nested(below: dict[str | None, list[Event]], top: str | None) -> Iterator[tuple[int, Event]]:
    stack = [(0, event) for event in reversed(below.get(top, []))]
    while stack:
        yield (entry := stack.pop())
        depth, event = entry
        if event.step:
            stack += [(depth + 1, each) for each in reversed(below.get(event.step, []))]


def step_named(db: sqlite3.Connection, prefix: str) -> tuple[Fields, StepContent]:
    """A step's row and its content. What was said has an id too, and its text is its output."""
    prefix = bindable(prefix).strip().lower()
    sql = "select * from steps where id >= ?1 and id < ?1 || '~' limit 2"
    found = _fields(db, sql, prefix) if prefix else []
    if len(found) > 1:
        cause = f"'{prefix}' matches several steps."
        raise UserError("ambiguous_prefix", cause, "Give more of the id that you mean.")
    if found:
        (step,) = found
        session, task, step_id = (str(step[name]) for name in ("session", "task", "id"))
        content = task_content(db, session, task, only=step_id)
        return step, content.steps.get(step_id) or StepContent(absent=content.absent)
    for holder in holders(db, "instr(hex(said), upper(?))", prefix) if len(prefix) == 16 else ():
        for said in task_content(db, holder.session, holder.task, only=prefix).said:
            row: Fields = {"id": said.id, "session": holder.session, "subagent": said.subagent}
            row |= {"task": holder.task, "step": said.kind, "at": said.at}
            return row, StepContent(output=said.text)
    fix = "`agent-record show` and `agent-record grep` print each step's id."
    raise UserError("unknown_step", f"No step in the record starts with '{prefix}'.", fix)


def _fields(db: sqlite3.Connection, sql: str, *values: object) -> list[Fields]:
    cursor = db.execute(sql, values)
    return [dict(zip(columns_of(cursor), row, strict=True)) for row in cursor]
