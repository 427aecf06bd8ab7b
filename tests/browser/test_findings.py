"""The findings page and the compare page."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def test_the_findings_page_says_where_the_money_went(site):
    page = site.open("overview", project="storefront")
    site.follow(page.get_by_role("link", name="Findings"))
    causes = site.sql(
        """select title, sum(costs.cost) from costs join cost_causes using (cause)
        join tasks using (session, task) where project like '%/storefront'
        group by cause order by 2 desc limit 3"""
    )
    for entry, (title, cost) in zip(page.locator(".causes li").all(), causes, strict=False):
        expect(entry).to_contain_text(f"{title}${cost:.2f}")
    expect(page.locator(".chip")).to_have_text("Project: storefront")
    assert Axe().run(page).violations_count == 0


def test_a_change_opens_its_evidence(site):
    page = site.open("advice")
    change = page.locator("[data-kind=cache_expired]")
    [(advice,)] = site.sql("select advice from finding_kinds where kind = 'cache_expired'")
    expect(change).to_contain_text(advice)
    evidence = change.get_by_role("link", name="in").first
    times = int(evidence.text_content().split()[0])
    site.follow(evidence)
    expect(page.locator("tbody tr")).to_have_count(times)

    site.follow(page.locator("tbody a").first)
    [(task,)] = site.sql(
        "select task from findings where kind = 'cache_expired' order by cost desc limit 1"
    )
    assert f"task={task}" in page.url


def test_a_permission_rule_can_be_copied(site):
    waits = site.open("advice").locator("[data-section=approval_waits]")
    waits.get_by_role("button", name="Copy rule").first.click()
    expect(waits.get_by_role("button", name="Copied")).to_be_visible()
    copied = site.page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("Edit(")
    assert copied == waits.locator("pre").first.text_content()


def test_groups_are_compared_and_small_ones_marked(site):
    page = site.open("advice")
    site.follow(page.get_by_role("link", name="Did a change help?"))
    site.follow(page.get_by_role("link", name="Client", exact=True))
    groups = site.sql("select client, count(*) from tasks group by client")
    expect(page.locator("tbody tr")).to_have_count(len(groups))
    for client, tasks in groups:
        row = page.locator("tbody tr").filter(has=page.get_by_role("link", name=client, exact=True))
        expect(row.locator("td").first).to_have_text(f"small {tasks}" if tasks < 10 else str(tasks))
    assert Axe().run(page).violations_count == 0


def test_tasks_are_compared_before_and_after_a_date(visit, live_base, record):
    site = visit(live_base, record)
    [(day,)] = site.sql("select date(max(at), '-2 days') from tasks")
    page = site.open("compare")
    page.get_by_label("Before and after").fill(day)
    site.follow(page.get_by_role("button", name="Compare"))
    [(after,)] = site.sql("select count(*) from tasks where date(at, '+9 hours') >= ?", day)
    expect(page.locator("tbody th")).to_have_text([f"before {day}", f"after {day}"])
    expect(page.locator("tbody td.figure").last).to_contain_text(str(after))


@pytest.mark.parametrize("page", ["overview", "advice", "compare", "reports", "costliest_tasks"])
def test_a_phone_does_not_scroll_sideways(site, page):
    site.page.set_viewport_size({"width": 390, "height": 800})
    assert site.open(page).evaluate("document.documentElement.scrollWidth") == 390
