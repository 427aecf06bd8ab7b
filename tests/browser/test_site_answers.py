"""The static site's search and queries give what the SQL gives."""

from collections import Counter

import pytest
from playwright.sync_api import expect

from agent_record.api import QUERIES, ask
from agent_record.api.pages import site_search
from agent_record.api.pages.reports import REPORTS
from agent_record.share.options import Sharing
from agent_record.share.snapshot import take_snapshot
from agent_record.times import from_iso
from tests.browser.servers import file_host
from tests.publish.command import publish
from tests.support import ClaudeSession, ingest_home

CALL = """async ([method, cases]) => {
  const source = await import(document.querySelector("link[href$='/source.js']").href);
  const answer = (...it) => source[method](...it.slice(0, -1), new URLSearchParams(it.at(-1)));
  return JSON.parse(JSON.stringify(await Promise.all(cases.map((it) => answer(...it)))));
}"""
TEXTS = (
    "Meet at the Café", "CAFE\u0301 au lait", "cafeteria", "Import the report", "Open port 80",
    "fix src/cart_total.py", "Straße ΣΊΣΥΦΟΣ İstanbul", "привет МИР", "请修复购物车",
    "a 🛒 cart", "x² ǆ",
)  # fmt: skip
SEARCHES = (
    "cafe", "café", "cafe au", "port", "ort", "po 80", "cart_total", "total.py",
    "py.total", "cart/", "STRAßE", "strasse", "σίσυφοσ", "istanbul", "мир", "购物",
    "🛒", "🛒 cart", "x²", "Ǆ", '"', "make", "make rule", "no rule", "done", "port -", "- port",
)  # fmt: skip


def test_search_finds_what_the_server_does(visit, home, tmp_path, monkeypatch):
    monkeypatch.setattr(site_search, "CHARACTERS_IN_A_FILE", 1000)
    session = ClaudeSession(home)
    for text in TEXTS:
        session.prompt(text)
        session.result(session.call(command=f"make {text}"), "no rule for port", error=True)
        session.say(f"Done: {text}")
    db = ingest_home(home, tmp_path / "record.db")
    publish(db, tmp_path / "site", "--text", "full")
    with file_host(tmp_path / "site") as origin:
        cases = [[{"q": q, "rows": 500}] for q in SEARCHES]
        page = visit(f"{origin}/record", db).open("overview")
        answers = page.evaluate(CALL, ["overview", cases])
    with take_snapshot(db, Sharing(text="full")) as shared:
        for q, answer in zip(SEARCHES, answers, strict=True):
            expected = [row[:5] for row in ask(shared, "search", {"q": q}).rows]
            names = ("at", "session", "task", "step_id", "found_in")
            assert [tuple(map(hit.get, names)) for hit in answer["hits"]] == expected, q
    assert [answer["hit_count"] for answer in answers[:3]] == [9, 9, 3]


@pytest.mark.parametrize("by", ["nothing", "session", "project", "client", "day", "since"])
def test_each_query_is_answered_whole(visit, static_base, record, showcase, by):
    site = visit(static_base, record)
    ((project, day, earlier),) = site.sql(
        "select project, date(at), date(at, '-2 days') from tasks where task = ?", showcase["task"]
    )
    given = {
        "nothing": {}, "session": {"session": showcase["session"][:8]},
        "project": {"project": project.rpartition("/")[2]}, "client": {"client": "claude"},
        "day": {"since": day, "until": day}, "since": {"since": earlier},
    }[by]  # fmt: skip
    cases = [[name, given | {"limit": "99999"}] for name in REPORTS if name != "search"]
    cases += [
        ["compare", given | {"by": "model" if by in ("nothing", "project", "client") else ""}],
        ["top_findings", given | {"kind": "large_result"}],
    ]
    answers = site.open("overview").evaluate(CALL, ["report", cases])
    with take_snapshot(record, Sharing(text="full")) as shared:
        for (name, parameters), answer in zip(cases, answers, strict=True):
            assert given.keys() <= {*answer["takes"]} or name == "gaps_by_version", name
            if given.keys() <= {*QUERIES[name].takes}:
                expected = ask(shared, name, parameters).rows
                if "first 100 rows" in answer["note"]:
                    assert by in ("day", "since") and len(expected) > 100
                    expected = expected[:100]
                assert Counter(map(tuple, answer["rows"])) == Counter(expected), name
                assert not answer["has_more"]


def test_a_sessions_totals_count_its_tasks_and_others_pull_requests(visit, home, tmp_path):
    wrote, opened = ClaudeSession(home, "wrote"), ClaudeSession(home, "opened")
    for session in (wrote, wrote, opened):
        session.prompt("Round totals.", gitBranch="rounding")
        session.result(session.call("Write", file_path="/home/dev/shop/cart.py", content="1"))
        session.say("Done.")
    call = opened.call(command="gh pr create --fill")
    opened.result(call, "https://github.com/acme/shop/pull/7")
    db = ingest_home(home, tmp_path / "record.db")
    publish(db, tmp_path / "site", "--text", "full")
    names = ("files_changed", "cost_by_pull_request")
    cases = [[name, {"session": session.id}] for name in names for session in (wrote, opened)]
    with file_host(tmp_path / "site") as origin:
        answers = visit(f"{origin}/record", db).open("overview").evaluate(CALL, ["report", cases])
    tasks = [[row[it["columns"].index("tasks")] for row in it["rows"]] for it in answers]
    assert tasks == [[2], [1], [2], [1]]


def test_a_period_is_the_reader_s_own_or_else_says_that_it_is_utc_s(visit, home, tmp_path):
    for number, hours in enumerate((2, 14, 26, 38, 50)):
        session = ClaudeSession(
            home, str(number), at=from_iso("2026-10-10T00:00Z") + hours * 3_600_000
        )
        session.turn("Work.")
    publish(db := ingest_home(home, tmp_path / "record.db"), tmp_path / "site")
    with file_host(tmp_path / "site") as origin:
        zones = ("Europe/Berlin", "America/Chicago")
        cases = [["recent_sessions", {"since": "2026-10-11", "tz": tz}] for tz in zones]
        page = visit(f"{origin}/record", db).open("overview")
        answers = page.evaluate(CALL, ["report", cases])
    assert [len(it["rows"]) for it in answers] == [3, 3]
    assert [("tz" in it["takes"], "UTC" in it["note"]) for it in answers] == [
        (True, False),
        (False, True),
    ]


def test_a_report_says_what_it_cut_and_what_it_did_not_apply(visit, static_base, record):
    site = visit(static_base, record)
    expect(site.open("slowest_steps").locator(".facts")).to_contain_text("The first 100 rows")
    expect(site.open("slowest_steps", limit=150).locator("tbody tr")).to_have_count(150)
    ((last,),) = site.sql("select at from tasks order by at desc limit 1 offset 1")
    expect(site.open("skills", until=last).get_by_role("alert")).to_contain_text("by date")
    page = site.open("skills", session="zzz")
    expect(page.locator("main")).to_contain_text("No session or subagent on this site")


def test_what_was_withheld_is_told_from_what_is_absent(visit, record, tmp_path):
    publish(record, tmp_path / "site", "--text", "none")
    with file_host(tmp_path / "site") as origin:
        site = visit(f"{origin}/record", record)
        for name, given in (("files_touched", {}), ("overview", {"q": "cart"})):
            expect(site.open(name, **given).get_by_role("note")).to_contain_text("withholds")
        expect(site.open("skills", project="shop").locator("main")).to_contain_text("withheld")
        expect(site.open("failures_by_tool").get_by_role("note")).to_have_count(0)


def test_search_reaches_published_content(visit, home, tmp_path):
    session = ClaudeSession(home).turn("Sort the rows")
    session.result(session.call(command="make"), "built ZANZIBAR.o")
    db = ingest_home(home, tmp_path / "record.db")
    publish(db, tmp_path / "site", "--content")
    with file_host(tmp_path / "site") as origin:
        page = visit(f"{origin}/record", db).open("overview")
        (found,) = page.evaluate(CALL, ["grep", [[{"q": "zibar"}]]])
    assert [(it["found_in"], it["excerpt"]) for it in found["hits"]] == [
        ("output", "built ZANZIBAR.o")
    ]
