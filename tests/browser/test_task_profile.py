"""Why a task cost that, and took that long."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.story import SESSION


@pytest.fixture
def task(site):
    [(task,)] = site.sql("select task from tasks where session = ? and number = 1", SESSION)
    return {"session": SESSION, "task": task}


def test_the_flame_graph_adds_up_and_leads_to_a_step(site, task):
    page = site.open("trace", **task, view="cost")
    [(cost,)] = site.sql("select cost from tasks where task = ?", task["task"])
    levels = page.locator(".flame > div")
    expect(levels.first).to_have_text(f"Whole task${cost:.2f}")
    causes = [frame.bounding_box()["width"] for frame in levels.nth(2).locator("a").all()]
    assert sum(causes) == pytest.approx(levels.first.bounding_box()["width"], rel=0.01)

    page.locator(".flame").get_by_role("link", name="Tool results").click()
    expect(page).to_have_url(re.compile("focus="))
    page.locator(".flame").get_by_role("link", name="pytest").click()
    [(tokens, responses, carried)] = site.sql(
        "select added_tokens, carried_for, carried_cost from steps where detail like 'pytest -v |%'"
    )
    expect(page.locator(".carried")).to_have_text(
        f"{tokens:,} tokens, carried for {responses} responses, ${carried:.2f}"
    )


@pytest.mark.parametrize(
    ("order", "first"), [("Costliest first", ["pytest"]), ("Slowest first", ["make all", "pytest"])]
)
def test_rows_are_sorted_and_an_approval_makes_none_slow(site, task, order, first):
    page = site.open("trace", **task)
    page.get_by_label("Order").select_option(label=order)
    for place, text in enumerate(first):
        expect(page.locator(".line").nth(place)).to_contain_text(text)


def test_findings_lead_to_their_steps_and_a_hidden_failure_is_a_stop(site, task):
    page = site.open("trace", **task)
    selected = page.locator("[aria-selected=true]")
    page.get_by_role("button", name="Next failure").click()
    expect(selected).to_contain_text(re.compile("pytest.*hidden failure"))

    page.get_by_text("more findings").click()
    waited = page.locator("[data-finding=approval_wait]")
    expect(waited).to_contain_text(re.compile(r"1m \d+s.*permission rules"))
    waited.get_by_role("link").first.click()
    expect(selected.locator(".approval")).to_be_visible()
    expect(page.locator(".fields")).to_contain_text(re.compile("Approval wait.*probably"))


def test_a_long_call_is_never_folded(site, task):
    page = site.open("trace", **task)
    bar = page.locator(".line", has_text="make all").locator(".span").bounding_box()
    assert bar["width"] > 0.8 * page.locator(".plot").bounding_box()["width"]


def test_an_invalid_call_is_not_a_denial(site, task):
    page = site.open("trace", **task)
    expect(page.locator("[data-facet=outcome] .value")).to_have_text(["ok", "invalid"])
    site.open("trace", **task, outcome="invalid")
    expect(page.locator(".line.tool")).to_have_text([re.compile("shop/tax.py.*invalid")])


def test_one_key_marks_the_critical_path(site, showcase):
    page = site.open("trace", **showcase, fold="none")
    page.keyboard.press("p")
    expect(page).to_have_url(re.compile("path=critical"))

    marked = page.locator("[data-step].tool").evaluate_all(
        "all => all.filter(it => getComputedStyle(it.firstChild).opacity === '1')"
        ".map(it => it.dataset.step)"
    )
    sql = "select id from steps where task = ? and step = 'tool' and critical"
    assert set(marked) == {step for (step,) in site.sql(sql, showcase["task"])}
    assert 0 < len(marked) < page.locator("[data-step].tool").count()


def test_the_header_leads_to_the_commit(site, showcase):
    page = site.open("trace", **showcase)
    [(step, commit)] = site.sql("select step, hash from commits where task = ?", showcase["task"])
    page.locator(".results").get_by_role("link", name=commit[:7]).click()
    expect(page.locator("[aria-selected=true]")).to_have_attribute("data-step", step)


def test_the_context_is_a_stack_of_layers(site, showcase):
    page = site.open("trace", **showcase)
    tops = [
        page.locator(f".plot .cause-{cause}").bounding_box()["y"]
        for cause in ("base", "history", "result")
    ]
    assert tops == sorted(set(tops), reverse=True)
