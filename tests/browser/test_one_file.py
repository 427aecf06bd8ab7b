"""`agent-record export html`, opened from disk."""

import pytest
from playwright.sync_api import expect

from tests.share.support import refusal
from tests.support import ClaudeSession, ingest_home, run

MARKUP = "</script><img src=x onerror=alert(1)> café"


@pytest.fixture
def session(home, tmp_path):
    session = ClaudeSession(home).turn("First task")
    session.prompt(MARKUP, promptId="second")
    session.result(session.call(command="make cart"), "the cart is built")
    session.say("It is **built**.")
    ClaudeSession(home, "other").turn("Buy zanzibar")
    ingest_home(home, tmp_path / "record.db")
    return session


@pytest.fixture
def exported(visit, session, tmp_path):
    def exported(*options):
        db, output = tmp_path / "record.db", tmp_path / "out" / "my session #1.html"
        result = run("export", "html", session.id[:6], "--db", db, "-o", output, *options)
        assert result.exit_code == 0, result.output
        assert list(output.parent.iterdir()) == [output]
        site = visit(output.as_uri(), db)
        site.page.goto(site.base)
        site.ready()
        return site

    return exported


def test_a_session_opens_at_its_tasks_and_each_link_stays_in_the_file(exported):
    site = exported("--content")
    page = site.follow(site.page.get_by_role("link", name="café"))
    expect(page.locator("h1")).to_contain_text(MARKUP)
    page.locator("[data-step]", has_text="Bash").click()
    expect(page.locator("main")).to_contain_text("the cart is built")
    page.reload()
    expect(site.ready().locator("main")).to_contain_text("the cart is built")
    for view, text in (("Conversation", "It is built."), ("Cost", "$")):
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.locator("main")).to_contain_text(text)

    page.get_by_role("search", name="All tasks").get_by_role("searchbox").fill("first")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(site.ready().locator(".hits li")).to_have_count(1)
    site.follow(page.get_by_role("link", name="Reports"))
    site.follow(page.get_by_role("link", name="Costliest tasks"))
    expect(page.locator("tbody tr")).to_have_count(2)
    assert page.url.startswith(site.base)


def test_one_task_opens_at_its_timeline_and_says_what_was_not_shared(exported):
    page = exported("--task", "sec").page
    page.locator("[data-step]", has_text="Bash").click()
    expect(page.locator("main")).to_contain_text("not shared")
    expect(page.locator("body")).not_to_contain_text("make cart")


def test_it_replaces_only_an_export(session, tmp_path):
    command = ("export", "html", session.id, "--db", tmp_path / "record.db", "-o")
    for _ in range(2):
        assert "Wrote 2 tasks" in run(*command, tmp_path / "a.html").output
    (tmp_path / "mine.html").write_text("<!doctype html>")
    assert "[output_exists]" in refusal(*command, tmp_path / "mine.html")
    assert "[unknown_task]" in refusal(*command, tmp_path / "b.html", "--task", "zzz")
