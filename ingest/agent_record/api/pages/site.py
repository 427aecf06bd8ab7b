"""Everything that a static site's pages can ask, worked out ahead. static/site/ reads it."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from agent_record.api import Row
from agent_record.api.gaps import gaps_by_subagent
from agent_record.api.pages import overview
from agent_record.api.pages.contents import contents, story
from agent_record.api.pages.details import step_details
from agent_record.api.pages.facets import index_tasks
from agent_record.api.pages.packs import Packs
from agent_record.api.pages.reports import REPORTS, Report, ReportLink, report, report_links
from agent_record.api.pages.session import SessionPage, session_page
from agent_record.api.pages.summaries import SPEND
from agent_record.api.pages.trace import trace_page
from agent_record.api.rows import columns_of, fetch
from agent_record.text.spreadsheet import neutralise

NAMES_IN_A_FILE = 500
GAPS = ReportLink("gaps", "Gaps", "What the transcripts lack, and what the pages show instead.")
_TASKS = """
select session, tasks.task from tasks join sessions on sessions.id = session
order by sessions.at, session, number"""
_PARTS: dict[str, Callable[[sqlite3.Connection, str, str], object]] = {
    "trace": trace_page,
    "details": step_details,
    "said": story,
    "content": contents,
    "gaps": gaps_by_subagent,
}
# All the text that a task's rows can hold.
_TRACE_TEXT = """
select session, subagent, task, code, error, name, call, agent_type, model, target, git, how, repo,
  verdict, gate
from steps"""
_GAPS = """
select session, subagent, task, kind, count, missing, shown_instead, detail
from gaps join gap_kinds using (kind) order by changes_figures desc, kind, session, task"""
# Enough for the charts by day, in whatever zone they are read.
_SPENT = f"select at, {SPEND} from tasks order by at desc, session, task"
_PROMPTS = """
select at, session, task, prompt from tasks where prompt is not null
union all
select at, session, task, text from prompts where kind <> 'task' and text is not null
order by 1 desc, 2"""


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

    note: str
    names: list[tuple[str, str]]
    overview: str
    spent: str
    index: str
    prompts: str
    reports: dict[str, str]
    report_links: list[ReportLink]
    in_csv: str


def pack_record(db: sqlite3.Connection, packs: Packs, note: str) -> Contents:
    # `db` is a scratch copy, and every task is about to ask it for its responses.
    db.execute("create index site_responses on responses (session, task, at)")
    tasks = db.execute(_TASKS).fetchall()
    files = {
        part: packs.add_many((" ".join(task), build(db, *task)) for task in tasks)
        for part, build in _PARTS.items()
    }
    roots = db.execute("select id from sessions where id = root order by at, id").fetchall()
    pages = {root: session_page(db, root) for (root,) in roots}
    labels = {root: overview.session_label(db, root) for root in pages}
    reports = [*(report(name, db, {}) for name in REPORTS), _gaps_report(db)]
    sessions = packs.add_many((root, _with_files(page, files)) for root, page in pages.items())
    return Contents(
        note=note,
        names=_pack_names(db, packs, sessions, labels),
        overview=packs.add(overview.overview_page(db, {})),
        spent=packs.add(fetch(db, dict, _SPENT, {})),
        index=packs.add(_task_index(db, pages, labels)),
        prompts=packs.add(db.execute(_PROMPTS).fetchall()),
        reports={each.name: packs.add((each, _in_csv(each.rows))) for each in reports},
        report_links=[*report_links(REPORTS), GAPS],
        in_csv=packs.add(_in_csv(db.execute(_TRACE_TEXT))),
    )


def _with_files(page: SessionPage, files: Mapping[str, Mapping[str, str]]) -> SessionData:
    keys = {task.task: f"{task.session} {task.task}" for task in page.tasks}
    return SessionData(
        page, {task: {part: files[part][key] for part in files} for task, key in keys.items()}
    )


def _gaps_report(db: sqlite3.Connection) -> Report:
    cursor = db.execute(_GAPS)
    table: dict[str, Any] = {"columns": columns_of(cursor), "rows": cursor.fetchall()}
    return Report(**asdict(GAPS), **table, takes=[], parameters={}, has_more=False)


def _in_csv(rows: Iterable[Row]) -> dict[str, str]:
    texts = (cell for cell in set(chain.from_iterable(rows)) if isinstance(cell, str))
    return dict(sorted((text, safe) for text in texts if (safe := neutralise(text)) != text))


def _task_index(
    db: sqlite3.Connection, pages: Mapping[str, SessionPage], labels: Mapping[str, str | None]
) -> object:
    """What the overview narrows in the browser. It is fetched only once a filter is set."""
    index = index_tasks(db)
    summaries = {(task.session, task.task): task for page in pages.values() for task in page.tasks}
    return {
        "tasks": [summaries[entry.session, entry.task] for entry in index.tasks],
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
