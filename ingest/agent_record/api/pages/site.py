"""Everything that a static site's pages can ask, worked out ahead. static/site/ reads it."""

import sqlite3
from collections.abc import Callable, Mapping
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from msgspec import Struct

from agent_record.api.content import holders, reading_content, why_absent
from agent_record.api.gaps import gaps_by_subagent
from agent_record.api.pages import PAGES, overview
from agent_record.api.pages.contents import Headings, TaskContents, contents, headings
from agent_record.api.pages.details import step_details
from agent_record.api.pages.facets import index_tasks
from agent_record.api.pages.packs import Packers, Packs, packers
from agent_record.api.pages.reports import REPORTS, page_of
from agent_record.api.pages.session import SessionPage, session_page
from agent_record.api.pages.site_reports import in_csv, start_reports
from agent_record.api.pages.site_search import pack_search
from agent_record.api.pages.summaries import SPEND, task_key
from agent_record.api.pages.trace import trace_page
from agent_record.api.rows import fetch
from agent_record.store.content_file import is_present

NAMES_IN_A_FILE = 500
# In runs of some 2,000 calls, for one job each.
_TASKS = """
select sum(calls + 10) over in_order / 2000, session, tasks.task
from tasks join sessions on sessions.id = session
window in_order as (order by sessions.at, session, number) order by sessions.at, session, number"""
# All the text that a task's rows can hold.
_TRACE_TEXT = """
select session, subagent, task, code, error, name, call, agent_type, model, target, git, how, repo,
  verdict, gate
from steps"""
# Enough for the charts by day, in whatever zone they are read.
_SPENT = f"select at, {SPEND} from tasks order by at desc, session, task"
_WITHHELD = {
    "none": "all text: projects, files, prompts, replies, commands and errors",
    "brief": "replies, commands, and all but the start of each opening prompt and error",
}


class SessionData(Struct):
    """`files` holds, for each task, where its trace, details and subagents' gaps are."""

    page: SessionPage
    files: dict[str, dict[str, str]]


class SessionName(Struct, array_like=True, kw_only=True):
    """A session or subagent. `key` is what the list is sorted by, and a prefix looked up in."""

    key: str = ""
    id: str
    root: str
    task: str | None
    at: str | None
    title: str | None
    file: str = ""


class Contents(Struct):
    """site.json, which names every other data file, directly or through those."""

    text: str
    note: str
    withheld: str | None
    has_content: bool
    names: list[tuple[str, str]]
    overview: str
    spent: str
    index: str
    search: str
    reports: str
    in_csv: str
    file: str = ""  # a copy of the rest, named by what it holds


class Site(NamedTuple):
    contents: Contents
    files: dict[str, bytes]
    pages: dict[str, str]  # the folder of static/ that draws each


def pack_site(db: sqlite3.Connection, text: str, note: str) -> Site:
    """`db` is a scratch snapshot at the level `text`. `note` stands at the foot of every page."""
    packs = Packs()
    with packers(db, packs) as helpers:
        contents = _pack_record(db, packs, helpers, text, note)
    contents.file = packs.add(contents)
    pages = {name: name for name in PAGES} | {name: page_of(name) for name in (*REPORTS, "gaps")}
    return Site(contents, packs.files, pages | {"search": "overview"})


def _pack_record(
    db: sqlite3.Connection, packs: Packs, helpers: Packers, text: str, note: str
) -> Contents:
    reports, search = start_reports(db, packs, helpers), helpers.start(pack_search)
    runs = [
        helpers.start(_pack_tasks, [(session, task) for _, session, task in run])
        for _, run in groupby(db.execute(_TASKS), itemgetter(0))
    ]
    roots = db.execute("select id from sessions where id = root order by at, id").fetchall()
    pages = {root: session_page(db, root) for (root,) in roots}
    labels = {root: overview.session_label(db, root) for root in pages}
    files = {task: parts for run in runs for task, parts in run().items()}
    sessions = packs.add_many(
        (root, SessionData(page, {each.task: files[root, each.task] for each in page.tasks}))
        for root, page in pages.items()
    )
    withheld = _WITHHELD.get(text)
    return Contents(
        text=text,
        note=note,
        withheld=withheld and f"This copy withholds {withheld}.",
        has_content=is_present(db),
        names=_pack_names(db, packs, sessions, labels),
        overview=packs.add(overview.overview_page(db, {})),
        spent=packs.add(fetch(db, dict, _SPENT, {})),
        index=packs.add(_task_index(db, pages, labels)),
        search=packs.add(search()),
        reports=packs.add(reports()),
        in_csv=packs.add(in_csv(db.execute(_TRACE_TEXT))),
    )


def _pack_tasks(
    db: sqlite3.Connection, packs: Packs, tasks: list[tuple[str, str]]
) -> dict[tuple[str, str], dict[str, str]]:
    """For each task, the file of each of its parts."""
    with reading_content(db) as content:
        parts: dict[str, Callable[[sqlite3.Connection, str, str], object]] = {
            "trace": trace_page,
            "details": step_details,
            "said": partial(headings, opened=content),
            "content": partial(contents, opened=content),
            "gaps": gaps_by_subagent,
        }
        if content is None:  # spares a look at each step, to find that it has none
            parts["said"] = lambda *task: Headings([], _why_none(*task))
            parts["content"] = lambda *task: TaskContents({}, _why_none(*task))
        files = {
            part: packs.add_many((" ".join(task), build(db, *task)) for task in tasks)
            for part, build in parts.items()
        }
    return {task: {part: files[part][" ".join(task)] for part in parts} for task in tasks}


def _why_none(db: sqlite3.Connection, session: str, task: str) -> str | None:
    agents = holders(db, "session = ? and task = ? limit 1", session, task)
    return why_absent(db, agents[0]) if agents else None


def _task_index(
    db: sqlite3.Connection, pages: Mapping[str, SessionPage], labels: Mapping[str, str | None]
) -> object:
    """What the overview narrows in the browser. It is fetched only once a filter is set."""
    index = index_tasks(db)
    summaries = {task_key(task): task for page in pages.values() for task in page.tasks}
    return {
        "tasks": [summaries[task_key(entry)] for entry in index.tasks],
        "facets": {
            name: [(value, sorted(places)) for value, places in sorted(values.items())]
            for name, values in index.facets.items()
        },
        "labels": labels,
        "limits": {
            "rows": overview.ROWS,
            "most_rows": overview.MOST_ROWS,
            "costliest": overview.COSTLIEST,
            "facet_values": overview.FACET_VALUES,
        },
    }


def _pack_names(
    db: sqlite3.Connection,
    packs: Packs,
    files: Mapping[str, str],
    labels: Mapping[str, str | None],
) -> list[tuple[str, str]]:
    """The sorted list of names in pieces, and the first key and file of each piece."""
    sql = "select id, root, task, at, substr(title, 1, 80) as title from sessions"
    names = fetch(db, SessionName, sql, {})
    for name in names:
        name.key, name.file = name.id.lower(), files[name.root]
        name.title = labels.get(name.id, name.title)
    # JavaScript orders strings by their UTF-16 units.
    names.sort(key=lambda name: name.key.encode("utf-16-be"))
    starts = range(0, len(names), NAMES_IN_A_FILE)
    return [(names[at].key, packs.add(names[at : at + NAMES_IN_A_FILE])) for at in starts]
