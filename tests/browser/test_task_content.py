"""What happened in a task: the panel, and the Conversation and Changes views."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.servers import datasette
from tests.browser.story import SESSION, TEST_OUTPUT


@pytest.fixture
def story(site):
    [(task,)] = site.sql("select task from tasks where session = ? and number = 1", SESSION)
    return lambda **parameters: site.open("trace", session=SESSION, task=task, **parameters)


def view(page, name):
    page.get_by_role("navigation", name="Views").get_by_role("link", name=name).click()


def test_the_timeline_tells_the_story(story):
    page = story()
    lines = page.locator(".line .what")
    starts = ["Main agent", "Said I will read the cart", "3 reads cart.py, tax.py", "Said Trunc"]
    for line, start in zip(lines.all(), [*starts, "Edit shop/cart.py"], strict=False):
        expect(line).to_have_text(re.compile(f"^{start}"))
    expect(page.locator(".line.tool .model-time").first).to_be_visible()

    page.get_by_text("3 reads").click()
    expect(page.locator(".line", has_text="Read shop/tax.py")).to_be_visible()


def test_a_wrong_edit_is_read_with_what_was_said_before_and_printed_after(story):
    page = story()
    panel = page.locator(".panel")
    page.locator(".line", has_text="Edit shop/cart.py").first.click()

    expect(panel.locator(".diff-line.removed")).to_have_text("    return sum(items)")
    expect(panel.locator(".diff-line.added")).to_have_text("    return int(sum(items))")
    expect(panel.locator(".diff-line.added i")).to_have_attribute("data-new", "42")
    expect(panel).to_contain_text("Truncating should do.")

    page.keyboard.press("j")
    expect(panel.get_by_text("FAILED tests/test_cart.py")).to_be_visible()
    expect(panel).not_to_contain_text("test_100.py")
    panel.locator(".block", has_text="FAILED").get_by_role("button", name="Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == TEST_OUTPUT
    panel.get_by_role("button", name="more lines").click()
    expect(panel).to_contain_text("test_100.py")


def test_arguments_are_a_tree(story):
    page = story()
    page.locator(".line", has_text="mcp__tracker").click()
    expect(page.locator(".panel .tree .tree .tree code")).to_have_text(["money", "bug"])


def test_find_reaches_content_and_unfolds_the_match(story):
    page = story(q="test_100.py")
    expect(page.locator(".line.tool")).to_have_text([re.compile("pytest")])
    page.locator(".line.tool").click()
    expect(page.locator(".panel")).to_contain_text("test_100.py")
    assert page.evaluate("CSS.highlights.get('found').size") == 1

    story(q="quirk")
    expect(page.locator(".line.thinking")).to_be_visible()


def test_the_conversation_reads_on_and_keeps_the_selected_step(site, story):
    page = story()
    page.locator(".line", has_text="pytest").click()
    view(page, "Conversation")

    for _ in ("as switched to", "as reloaded"):
        expect(page.locator("[data-row][aria-current]")).to_contain_text("1 failed, 200 passed")
        expect(page.locator("[data-row][aria-current] summary")).to_be_in_viewport()
        page.reload()
        site.ready()
    expect(page.locator(".written.say strong").first).to_have_text("cart")
    expect(page.get_by_text("half-even")).to_have_count(0)
    page.get_by_role("button", name="Thinking").click()
    expect(page.get_by_text("half-even")).to_be_visible()

    page.locator(".conversation-end").scroll_into_view_if_needed()
    page.locator("summary", has_text="git shortlog").click()
    expect(page.locator(".pager")).to_contain_text("Task 2 of 2")
    expect(page.get_by_text("3 commits")).to_be_visible()
    view(page, "Timeline")
    expect(page.locator("[aria-selected=true]")).to_contain_text("git shortlog")


def test_markdown_is_drawn_and_markup_is_not(story):
    page = story(view="conversation")
    reply = page.locator(".written.say", has_text="It rounds now")
    expect(reply.locator("li")).to_have_text(["total is exact", "tests pass"])
    expect(reply).to_contain_text("<img src=x onerror=alert(1)>")
    expect(page.locator("main :is(img, script, a[href^=javascript])")).to_have_count(0)


def test_changes_lists_each_file_with_its_diffs_in_order(story):
    page = story(view="changes")
    expect(page.locator(".file-index h2")).to_have_text("1 file changed+2\N{MINUS SIGN}2")
    cart, tax = page.locator(".changed").all()
    expect(cart.locator(".diff-line.added")).to_have_text(
        [re.compile(r"int\("), re.compile("round")]
    )
    expect(tax).to_contain_text("not applied")

    cart.get_by_role("link", name="Timeline").last.click()
    expect(page.locator(".panel .diff-line.added")).to_contain_text("round")
    view(page, "Changes")
    expect(page.locator(".edit[aria-current]")).to_contain_text("round")


def test_a_search_hit_deep_in_the_prompt_is_opened(story):
    page = story(at="2024-10-04T09:00:00.000Z", mark="zeppelin")
    expect(page.locator("h1")).not_to_have_class("clamped")
    assert page.evaluate("CSS.highlights.get('found').size") == 1


def test_without_the_permission_the_page_says_how_to_get_it(visit, record):
    with datasette(record) as origin:
        page = visit(f"{origin}/record", record).open("trace", session=SESSION)
        page.locator(".line", has_text="git shortlog").click()
        expect(page.locator(".panel")).to_contain_text("view-agent-content")
        expect(page.locator(".panel")).not_to_contain_text("3 commits")
        for name in ("said", "content", "find"):
            answer = page.request.get(
                f"{origin}/record/-/agent-record/{name}.json?session={SESSION}"
            )
            assert answer.json().keys() == {"absent"}
        page.close()
