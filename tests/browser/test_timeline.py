import csv
import json
import re

import pytest
from playwright.sync_api import expect

from agent_record.api import run
from agent_record.text.spreadsheet import neutralise

MARKUP = "8df11f68"


def steps_where(site, task, condition="1"):
    sql = f"select id from steps where task = ? and {condition}"
    return {step for (step,) in site.sql(sql, task["task"])}


def bar_width(page, text):
    return page.locator("[data-step]", has_text=text).last.locator(".span").bounding_box()["width"]


def test_every_step_is_drawn_and_a_subagent_stands_under_its_call(site, showcase):
    page = site.open("trace", **showcase, fold="none")

    drawn = site.drawn()
    assert sorted(drawn) == sorted(steps_where(site, showcase))
    subagents = (
        "select id, caused_by from steps where task = ? and step = 'agent' and subagent > ''"
    )
    for step, call in site.sql(subagents, showcase["task"]):
        assert drawn.index(step) == drawn.index(call) + 1
    failed, met_an_error = (
        page.locator("[data-step].agent", has_text=text).locator(".badge")
        for text in ("finance reports", "payment provider")
    )
    expect(failed).to_have_text("failed")
    expect(met_an_error).to_have_text("1 tool error")


@pytest.mark.parametrize("facet", ["subagent", "gate", "step", "name", "outcome"])
def test_a_facet_draws_what_it_counts_and_back_undoes_it(site, showcase, facet):
    page = site.open("trace", **showcase)
    everything = site.drawn()
    for more in page.locator(f"[data-facet={facet}] summary").all():
        more.click()
    link = page.locator(f"[data-facet={facet}] a").first
    counted = int(link.locator(".count").inner_text())
    link.click()

    value = page.evaluate("name => new URLSearchParams(location.search).get(name)", facet)
    matching = steps_where(site, showcase, f"{facet} = '{value}'")
    assert len(matching) == counted
    # A gate and the call that it judged bring each other.
    context = {"gate": "git like '%commit%'", "step": "step = 'gate' and code > ''"}.get(facet, "0")
    context = f"(step = 'agent' or {context})"
    assert matching <= set(site.drawn()) <= matching | steps_where(site, showcase, context)
    filtered = site.drawn()
    page.reload()
    site.ready()
    assert site.drawn() == filtered
    page.go_back()
    expect(page.locator("[data-step]")).to_have_count(len(everything))


def test_a_filter_that_matches_nothing_can_be_lifted(site, showcase):
    page = site.open("trace", **showcase, fold="none", gate="no-such-gate", select="no-such-step")

    assert site.drawn() == []
    expect(page.locator(".panel")).to_contain_text("No such step")
    page.get_by_role("button", name="Show every step").click()
    assert set(site.drawn()) == steps_where(site, showcase)


def test_zoom_is_in_the_address(site, showcase):
    def width():
        return (
            site.ready()
            .locator(".failed", has_text="pytest")
            .locator(".span")
            .bounding_box()["width"]
        )

    page = site.open("trace", **showcase)
    whole = width()
    page.get_by_role("button", name="Zoom in").click()
    expect(page).to_have_url(re.compile("zoom="))
    assert width() == pytest.approx(2 * whole, rel=0.05)

    page.reload()
    assert width() == pytest.approx(2 * whole, rel=0.05)
    page.go_back()
    assert width() == pytest.approx(whole, rel=0.05)


def test_dragging_zooms_on_the_chart_and_pans_on_the_bars(site, showcase):
    page = site.open("trace", **showcase, waits="full")
    [(ms,)] = site.sql("select ms from tasks where task = ?", showcase["task"])

    def drag(target, start, end):
        box = target.bounding_box()
        page.mouse.move(box["x"] + start * box["width"], box["y"] + 10)
        page.mouse.down()
        page.mouse.move(box["x"] + end * box["width"], box["y"] + 10, steps=3)
        page.mouse.up()

    def shows(*shares):
        def is_right(url):
            zoom = re.search(r"zoom=(\d+)_(\d+)", url)
            return zoom and [int(at) / ms for at in zoom.groups()] == pytest.approx(
                shares, abs=0.01
            )

        return is_right

    drag(page.locator(".plot"), 0.25, 0.5)
    page.wait_for_url(shows(1 / 4, 1 / 2))
    drag(page.locator(".track").first, 0.75, 0.25)
    page.wait_for_url(shows(3 / 8, 5 / 8))
    assert "select" not in page.url


def test_a_jump_pans_to_a_step_outside_the_zoom(site, showcase):
    page = site.open("trace", **showcase, zoom="0_5000")
    page.get_by_role("button", name="Next failure").click()
    expect(page.locator("[aria-selected=true] .span")).to_be_visible()


def test_a_long_wait_is_folded_until_asked_for(site, showcase):
    page = site.open("trace", **showcase)
    folded = bar_width(page, "payment provider")
    expect(page.locator(".axis .wait")).to_have_text(re.compile(r"^\d+s$"))

    page.get_by_role("button", name="Fold waits").click()
    expect(page.locator(".axis .wait")).to_have_count(0)
    assert bar_width(page, "payment provider") < folded


def test_the_keyboard_moves_collapses_and_finds_failures(site, showcase):
    page = site.open("trace", **showcase)
    selected = page.locator("[aria-selected=true]")
    page.get_by_role("tree").focus()
    page.keyboard.press("ArrowDown")
    expect(selected).to_contain_text("Main agent")
    page.keyboard.press("ArrowLeft")
    assert len(site.drawn()) == 1

    seen = set()
    wrong = "outcome in ('failed', 'refused')"
    hidden = "select step from findings where kind = 'hidden_failure'"
    problems = steps_where(site, showcase, f"step <> 'gate' and ({wrong} or id in ({hidden}))")
    for _ in problems:
        page.keyboard.press("n")
        expect(selected).to_be_in_viewport()
        seen.add(selected.get_attribute("data-step"))
    assert seen == problems
    page.keyboard.press("Escape")
    expect(page.locator(".panel")).to_be_hidden()
    with page.expect_navigation():
        page.keyboard.press("[")
    expect(site.ready().locator("h1")).to_contain_text("A customer was charged")


def test_a_subagent_is_traced_with_all_below_it(site, showcase):
    [(subagent,)] = site.sql("select id from sessions where title like 'Check the payment%'")
    site.open("trace", session=f"agent-{subagent[:8]}", fold="none")

    family = f"subagent in (select id from sessions where '{subagent}' in (id, parent))"
    assert set(site.drawn()) == steps_where(site, showcase, family)


def test_an_ordinary_task_is_drawn_whole(site):
    site.open("trace", session="twin-medium", fold="none")
    assert len(site.drawn()) == 402


def test_a_large_task_is_drawn_where_the_reader_is(site):
    [(last,)] = site.sql("select id from steps where session = 'twin-large' and name = 'Bash'")
    page = site.open("trace", session="twin-large", fold="none")
    assert len(site.drawn()) < 200
    assert last not in site.drawn()

    page.mouse.wheel(0, 10**6)
    expect(page.locator(f"[data-step='{last}']")).to_be_in_viewport()
    site.open("trace", session="twin-large", fold="none", select=last)
    expect(page.locator("[aria-selected=true]")).to_be_in_viewport()


def test_a_click_on_the_chart_goes_to_that_moment(site):
    page = site.open("trace", session="twin-large")
    page.locator(".plot").click()

    selected = page.locator("[aria-selected=true]")
    expect(selected).to_have_text(re.compile(r"file-7\d\d\.py"))
    expect(selected).to_be_in_viewport()


def test_search_reads_text_that_no_line_shows(site):
    page = site.open("trace", session="twin-large")
    page.keyboard.press("/")
    page.keyboard.type("NEEDLE broke")

    expect(page.locator(".tally")).to_have_text("1 of 1,502 steps")
    page.keyboard.press("Enter")
    expect(page.locator(".panel")).to_contain_text("needle")


def test_what_is_missing_is_not_shown_as_zero_or_success(site, showcase):
    page = site.open("trace", **showcase)
    expect(page.locator(".cards")).to_contain_text(re.compile(r"≥\$.*≥.*tokens"))
    expect(page.locator(".cards abbr")).to_have_attribute("title", re.compile("final output count"))
    expect(page.locator("[data-gap=output_floor]")).to_be_hidden()

    [(session, task, step)] = site.sql(
        "select session, task, id from steps where step = 'tool' and ended is null limit 1"
    )
    site.open("trace", session=session, task=task)
    expect(page.locator(f"[data-step='{step}']")).to_contain_text("no end")
    expect(page.locator(f"[data-step='{step}'] .span.open")).to_be_visible()

    [(session, task)] = site.sql(
        "select session, task from tasks where output_tokens is null limit 1"
    )
    site.open("trace", session=session, task=task, view="cost")
    expect(page.locator("main")).to_contain_text(re.compile("Unknown cost.*Outputunknown"))


def test_markup_stays_text(site):
    for (task,) in site.sql("select task from tasks where session like ? || '%'", MARKUP):
        page = site.open("trace", session=MARKUP, task=task, fold="none")
        for step in site.drawn():
            page.locator(f"[data-step='{step}'] b").click()
            expect(page.locator(".fields")).to_contain_text(step)
            expect(page.locator("main :is(script, style, img)")).to_have_count(0)
    for name, parameters in (("session_tasks", {"session": MARKUP}), ("overview", {"q": "script"})):
        site.open(name, **parameters)
        expect(page.locator("main")).to_contain_text("<script>document.title='changed'</script>")


def test_the_rows_download_as_the_query_gives_them(site, showcase):
    [(subagent,)] = site.sql("select id from sessions where title like 'Check the payment%'")
    [(formulas,)] = site.sql("select task from steps where target like '%<style>%'")
    for named in (showcase, {"session": subagent}, {"session": MARKUP, "task": formulas}):
        page = site.open("trace", **named)
        with site.as_served() as db:
            columns, rows = run(db, "trace", **named)
        files = {}
        for kind in ("JSON", "CSV"):
            with page.expect_download() as download:
                page.locator(".downloads").get_by_text(kind).click()
            files[kind] = download.value.path().read_bytes().decode()

        assert json.loads(files["JSON"]) == [dict(zip(columns, row, strict=True)) for row in rows]
        cells = [["" if cell is None else str(neutralise(cell)) for cell in row] for row in rows]
        assert list(csv.reader(files["CSV"].splitlines(keepends=True))) == [columns, *cells]


def test_times_are_local_with_utc_on_hover(site):
    time = site.open("trace", session=MARKUP, task="77a1").locator(".facts time")
    expect(time).to_have_text(re.compile(r"Oct 12, 2026, 6:00\sPM"))
    expect(time).to_have_attribute("title", "2026-10-12T09:00:00.250Z (UTC)")
