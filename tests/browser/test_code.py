"""From a hash, a path or some output to its task."""

from playwright.sync_api import expect

from tests.browser.servers import datasette
from tests.browser.story import SESSION, TEST_OUTPUT
from tests.support import ClaudeSession, ingest_home


def test_the_search_box_takes_a_commit_s_hash(site):
    [(printed, task)] = site.sql("select hash, task from commits where hash is not null limit 1")
    page = site.open("overview", q=printed.upper().ljust(40, "0"))
    expect(page.locator("main")).not_to_contain_text("0 tasks")
    site.follow(page.locator("[data-section=code] tbody a"))
    assert f"task={task}" in page.url


def test_a_path_leads_to_the_tasks_that_changed_it(site):
    [(path, tasks)] = site.sql(
        """select path, count(distinct session || task)
        from changes join tasks using (session, task)
        where path like '%/%' group by repository, path order by 2 desc limit 1"""
    )
    page = site.open("overview", q=f"/another/checkout/{path}:12")
    site.follow(page.locator("[data-section=code] tbody a").first)
    expect(page.locator("h1")).to_have_text(path)
    expect(page.locator(".history > li")).to_have_count(tasks)
    site.follow(page.locator(".history .title").first)
    assert "view=changes" in page.url


def test_a_file_s_page_has_its_diffs(visit, live_base, record):
    site = visit(live_base, record)
    [(path,)] = site.sql("select path from changes where session = ? limit 1", SESSION)
    page = site.open("file_history", path=path, session=SESSION)
    expect(page.locator(".diff-line.added").first).to_be_visible()


def test_the_search_box_reaches_output(visit, live_base, record):
    site = visit(live_base, record)
    printed = TEST_OUTPUT.strip().splitlines()[-1]
    page = site.open("overview", q=printed, session=SESSION)
    site.follow(page.locator("[data-section=content] a.title").first)
    expect(page.locator(".panel")).to_contain_text(printed)


def test_a_branch_narrows_the_overview(site):
    page = site.open("cost_by_branch")
    site.follow(page.locator("tbody a").first)
    [(tasks,)] = site.sql(
        "select count(*) from tasks group by repository, branch order by sum(cost) desc limit 1"
    )
    expect(page.locator("[data-facet=branch] [aria-current] .count")).to_have_text(str(tasks))


def test_the_resume_command_is_copied(site, showcase):
    page = site.open("session_tasks", session=showcase["session"])
    page.get_by_role("button", name="Copy resume command").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.endswith(f"/code/shop && claude --resume {showcase['session']}")


def test_a_task_s_page_names_the_branch_that_it_ended_on(visit, home, tmp_path):
    session = ClaudeSession(home)
    session.prompt("Commit it on a branch.")
    call = session.call(command="git switch -c rounding && git commit -m Round")
    session.result(call, "[rounding 1a2b3c4] Round\n")
    db = ingest_home(home, tmp_path / "record.db")
    with datasette(db) as origin:
        page = visit(f"{origin}/record", db).open("trace", session=session.id)
        expect(page.get_by_role("link", name="branch rounding")).to_be_visible()
        page.goto("about:blank")  # it would go on asking a server that has stopped
