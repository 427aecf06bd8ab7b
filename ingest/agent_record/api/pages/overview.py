"""The home page. On a static site, static/site/overview.js narrows the same index the same way."""

import sqlite3
from collections.abc import Mapping
from heapq import nsmallest
from itertools import groupby

from msgspec import Struct

from agent_record import api
from agent_record.api.pages.facets import FACETS, TaskIndex, index_tasks
from agent_record.api.pages.summaries import TaskSummary, Totals, add_up, task_summary
from agent_record.api.prefixes import root_of
from agent_record.api.projects import projects_named
from agent_record.api.rows import expand, fetch
from agent_record.api.running import filled, first, resolve_filter

ROWS = 20
MOST_ROWS = 2000
COSTLIEST = 5
FACET_VALUES = 40
MOST_HITS = 2000
_HAVE_OWN_PAGES = ("session_tasks", "trace", "search")


class FacetValue(Struct):
    value: str
    count: int
    label: str | None = None


class Facet(Struct):
    values: list[FacetValue]
    count: int


class Hit(Struct):
    at: str
    session: str
    task: str | None
    step_id: str | None
    found_in: str
    excerpt: str


class ReportLink(Struct):
    name: str
    title: str
    description: str


class Overview(Struct):
    recorded: int
    totals: Totals
    days: dict[str, Totals]
    facets: dict[str, Facet]
    recent: list[TaskSummary]
    costliest: list[TaskSummary]
    hits: list[Hit]
    hit_count: int
    search_is_cut: bool
    reports: list[ReportLink]


def reports() -> list[ReportLink]:
    """The canned queries that are read as a plain table."""
    plain = (query for query in api.QUERIES.values() if query.name not in _HAVE_OWN_PAGES)
    return [ReportLink(query.name, query.title, query.description) for query in plain]


def overview_page(db: sqlite3.Connection, given: api.Given) -> Overview:
    chosen = resolve_filter(db, given)
    index = index_tasks(db)
    wanted = {name: set(values) for name in FACETS if (values := filled(given, name))}
    if chosen.session:
        wanted["session"] = {root_of(db, session) for session in chosen.session}
    if chosen.project:
        wanted["project"] = projects_named(
            db, chosen.parameters()["project"], index.facets["project"]
        )
    is_search = bool(first(given, "q").strip())
    hits = _search(db, given) if is_search else []
    found = {(hit.session, hit.task) for hit in hits}
    in_range = {
        place
        for place, task in enumerate(index.tasks)
        if chosen.covers(task.at) and (not is_search or (task.session, task.task) in found)
    }
    tasks = [index.tasks[place] for place in sorted(_narrow(index, in_range, wanted))]
    facets = {
        name: _facet(values, _narrow(index, in_range, wanted, but=name))
        for name, values in index.facets.items()
    }
    for session in facets["session"].values:
        session.label = session_label(db, session.value)

    asked = first(given, "rows")[:9]
    rows = min(int(asked), MOST_ROWS) if asked.isdecimal() else ROWS
    priced = (task for task in tasks if task.cost)
    costliest = nsmallest(COSTLIEST, priced, key=lambda task: -(task.cost or 0))
    kept = {(task.session, task.task) for task in tasks} if hits else set()
    kept_hits = [hit for hit in hits if (hit.session, hit.task) in kept]
    return Overview(
        recorded=len(index.tasks),
        totals=add_up(tasks),
        days={day: add_up(list(its)) for day, its in groupby(tasks, lambda task: task.at[:10])},
        facets=facets,
        recent=[task_summary(db, task.session, task.task) for task in tasks[:rows]],
        costliest=[task_summary(db, task.session, task.task) for task in costliest],
        hits=kept_hits[:rows],
        hit_count=len(kept_hits),
        search_is_cut=len(hits) == MOST_HITS,
        reports=reports(),
    )


def session_label(db: sqlite3.Connection, session: str) -> str | None:
    sql = "select substr({title}, 1, 80) from sessions where id = ?"
    label: str | None = db.execute(expand(sql), [session]).fetchone()[0]
    return label


def _narrow(
    index: TaskIndex, places: set[int], wanted: Mapping[str, set[str]], but: str | None = None
) -> set[int]:
    for name in wanted.keys() - {but}:
        places = places & set().union(
            *(index.facets[name].get(value, ()) for value in wanted[name])
        )
    return places


def _facet(values: Mapping[str, set[int]], places: set[int]) -> Facet:
    """The commonest values first, and of equals the one used latest."""
    shared = ((value, places & its) for value, its in values.items())
    ranked = sorted((-len(its), min(its), value) for value, its in shared if its)
    return Facet([FacetValue(value, -n) for n, _, value in ranked[:FACET_VALUES]], len(ranked))


def _search(db: sqlite3.Connection, given: api.Given) -> list[Hit]:
    parameters = api.resolve(db, "search", {**given, "limit": str(MOST_HITS)})
    return fetch(db, Hit, api.QUERIES["search"].sql, parameters)
