"""What only a live server does."""

from playwright.sync_api import expect

from tests.api.scripts import new_home, record_of, start
from tests.browser.servers import datasette
from tests.support import rows


def test_open_pages_follow_the_record_and_keep_the_readers_place(visit, tmp_path):
    home = new_home()
    db = record_of(home, tmp_path / "record.db")
    with datasette(db) as origin:
        overview, trace = (visit(f"{origin}/record", db) for _ in range(2))
        expect(overview.open("overview").locator("h1")).to_have_text("No tasks yet")

        agent = start(home, "growing")
        agent.ask("Read everything.")
        helper = agent.spawn("Explore", "Look around", "Look.")
        helper.read("first.py")
        agent.read(*(f"file-{number}.py" for number in range(120)))
        record_of(home, db)
        expect(overview.page.locator("[data-task]")).to_contain_text("Read everything.")

        page = trace.open("trace", session="growing", fold="none")
        reading = page.locator("[data-step]", has_text="file-60.py")
        reading.click()
        expect(page.locator(".fields")).to_be_visible()
        place = reading.bounding_box()["y"]
        page.locator(".panel .text").first.select_text()
        chosen = page.evaluate("String(getSelection())")

        # Lines arrive above the reader's, and a later task begins.
        helper.read(*(f"more-{number}.py" for number in range(30)))
        agent.say("All read.")
        agent.ask("Now write the summary.", after=5)
        record_of(home, db)
        expect(page.locator("[data-step]")).to_have_count(154)
        expect(page.locator(".pager")).to_contain_text("Task 1 of 2")
        expect(reading).to_have_attribute("aria-selected", "true")
        assert abs(reading.bounding_box()["y"] - place) <= 1
        assert "file-60.py" in chosen and page.evaluate("String(getSelection())") == chosen
        for site in (overview, trace):
            site.page.close()


def test_a_step_selected_on_the_first_screen_stays_there(visit, tmp_path):
    home = new_home()
    agent = start(home, "growing")
    agent.ask("Build it.")
    helper = agent.spawn("Explore", "Look around", "Look.")
    helper.bash("make first")
    agent.bash("make all", error="\n".join(f"line {number} {'long ' * 20}" for number in range(29)))
    for number in range(30):
        agent.bash(f"touch {number}")
    db = record_of(home, tmp_path / "record.db")
    with datasette(db) as origin:
        page = visit(f"{origin}/record", db).open("trace", session="growing")
        row, panel = page.locator(".line", has_text="make all"), page.locator(".panel")
        row.click()
        expect(panel.locator(".fields")).to_be_attached()
        scrolled = panel.evaluate("it => (it.scrollTop = 60, it.scrollTop)")
        place = row.bounding_box()["y"]

        for number in range(60):
            helper.bash(f"make {number}")
        record_of(home, db)
        expect(page.locator("[data-step]")).to_have_count(95)
        assert abs(row.bounding_box()["y"] - place) <= 1
        assert panel.evaluate("it => it.scrollTop") == scrolled > 0
        page.close()


def test_long_text_is_fetched_only_for_a_selected_step(visit, live_base, record):
    site = visit(live_base, record)
    with site.page.expect_response("**/trace.json?*") as trace:
        page = site.open("trace", session="twin-medium")
    assert "needle" not in trace.value.text()

    with page.expect_response("**/details.json?*") as details:
        page.get_by_role("button", name="Next failure").click()
    [detail] = details.value.json().values()
    assert detail["detail"].endswith("needle")


def test_a_page_says_that_totals_are_partial_until_all_is_read(visit, tmp_path):
    home = new_home()
    start(home, "first").ask("Read everything.")
    db = record_of(home, tmp_path / "record.db")
    rows(db, "insert into _settings values ('percent_read', 40)")
    with datasette(db) as origin:
        page = visit(f"{origin}/record", db).open("overview")
        expect(page.locator(".reading")).to_contain_text("40% of the transcripts are read")
        record_of(home, db)
        expect(page.locator(".reading")).to_be_hidden()
        page.close()
