"""What only the static site does."""

from playwright.sync_api import expect

from tests.browser.servers import file_host
from tests.publish.command import publish


def test_a_report_says_which_parameter_it_cannot_answer(visit, static_base, record):
    page = visit(static_base, record).open("git_activity", subcommand="push")
    expect(page.get_by_role("alert")).to_contain_text("cannot answer this by subcommand")


def test_each_spelling_of_an_address_works(visit, static_base, record):
    site = visit(static_base, record)
    for name in ("trace", "trace/", "trace.html", "trace/index.html"):
        expect(site.open(name, session="twin-m").locator("h1")).to_have_text("Read 400 files.")
        assert site.drawn()
    for name in ("..", "search", "."):
        expect(site.open(name, q="400 files").locator(".hits li")).to_have_count(1)
    expect(site.open("", sql="select 1").get_by_role("alert")).to_contain_text("cannot run SQL")


def test_a_site_with_no_text_still_draws_its_tasks(visit, record, showcase, tmp_path):
    publish(record, tmp_path / "site", "--text", "none", "--session", showcase["session"])
    with file_host(tmp_path / "site") as origin:
        site = visit(f"{origin}/record", record)
        page = site.open("overview")
        site.follow(page.get_by_role("link", name="1 subagent failed").first)
        page.locator("[data-step].failed").click()

        expect(page.locator("h1")).to_have_text("Task 2")
        expect(page.locator("footer")).to_contain_text("ids, times, counts")
        expect(page.locator(".fields")).to_contain_text("failed")
