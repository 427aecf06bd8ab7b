"""The home page. On a static site, static/site/overview.js narrows the same index the same way."""

import sqlite3
from collections.abc import Mapping
from datetime import datetime
from heapq import nsmallest
from itertools import groupby

from msgspec import Struct

from agent_record.api import Filter, Given
from agent_record.api.pages.facets import FACETS, TaskIndex, index_tasks
from agent_record.api.pages.search import (
    ContentHits,
    Hit,
    content_hits,
    latest_hits,
    matches_of,
)
from agent_record.api.pages.summaries import (
    IndexedTask,
    TaskSummary,
    Totals,
    add_up,
    task_key,
    task_summary,
)
from agent_record.api.prefixes import root_of
from agent_record.api.projects import projects_named
from agent_record.api.rows import expand
from agent_record.api.running import filled, first, resolve_filter
from agent_record.api.times import zone_named

ROWS = 20
MOST_ROWS = 2000
COSTLIEST = 5
FACET_VALUES = 40


class FacetValue(Struct):
    value: str
    count: int
    is_chosen: bool
    label: str | None = None


class Facet(Struct):
    values: list[FacetValue]
    count: int


class Overview(Struct):
    recorded: int
    totals: Totals
    days: dict[str, Totals]
    facets: dict[str, Facet]
    recent: list[TaskSummary]
    costliest: list[TaskSummary]
    hits: list[Hit]
    hit_count: int


def overview_page(db: sqlite3.Connection, given: Given) -> Overview:
    """Besides the filter: each facet, `q`, `rows`, and `all`, a facet to be listed whole."""
    chosen = resolve_filter(db, given)
    index = index_tasks(db)
    wanted = _wanted(db, index, chosen, given)
    text = first(given, "q").strip()
    matches = matches_of(db, text) if text else []
    matched = set(map(task_key, matches))
    in_range = {
        place
        for place, task in enumerate(index.tasks)
        if chosen.covers(task.at) and (not text or task_key(task) in matched)
    }
    tasks = [index.tasks[place] for place in sorted(_narrow(index, in_range, wanted))]
    facets = {
        name: _facet(
            values,
            _narrow(index, in_range, wanted, but=name),
            wanted.get(name, set()),
            most=len(values) if name == first(given, "all") else FACET_VALUES,
        )
        for name, values in index.facets.items()
    }
    for session in facets["session"].values:
        session.label = session_label(db, session.value)

    rows = _rows(given)
    charted = [] if text else tasks  # a search shows its matches in their place
    priced = (task for task in charted if task.cost)
    costliest = nsmallest(COSTLIEST, priced, key=lambda task: -(task.cost or 0))
    if len(tasks) < len(matched):
        kept = set(map(task_key, tasks))
        matches = [each for each in matches if task_key(each) in kept]
    return Overview(
        recorded=len(index.tasks),
        totals=add_up(tasks),
        days=_by_day(charted, chosen.tz),
        facets=facets,
        recent=[task_summary(db, task.session, task.task) for task in tasks[:rows]],
        costliest=[task_summary(db, task.session, task.task) for task in costliest],
        hits=latest_hits(db, text, matches, rows) if matches else [],
        hit_count=len(matches),
    )


def content_matches(db: sqlite3.Connection, given: Given) -> ContentHits:
    """The same search in content, which fewer people may see."""
    chosen = resolve_filter(db, given)
    index = index_tasks(db)
    in_range = {place for place, task in enumerate(index.tasks) if chosen.covers(task.at)}
    tasks = (index.tasks[it] for it in _narrow(index, in_range, _wanted(db, index, chosen, given)))
    kept = set(map(task_key, tasks))
    return content_hits(db, first(given, "q").strip(), chosen, kept, _rows(given))


def _rows(given: Given) -> int:
    asked = first(given, "rows")[:9]
    return min(int(asked), MOST_ROWS) if asked.isdecimal() else ROWS


def session_label(db: sqlite3.Connection, session: str) -> str | None:
    sql = "select substr({title}, 1, 80) from sessions where id = ?"
    label: str | None = db.execute(expand(sql), [session]).fetchone()[0]
    return label


def _wanted(
    db: sqlite3.Connection, index: TaskIndex, chosen: Filter, given: Given
) -> dict[str, set[str]]:
    """The values of each facet that is set."""
    wanted = {name: set(values) for name in FACETS if (values := filled(given, name))}
    if chosen.session:
        wanted["session"] = {root_of(db, session) for session in chosen.session}
    for name in wanted.keys() & {"project", "repository"}:
        wanted[name] = projects_named(db, chosen.parameters()[name], index.facets[name])
    return wanted


def _narrow(
    index: TaskIndex, places: set[int], wanted: Mapping[str, set[str]], but: str | None = None
) -> set[int]:
    for name in wanted.keys() - {but}:
        places = places & set().union(
            *(index.facets[name].get(value, ()) for value in wanted[name])
        )
    return places


def _facet(values: Mapping[str, set[int]], places: set[int], wanted: set[str], most: int) -> Facet:
    """The commonest values first, and of equals the one used latest. None that is wanted is cut."""
    shared = ((value, places & its) for value, its in values.items())
    ranked = sorted((-len(its), min(its), value) for value, its in shared if its)
    listed = [
        FacetValue(value, -count, value in wanted)
        for rank, (count, _, value) in enumerate(ranked)
        if rank < most or value in wanted
    ]
    return Facet(listed, len(ranked))


def _by_day(tasks: list[IndexedTask], tz: str) -> dict[str, Totals]:
    zone = zone_named(tz)
    days = groupby(tasks, lambda task: datetime.fromisoformat(task.at).astimezone(zone).date())
    return {day.isoformat(): add_up(list(its)) for day, its in days}
