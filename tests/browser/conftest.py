"""A test that takes `site` runs twice: on the live server, and on the export under a sub-path."""

import os
import shutil
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import Page, expect, sync_playwright

from agent_record.sample import write_sample
from agent_record.share.options import Sharing
from agent_record.share.snapshot import take_snapshot
from agent_record.sync.run import ingest
from agent_record.sync.upgrade import open_record
from datasette_agent_record.versions import IS_1
from tests.api.scripts import new_home, record_of, start
from tests.browser import story
from tests.browser.servers import datasette, file_host
from tests.publish.command import publish
from tests.support import RECORDINGS, rows

CASES = ("markup-and-formulas", "gap-unfinished", "gap-no-tokens", "gap-no-metadata-unlinked")
ENGINE = os.environ.get("TEST_BROWSER", "chromium")
PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}
# That channel is the system's own Firefox, driven through WebDriver BiDi.
LAUNCH = {
    "firefox": {
        "channel": "moz-firefox",
        "firefox_user_prefs": {"dom.events.testing.asyncClipboard": True},
    }
}
expect.set_options(timeout=10_000)


@pytest.fixture(scope="session")
def record(tmp_path_factory):
    """The sample, some awkward cases, and two sessions whose ids begin alike."""
    db = tmp_path_factory.mktemp("browser") / "record.db"
    write_sample(db)
    ingest(db, [RECORDINGS / "cases" / case for case in CASES])
    home = new_home()
    for session, calls in (("twin-large", 1500), ("twin-medium", 400)):
        agent = start(home, session, title=f"The {session} one")
        agent.ask(f"Read {calls} files.")
        agent.read(*(f"file-{number}.py" for number in range(calls)))
        agent.bash(f"echo {'padding ' * 30} needle", error="It broke.")
        agent.say("Read.")
    story.play(home)
    return record_of(home, db)


@pytest.fixture(scope="session")
def live_base(record):
    everyone = record.with_name("metadata.json")
    everyone.write_text('{"permissions": {"view-agent-content": true}}')
    with datasette(record, "--config" if IS_1 else "--metadata", everyone) as origin:
        yield f"{origin}/record"


@pytest.fixture(scope="session")
def static_base(record):
    root = record.parent / "host"
    assert publish(record, root / "team" / "traces", "--content").exit_code == 0
    with file_host(root) as origin:
        yield f"{origin}/team/traces/record"


# Not for the whole session: while Playwright runs, it holds the event loop that async tests need.
@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, PROGRAMS[ENGINE])), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"No {ENGINE} on PATH")
    with sync_playwright() as playwright:
        yield getattr(playwright, ENGINE).launch(executable_path=program, **LAUNCH.get(ENGINE, {}))


@dataclass
class Site:
    page: Page
    base: str
    db: Path
    errors: list[str]

    def open(self, name, **parameters):
        self.page.goto(f"{self.base}/{name}?{urlencode(parameters)}")
        return self.ready()

    def ready(self):
        self.page.wait_for_selector("body[data-ready]")
        return self.page

    def follow(self, link):
        with self.page.expect_navigation():
            link.click()
        return self.ready()

    def sql(self, sql, *parameters):
        return [tuple(row) for row in rows(self.db, sql, *parameters)]

    def as_served(self):
        """The tables behind the page: publishing rewrites some text, such as home folders."""
        if self.page.locator("body").get_attribute("data-source") == "live":
            return closing(open_record(self.db))
        return take_snapshot(self.db, Sharing(text="full"))

    def drawn(self):
        steps = self.page.locator("[data-step]")
        return steps.evaluate_all("steps => steps.map(step => step.dataset.step)")

    def expect_refusals(self):
        """The browser logs each answer of 400 or 404, even one that the page expects."""
        self.errors[:] = [error for error in self.errors if "status of 40" not in error]


@pytest.fixture
def visit(browser):
    """Opens sites, and fails the test on a console error or a request to another origin."""
    opened = []

    def visit(base, db):
        context = browser.new_context(
            viewport={"width": 1400, "height": 900},
            locale="en-US",
            timezone_id="Asia/Tokyo",
            permissions=["clipboard-read", "clipboard-write"] if ENGINE == "chromium" else None,
        )
        site = Site(context.new_page(), base, db, [])
        ours = "/".join(base.split("/")[:3]) + "/"
        note = site.errors.append
        site.page.on("console", lambda said: said.type == "error" and note(said.text))
        site.page.on("pageerror", lambda error: note(str(error)))
        site.page.on("request", lambda asked: asked.url.startswith(ours) or note(asked.url))
        opened.append(site)
        return site

    yield visit
    for site in opened:
        site.page.context.close()
    assert [error for site in opened for error in site.errors] == []


@pytest.fixture(params=["live", "static"])
def site(request, visit, record):
    return visit(request.getfixturevalue(f"{request.param}_base"), record)


@pytest.fixture
def showcase(record):
    """The sample's task that has one of everything."""
    [(session, task)] = rows(
        record, "select session, task from tasks where prompt like 'Move all%'"
    )
    return {"session": session, "task": task}
