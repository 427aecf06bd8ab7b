"""Which tasks each value of the overview's facets stands for."""

import sqlite3
from collections import defaultdict
from operator import attrgetter

from msgspec import Struct

from agent_record.api.filters import COLUMNS
from agent_record.api.pages.summaries import INDEXED, IndexedTask, task_key
from agent_record.api.rows import fetch
from agent_record.readers.sources import file_stamp
from agent_record.store.files import path_of, setting

_OWN = ("session", "project", *COLUMNS)
FACETS = (*_OWN, "subagent", "gate", "problem")
UNTYPED = "(no type)"


class TaskIndex(Struct):
    """Tasks, latest first, and for each facet and value the positions of those that have it."""

    tasks: list[IndexedTask]
    facets: dict[str, defaultdict[str, set[int]]]


_TASKS = f"select {INDEXED} from tasks order by at desc, session, task"
_SUBAGENTS = """
select session, task, agent_type, outcome from steps
where step = 'agent' and subagent is not null and helper is null"""
_GATES = "select session, task, gate, outcome from steps where gate is not null"


_last: dict[object, TaskIndex] = {}


def index_tasks(db: sqlite3.Connection) -> TaskIndex:
    """Kept until the record changes, since each search and each click on a facet needs it."""
    global _last
    if not (path := path_of(db)).is_file():
        return _index(db)
    state = path, file_stamp(str(path)), setting(db, "revision")
    index = _last.get(state) or _index(db)
    _last = {state: index}
    return index


def _index(db: sqlite3.Connection) -> TaskIndex:
    tasks = fetch(db, IndexedTask, _TASKS, {})
    index = TaskIndex(tasks, {name: defaultdict(set) for name in FACETS})
    subagents, gates, problems = (index.facets[name] for name in ("subagent", "gate", "problem"))
    for name in _OWN:
        for place, value in enumerate(map(attrgetter(name), index.tasks)):
            if value:
                index.facets[name][value].add(place)
    places = {}
    for place, entry in enumerate(index.tasks):
        places[task_key(entry)] = place
        if entry.failed_calls:
            problems["failed_call"].add(place)
        if entry.refused_calls > entry.invalid_calls:
            problems["refused_call"].add(place)
        if entry.invalid_calls:
            problems["invalid_call"].add(place)
    for session, task, agent_type, outcome in db.execute(_SUBAGENTS):
        subagents[agent_type or UNTYPED].add(places[session, task])
        if outcome == "failed":
            problems["failed_subagent"].add(places[session, task])
    for session, task, gate, outcome in db.execute(_GATES):
        gates[gate].add(places[session, task])
        if outcome in ("refused", "failed"):
            problems["blocked"].add(places[session, task])
    return index
