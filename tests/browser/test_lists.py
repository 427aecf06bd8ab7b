"""The overview, the reports, and the way between them."""

import re
from datetime import UTC, datetime

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from agent_record.api.pages.reports import REPORTS
from tests.api.scripts import new_home, record_of, start
from tests.browser.servers import datasette, file_host
from tests.publish.command import publish


def section(page, name):
    return page.get_by_role("navigation", name="Sections").get_by_role("link", name=name)


def test_every_report_is_two_clicks_from_any_page(site, showcase):
    site.follow(section(site.open("trace", **showcase), "Reports"))
    links = site.page.locator(".reports a")
    reports = links.evaluate_all("links => links.map(link => [link.href, link.textContent])")

    assert len(reports) >= len(REPORTS)
    for href, title in reports:
        if title not in ("Search", "Compare", "History of a file"):  # each has tests of its own
            site.page.goto(href)
            expect(site.ready().locator("h1")).to_have_text(title)
            expect(site.page.locator("main tbody tr").first).to_be_visible()
            expect(section(site.page, "Reports")).to_have_attribute("aria-current", "page")


def test_a_report_leads_with_text_sorts_and_links_each_row_to_its_task(site):
    page = site.open("costliest_tasks")
    assert Axe().run(page).violations_count == 0
    expect(page.locator("th").first).to_have_text("prompt")
    site.follow(page.get_by_role("link", name="calls", exact=True))
    expect(page.locator("[aria-sort=descending]")).to_have_text("calls")

    site.follow(page.locator("tbody a").nth(1))
    [(task,)] = site.sql("select task from tasks order by calls desc limit 1 offset 1")
    assert f"task={task}" in page.url


def test_a_report_keeps_the_overview_s_filters_and_offers_its_rows(visit, live_base, record):
    site = visit(live_base, record)
    page = site.open("overview", project="storefront", since="2020-01-01", problem="failed_call")
    site.follow(section(page, "Reports"))
    site.follow(page.get_by_role("link", name="Costliest tasks"))
    [(tasks,)] = site.sql("select count(*) from tasks where project like '%/storefront'")
    expect(page.locator(".chip")).to_have_text(["Project: storefront", "From: 2020-01-01"])
    expect(page.locator("tbody tr")).to_have_count(tasks)

    def fetched(name):
        return page.request.get(page.get_by_role("link", name=name).get_attribute("href"))

    assert len(fetched("JSON").json()) == tasks
    assert fetched("CSV").text().startswith("session,task,")
    page.get_by_role("link", name="SQL in Datasette").click()
    expect(page.locator("table.rows-and-columns tbody tr")).to_have_count(tasks)
    expect(page.get_by_text("order by tasks.cost desc")).to_be_visible()
    site.follow(section(page, "Overview"))


@pytest.mark.parametrize("parameter", [{"since": "garbage"}, {"tz": "Mars/Olympus"}])
def test_a_malformed_date_or_zone_is_explained(site, parameter):
    alert = site.open("overview", **parameter).get_by_role("alert")
    expect(alert).to_contain_text("is not a value for")
    site.expect_refusals()


@pytest.fixture(scope="module", params=["live", "static"])
def crowd(request, tmp_path_factory):
    """Sixty sessions with one title, in two projects with one name."""
    folder = tmp_path_factory.mktemp("crowd")
    home = new_home()
    for number in range(60):
        project = "work/cli" if number % 2 else "play/cli"
        agent = start(home, f"id-{number:02}", project, title="Fix it", days_ago=number)
        agent.ask(f"Request {number}.")
        agent.say("Done.")
    db = record_of(home, folder / "record.db")
    publish(db, folder / "site")
    with datasette(db) if request.param == "live" else file_host(folder / "site") as origin:
        yield f"{origin}/record", db


def test_facets_hide_when_empty_tell_names_apart_and_find_any_session(visit, crowd):
    site = visit(*crowd)
    page = site.open("overview")
    expect(page.locator("[data-facet=gate], [data-facet=subagent]")).to_have_count(0)
    expect(page.locator("[data-facet=project] .value")).to_have_text(["play/cli", "work/cli"])

    sessions = page.locator("[data-facet=session]")
    sessions.get_by_text("55 more").click()
    sessions.get_by_role("searchbox").fill("ID-59")
    site.follow(sessions.get_by_role("link", name="id-59"))
    expect(page.locator("[data-task]")).to_have_text(re.compile("Request 59"))
    expect(sessions.locator("[aria-current] .count")).to_have_text("1")


def test_today_is_the_reader_s_and_the_address_says_whose(visit, crowd):
    site, teammate = visit(*crowd), visit(*crowd)
    [(at,)] = site.sql("select max(at) from tasks")
    # Late in UTC's day before, when Tokyo's has begun.
    assert at[11:13] < "15"
    day = datetime.fromisoformat(at[:10]).replace(tzinfo=UTC)
    site.page.clock.set_fixed_time(day.timestamp() - 3600)
    site.follow(site.open("overview").get_by_role("link", name="Today"))

    assert site.page.url.endswith(f"since={at[:10]}&tz=Asia%2FTokyo")
    expect(site.page.locator("[data-task]")).to_have_text(re.compile("Request 0"))
    expect(teammate.open("overview", since=at[:10]).get_by_text("Days in UTC")).to_be_visible()
