"""Which tasks each value of the overview's facets stands for."""

import sqlite3
from collections import defaultdict

from msgspec import Struct

from agent_record.api.pages.summaries import TOKENS, TOKENS_ARE_FLOOR

FACETS = ("session", "subagent", "gate", "problem", "project", "client", "host")
UNTYPED = "(no type)"


class Entry(Struct, gc=False):
    """The little that the overview reads of every task."""

    session: str
    task: str
    at: str
    tokens: int | None
    tokens_are_floor: int
    cost: float | None
    cost_is_floor: int


class TaskIndex(Struct):
    """Tasks, latest first, and for each facet and value the positions of those that have it."""

    tasks: list[Entry]
    facets: dict[str, defaultdict[str, set[int]]]


_TASKS = f"""
select session, task, at, {TOKENS}, {TOKENS_ARE_FLOOR}, cost, cost_is_floor,
  project, client, host, failed_calls, refused_calls
from tasks order by at desc, session, task"""
_SUBAGENTS = """
select session, task, agent_type, outcome from steps
where step = 'agent' and subagent is not null and helper is null"""
_GATES = "select session, task, gate, outcome from steps where gate is not null"


def index_tasks(db: sqlite3.Connection) -> TaskIndex:
    index = TaskIndex([], {name: defaultdict(set) for name in FACETS})
    sessions, subagents, gates, problems, projects, clients, hosts = index.facets.values()
    for place, row in enumerate(db.execute(_TASKS)):
        index.tasks.append(Entry(*row[:7]))
        project, client, host, failed_calls, refused_calls = row[7:]
        sessions[row[0]].add(place)
        if project:
            projects[project].add(place)
        if client:
            clients[client].add(place)
        if host:
            hosts[host].add(place)
        if failed_calls:
            problems["failed_call"].add(place)
        if refused_calls:
            problems["refused_call"].add(place)

    places = {(entry.session, entry.task): place for place, entry in enumerate(index.tasks)}
    for session, task, agent_type, outcome in db.execute(_SUBAGENTS):
        subagents[agent_type or UNTYPED].add(places[session, task])
        if outcome == "failed":
            problems["failed_subagent"].add(places[session, task])
    for session, task, gate, outcome in db.execute(_GATES):
        gates[gate].add(places[session, task])
        if outcome in ("refused", "failed"):
            problems["blocked"].add(places[session, task])
    return index
