"""The task page in use: its address, the keyboard, the pointer and small windows."""

import re

import pytest
from playwright.sync_api import expect

from agent_record.sync.run import ingest
from tests.api.scripts import new_home, record_of, start
from tests.browser.conftest import ENGINE
from tests.browser.servers import datasette
from tests.support import RECORDINGS

# What WebKit does.
LIMIT_HISTORY = """{
  const times = [];
  for (const name of ["pushState", "replaceState"]) {
    const original = history[name].bind(history);
    history[name] = (...given) => {
      times.push(Date.now());
      if (times.filter((at) => Date.now() - at < 30000).length > 100) throw new Error("Too many");
      original(...given);
    };
  }
}"""


def lines_in_sight(page):
    return page.locator(".line").evaluate_all(
        "all => all.filter(it => it.getBoundingClientRect().bottom <= innerHeight).length"
    )


def test_a_copied_link_shows_what_was_seen(site, showcase):
    page = site.open("trace", session=showcase["session"][:8])
    assert f"task={showcase['task']}" in page.url

    page.locator("[data-facet=step]").get_by_role("link", name="tool").click()
    page.locator(".line.agent", has_text="every use of money").locator(".twisty").click()
    page.locator(".line", has_text="git status").click()
    page.get_by_role("button", name="Zoom in").click()
    seen = site.drawn(), page.locator(".axis").inner_text()
    page.get_by_role("button", name="Copy link").click()

    page.goto(page.evaluate("navigator.clipboard.readText()"))
    site.ready()
    assert (site.drawn(), page.locator(".axis").inner_text()) == seen
    expect(page.locator("[aria-expanded=false]")).to_contain_text("every use of money")
    expect(page.locator("[aria-selected=true]")).to_contain_text("git status")


def test_a_gate_is_shown_with_the_call_that_it_blocked_and_the_retry(site, showcase):
    page = site.open("trace", **showcase)
    expect(page.locator("[data-facet=gate] .value")).to_have_text(["review"])
    refused = page.locator("[data-facet=outcome] a", has_text="refused")
    expect(refused.locator(".count")).to_have_text("1")

    site.open("trace", **showcase, gate="review", outcome="refused")
    calls = page.locator(".line.tool")
    expect(calls).to_have_text([re.compile("git add.*blocked"), re.compile("git add.*retry")])
    page.locator(".line.gate").click()
    for title, leads_to in (
        ("The call that it judged", "git add.*blocked"),
        ("Judged by", "review.*blocked"),
        ("Tried again", "git add.*retry"),
    ):
        page.locator(".panel .block", has_text=title).get_by_role("link").click()
        expect(page.locator("[aria-selected=true]")).to_have_text(re.compile(leads_to))


@pytest.mark.skipif(ENGINE == "firefox", reason="Its driver sends two single clicks")
@pytest.mark.parametrize("across", [0.2, 0.9])
def test_a_double_click_fits_the_row_that_was_clicked(site, showcase, across):
    site.page.set_viewport_size({"width": 1280, "height": 800})
    page = site.open("trace", **showcase)
    row = page.locator(".line", has_text="git status")
    box = row.bounding_box()
    page.mouse.dblclick(box["x"] + across * box["width"], box["y"] + box["height"] / 2)

    expect(row).to_have_attribute("aria-selected", "true")
    expect(page).to_have_url(re.compile("zoom="))
    assert row.bounding_box()["y"] == box["y"]


@pytest.mark.parametrize(("width", "height", "rows"), [(1280, 800, 10), (390, 660, 3)])
def test_the_first_screen_has_rows(site, showcase, width, height, rows):
    site.page.set_viewport_size({"width": width, "height": height})
    assert lines_in_sight(site.open("trace", **showcase)) >= rows


def test_the_panel_is_whole_at_the_foot_of_the_page(site):
    site.page.set_viewport_size({"width": 1280, "height": 400})
    [(last,)] = site.sql("select id from steps where session = 'twin-medium' and name = 'Bash'")
    page = site.open("trace", session="twin-medium", fold="none", select=last)
    page.evaluate("scrollTo(0, 1e6)")
    toolbar = page.locator(".toolbar").bounding_box()
    assert page.locator(".panel").bounding_box()["y"] >= toolbar["y"] + toolbar["height"] - 1


def test_a_subagent_has_its_own_context(site):
    [(subagent, responses)] = site.sql(
        "select id, count(*) from sessions join responses on subagent = id"
        " where title like 'Review the move%'"
    )
    page = site.open("trace", session=subagent)
    expect(page.locator(".context-legend")).to_contain_text(f", {responses} responses")


def test_find_takes_enter_at_once_and_keeps_the_place_after_escape(site, showcase):
    page = site.open("trace", **showcase)
    selected = page.locator("[aria-selected=true]")
    page.keyboard.press("/")
    page.keyboard.type("git add")
    page.keyboard.press("Enter")
    expect(selected).to_contain_text("git")

    page.get_by_label("Find in this task").fill("")
    page.keyboard.press("Escape")
    expect(page.get_by_role("tree")).to_be_focused()
    drawn = page.locator(".line").evaluate_all("all => all.map(it => it.id)")
    following = drawn[drawn.index(selected.get_attribute("id")) + 1]
    page.keyboard.press("Escape")
    page.keyboard.press("j")
    expect(selected).to_have_id(following)


def test_find_reads_the_words_on_screen_and_no_hidden_id(site, showcase):
    page = site.open("trace", **showcase, q="blocked")
    expect(page.locator(".line.tool")).to_have_text([re.compile("git add")])
    site.open("trace", **showcase, q="Move all money from floats")
    expect(page.locator(".line").first).to_contain_text("Main agent")
    site.open("trace", **showcase, q="toolu_01")
    assert site.drawn() == []


def test_find_says_when_it_could_not_search_and_recovers(visit, live_base, record):
    site = visit(live_base, record)
    page = site.open("trace", session="twin-medium")
    page.route("**/details.json?*", lambda route: route.fulfill(status=404))
    page.get_by_label("Find in this task").fill("needle")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was searched")
    expect(page.get_by_text("No step matches")).to_have_count(0)

    page.unroute("**/details.json?*")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".tally")).to_have_text("1 of 402 steps")
    site.expect_refusals()


def test_a_held_key_stays_within_the_limit_on_history(site):
    site.page.add_init_script(LIMIT_HISTORY)
    page = site.open("trace", session="twin-medium", fold="none")
    for _ in range(130):
        page.keyboard.down("j")

    step = page.locator(".line").nth(129).get_attribute("data-step")
    expect(page).to_have_url(re.compile(f"select={step}"))


def test_dragging_selects_no_text(site, showcase):
    page = site.open("trace", **showcase)
    for handle in (page.locator(".plot"), page.locator(".line.tool .track").first):
        handle.hover()
        page.mouse.down()
        page.mouse.move(20, 700, steps=3)
        page.mouse.up()
        assert page.evaluate("String(getSelection())") == ""


def test_a_selected_read_stays_in_sight_when_it_joins_a_run(visit, tmp_path):
    home = new_home()
    agent = start(home, "growing")
    agent.ask("Read them.")
    agent.read("first.py", "second.py")
    db = record_of(home, tmp_path / "record.db")
    with datasette(db) as origin:
        page = visit(f"{origin}/record", db).open("trace", session="growing")
        page.locator(".line", has_text="second.py").click()

        agent.read("third.py")
        record_of(home, db)
        expect(page.get_by_text("3 reads")).to_be_visible()
        expect(page.locator("[aria-selected=true]")).to_contain_text("second.py")
        page.close()


def test_the_conversation_follows_the_task_that_it_ran_on_into(visit, tmp_path):
    home = new_home()
    agent = start(home, "growing")
    agent.ask("Build it.")
    first = agent.turn
    agent.say("Built.")
    agent.ask("Test it.", after=5)
    db = record_of(home, tmp_path / "record.db")
    with datasette(db) as origin:
        site = visit(f"{origin}/record", db)
        page = site.open("trace", session="growing", task=first, view="conversation")
        expect(page.get_by_text("Test it.")).to_be_visible()

        agent.bash("make check")
        record_of(home, db)
        expect(page.get_by_text("make check")).to_be_visible()
        page.close()


def test_usage_by_the_turn_is_not_called_a_context(visit, tmp_path):
    db = tmp_path / "record.db"
    ingest(db, [RECORDINGS / "recorded" / "grok-1.0.41"])
    with datasette(db) as origin:
        site = visit(f"{origin}/record", db)
        [(session, task)] = site.sql(
            "select session, task from responses where several_requests limit 1"
        )
        page = site.open("trace", session=session, task=task)
        expect(page.locator(".context-legend")).to_contain_text("Input per turn")
        page.close()
