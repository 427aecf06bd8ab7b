"""The documented team server, behind nginx."""

import shutil

import pytest
import yaml
from datasette_auth_passwords.utils import hash_password
from playwright.sync_api import expect

from datasette_agent_record.versions import IS_1
from tests.browser.servers import datasette, nginx
from tests.plugin.team import NGINX_LOCATION, documented_team

LINKS = "links => links.map((link) => link.href)"


# /record/ is the database's own name too.
@pytest.fixture(scope="module", params=["/agents/", "/record/"])
def upstream(request, record, tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    db = folder / "record.db"
    shutil.copy(record, db)
    (folder / "team.yml").write_text(yaml.safe_dump(documented_team()))
    options = ("-c" if IS_1 else "-m", folder / "team.yml", "--setting", "base_url", request.param)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEAM_PASSWORD_HASH", hash_password("open sesame", iterations=1))
        with datasette(db, *options) as origin:
            yield origin, request.param


@pytest.fixture(params=["kept", "stripped"])
def team(request, upstream, visit, record, tmp_path):
    origin, prefix = upstream
    target = origin + "/" * (request.param == "stripped")
    location = NGINX_LOCATION.replace("/agents/", prefix).replace("http://127.0.0.1:8001", target)
    with nginx(tmp_path, location) as proxy:
        site = visit(f"{proxy}{prefix}record", record)
        yield site
        site.page.goto("about:blank")
        site.expect_refusals()
        # Datasette 1.0's login page asks for a view transition, which ours do not join.
        site.errors[:] = [error for error in site.errors if "ViewTransition" not in error]


def log_in(page, password="open sesame"):
    page.get_by_label("Username").fill("team")
    page.get_by_label("Password").fill(password)
    with page.expect_navigation():
        page.get_by_role("button", name="Log in").click()


def test_logging_in_leads_on_to_a_shared_link(team, showcase):
    shared = f"{team.base}/session_tasks?session={showcase['session']}"
    assert team.page.goto(shared).status == 403
    log_in(team.page, "wrong")
    log_in(team.page)
    assert team.ready().url == shared
    expect(team.page.locator(f"[data-task='{showcase['task']}']")).to_be_visible()


def test_a_page_says_that_its_reader_has_signed_out(team):
    team.page.goto(f"{team.base}/overview")
    log_in(team.page)
    other = team.page.context.new_page()
    other.goto(team.ready().get_by_role("link", name="Sign out").evaluate("link => link.href"))
    other.get_by_role("button", name="Log out").last.click()
    with team.page.expect_navigation():
        team.page.get_by_role("status").get_by_role("link", name="Signed out").click()
    log_in(team.page)
    expect(team.ready().locator("h1")).to_have_text("Overview")


def test_a_table_s_links_and_forms_lead_somewhere(team):
    page = team.page
    page.goto(f"{team.base}/tasks?_size=3")
    log_in(page)
    chosen = ".facet-info li:first-child a, .export-links a, th.col-ms a, a:text-is('Next page')"
    links = page.locator(chosen).evaluate_all(LINKS)
    assert len(links) >= 6
    for link in links:
        assert link.startswith(f"{team.base}/tasks")
        assert page.request.get(link).status == 200, link

    page.locator("[name=_search]").fill("cents")
    with page.expect_navigation():
        page.get_by_role("button", name="Apply").click()
    assert page.url.startswith(f"{team.base}/tasks?")
    expect(page.locator("table.rows-and-columns")).to_be_visible()
