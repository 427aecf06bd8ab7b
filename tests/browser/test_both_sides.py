"""What the static site works out in the browser is what the server works out in SQL."""

import json

import pytest
from playwright.sync_api import expect

from agent_record.api import run
from agent_record.share.options import Sharing
from agent_record.share.snapshot import take_snapshot
from agent_record.sync.run import ingest
from agent_record.text.spreadsheet import neutralise
from tests.browser.servers import file_host
from tests.publish.command import publish
from tests.support import RECORDINGS, rows

ASK = """async ([kind, cases]) => {
  const source = await import(document.querySelector("link[href$='/source.js']").href);
  const refused = ({ code, choices }) => ({ code, choices: choices.map(({ id }) => id).sort() });
  return Promise.all(cases.map((it) => source[kind](new URLSearchParams(it)).catch(refused)));
}"""


TABLES = """async (cases) => {
  const source = await import(document.querySelector("link[href$='/source.js']").href);
  const table = async (it) => source.table(await source.trace(new URLSearchParams(it)));
  return JSON.stringify(await Promise.all(cases.map(table)));
}"""


@pytest.fixture
def ask_both(visit, record, live_base, static_base):
    def ask(kind, cases):
        sites = [visit(base, record) for base in (live_base, static_base)]
        answers = [site.open("overview").evaluate(ASK, [kind, cases]) for site in sites]
        sites[0].page.wait_for_timeout(100)
        sites[0].expect_refusals()
        return zip(cases, *answers, strict=True)

    return ask


def test_prefixes_name_the_same(ask_both, record, showcase):
    session, task = showcase.values()
    subagent = rows(record, "select id from sessions where parent = ?", session)[0][0]
    short = subagent.partition("@")[0]
    sessions = [session, session[:4].upper(), f" {session[:6]} ", f"session_{session[:6]}"]
    sessions += [subagent, short, f"agent-{short[:7]}", f"AGENT_{short}", "agent-", "age", "a"]
    sessions += ["twin", "twin-l", "", "session_", "%", "twin_", "zzz", f"agent-{session}"]
    cases = [{"session": prefix} for prefix in sessions]
    cases += [
        {"session": session, "task": prefix} for prefix in (task, task[:3].upper(), "zz", " ")
    ]
    cases.append({"session": subagent, "task": task})

    outcomes = set()
    for case, *answers in ask_both("trace", cases):
        live, static = (
            answer
            if "code" in answer
            else (
                answer["task"]["task"],
                answer["subagent"],
                [gap["kind"] for gap in answer["gaps"]],
            )
            for answer in answers
        )
        assert live == static, case
        outcomes.add(live["code"] if isinstance(live, dict) else "found")
    assert len(outcomes) == 6


def test_filters_leave_the_same_overview(ask_both, showcase):
    cases = [
        {},
        {"rows": "3"},
        {"gate": "review", "subagent": "reviewer"},
        {"problem": "blocked", "client": "claude"},
        {"problem": "failed_subagent"},
        {"session": showcase["session"]},
        {"session": showcase["session"][:8].upper()},
        {"since": "2026-10-12", "until": "2026-10-12"},
        {"until": "2026-10"},
        {"tz": "Pacific/Auckland"},
        {"since": "2026-10-12", "until": "2026-10-12", "tz": "America/Los_Angeles"},
        {"since": "2026-10-12T09:30+02:00", "until": "20261013", "tz": "+05:45"},
        {"all": "session"},
        {"repository": "shop", "branch": "main"},
        *({"since": text} for text in ("garbage", "2026-12-1", "2026-02-30", "2026-10-11T25")),
        {"tz": "Mars/Olympus"},
        {"client": "codex"},
        {"project": "/home/dev/code/storefront"},
        *({"project": name} for name in ("storefront", "code/storefront/", "front", "o", "zzz")),
        [("project", "storefront"), ("project", "shop")],
        {"gate": "__proto__"},
    ]

    def figures(overview):
        if "code" in overview:
            return overview

        def totals(of):
            return {**of, "cost": of["cost"] and round(of["cost"], 6)}

        facets, rewritten = overview["facets"].items(), ("project", "repository", "host")
        return {
            "totals": totals(overview["totals"]),
            "days": {day: totals(its) for day, its in overview["days"].items()},
            "lists": [
                [task["task"] for task in overview[name]] for name in ("recent", "costliest")
            ],
            # Publishing rewrites home folders and leaves hosts out.
            "facets": {name: facet for name, facet in facets if name not in rewritten},
        }

    for case, live, static in ask_both("overview", cases):
        assert figures(live) == figures(static), case


def test_every_recorded_trace_has_the_rows_of_the_query(visit, tmp_path):
    db = tmp_path / "record.db"
    ingest(db, [RECORDINGS])
    publish(db, tmp_path / "site", "--text", "full")
    traced = """select session, task from tasks union all
        select subagent, '' from steps where step = 'agent' and subagent > '' and helper is null"""
    cases = [{"session": session, "task": task} for session, task in rows(db, traced)]
    assert len(cases) > 200

    with file_host(tmp_path / "site") as origin:
        tables = visit(f"{origin}/record", db).open("overview").evaluate(TABLES, cases)
    with take_snapshot(db, Sharing(text="full")) as view:
        for case, table in zip(cases, json.loads(tables), strict=True):
            columns, expected = run(view, "trace", **case)
            assert table["columns"] == columns
            assert [tuple(row) for row in table["rows"]] == expected, case
            texts = {cell for row in expected for cell in row if isinstance(cell, str)}
            assert all(table["in_csv"].get(text, text) == neutralise(text) for text in texts)


def test_an_ambiguous_prefix_offers_a_choice(site):
    page = site.open("session_tasks", session="twin")
    expect(page.locator(".choices a")).to_have_count(2)
    site.follow(page.get_by_role("link", name="The twin-medium one"))
    site.follow(page.get_by_role("link", name="Read 400 files."))

    expect(page.locator("h1")).to_have_text("Read 400 files.")
    site.expect_refusals()


def test_an_unknown_prefix_is_explained(site):
    page = site.open("trace", session="zzz")
    expect(page.get_by_role("alert")).to_contain_text("starts with 'zzz'")
    site.expect_refusals()
