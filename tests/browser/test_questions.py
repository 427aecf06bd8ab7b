"""The questions that the pages exist to answer, each within three clicks of the home page."""

import re

from playwright.sync_api import expect


def test_which_task_last_week_cost_most_and_why(site):
    page = site.open("overview")
    site.follow(page.get_by_role("link", name="7 days"))
    site.follow(page.locator("[data-section=costliest] a.title").first)

    [(prompt, cost, peak)] = site.sql(
        """select prompt, cost, (
          select max(input_tokens + cache_read_tokens + cache_write_tokens) from responses
          where session = tasks.session and task = tasks.task)
        from tasks where at >= date('now', '-6 days') order by cost desc limit 1"""
    )
    expect(page.locator("h1")).to_have_text(prompt)
    expect(page.locator(".cards")).to_contain_text(f"${cost:.2f}")
    expect(page.locator(".cards")).to_contain_text("Tool results")
    expect(page.locator(".context-legend")).to_contain_text(f"peak {peak / 1000:.3g}K tokens")
    assert page.locator(".plot path.cause-result").get_attribute("d")
    page.get_by_role("link", name="What it bought").click()
    expect(page.locator(".flame")).to_contain_text("Tool results")


def test_where_did_the_time_go(site, showcase):
    page = site.open("overview")
    site.follow(page.locator("[data-section=recent] a.title").first)

    [split] = site.sql(
        "select model_ms, tool_ms, subagent_ms, approval_ms, waiting_ms - approval_ms"
        " from tasks where task = ?",
        showcase["task"],
    )
    parts = page.locator(".card", has_text="Slowest steps").locator(".split i")
    widths = parts.evaluate_all("parts => parts.map(it => it.offsetWidth)")
    for width, ms in zip(widths, split, strict=True):
        assert abs(width / sum(widths) - ms / sum(split)) < 0.02
    page.get_by_role("link", name="Slowest steps").click()
    [(slowest,)] = site.sql(
        """select id from steps where task = ? and step = 'tool' and name != 'Agent'
        order by ms - coalesce(approval_ms, 0) desc limit 1""",
        showcase["task"],
    )
    expect(page.locator("[data-step].tool").first).to_have_attribute("data-step", slowest)


def test_which_subagent_failed_and_on_what(site):
    page = site.open("overview")
    site.follow(page.locator("[data-task]").get_by_role("link", name="1 subagent failed").first)
    page.locator("[data-step]", has_text="Check the finance reports").click()

    expect(page.locator(".panel")).to_contain_text("Connection refused")
    expect(page.locator(".panel")).to_contain_text("depend on prices being floats")


def test_what_did_hooks_block(site):
    page = site.open("overview")
    site.follow(page.locator("[data-facet=gate]").get_by_role("link", name="protected-branch"))
    [(tasks,)] = site.sql("select count(distinct task) from steps where gate = 'protected-branch'")
    expect(page.locator("[data-section=recent] [data-task]")).to_have_count(tasks)
    site.follow(page.locator("[data-section=recent] a.title").first)
    page.locator("[data-step].gate", has_text="blocked").click()

    expect(page.locator(".fields")).to_contain_text(re.compile("Reason.?main"))


def test_where_did_i_ask_for_that(site):
    page = site.open("overview")
    page.get_by_role("searchbox").fill("convert them too")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    site.follow(site.ready().get_by_role("link", name="Convert them too, in a migration."))

    expect(page.locator("h1")).to_contain_text("Move all money")
    expect(page.locator("[data-message][aria-selected=true]")).to_contain_text("Convert them too")


def test_a_link_to_one_step_for_a_teammate(site, visit):
    page = site.open("overview")
    site.follow(page.locator("[data-section=recent] a.title").first)
    step = page.locator("[data-step]", has_text="tests/test_migrations.py")
    step.click()
    expect(page.locator(".fields")).to_be_visible()
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()

    teammate = visit(site.base, site.db)
    teammate.page.goto(page.evaluate("navigator.clipboard.readText()"))
    selected = teammate.ready().locator("[aria-selected=true]")
    expect(selected).to_have_attribute("data-step", step.get_attribute("data-step"))
    expect(selected).to_be_in_viewport()
    expect(teammate.page.locator(".panel")).to_contain_text("pytest -q tests/test_refunds.py")
