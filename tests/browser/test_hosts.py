"""The static site on nginx, set up to answer as each kind of file host does."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.servers import nginx
from tests.publish.command import publish
from tests.support import ClaudeSession, ingest_home, run

TYPES = "types { text/html html; text/javascript js; text/css css; image/svg+xml svg; }"
HOSTS = {
    "nginx": "",
    "slash redirect drops the query, as S3": (
        "if (-d $request_filename) { rewrite ^(.*[^/])$ $1/? redirect; }"
    ),
    "index with no redirect, and .html loses the query, as serve": (
        r"rewrite ^(.*)\.html$ $1? redirect; try_files $uri $uri/index.html =404;"
    ),
    "index with no redirect": "try_files $uri $uri/index.html =404;",
    "adds .html, as GitHub Pages": "try_files $uri $uri.html $uri/ =404;",
    "takes .html off, as Cloudflare Pages": (
        r"if ($request_uri ~ ^([^?]*)\.html(\?.*)?$) { return 308 $1$2; }"
        "try_files $uri $uri.html $uri/ =404;"
    ),
}


def host(root, rules):
    return nginx(root, f"{TYPES} root {root}; location / {{ {rules} }}")


@pytest.fixture
def db(home, tmp_path):
    ClaudeSession(home, "kept").turn("Sort the rows")
    ClaudeSession(home, "gone").turn("Buy zanzibar")
    return ingest_home(home, tmp_path / "record.db")


@pytest.mark.parametrize("kind", HOSTS)
def test_its_own_links_and_the_servers_work(visit, db, home, tmp_path, kind):
    publish(db, tmp_path / "team")
    with host(tmp_path, HOSTS[kind]) as origin:
        site = visit(f"{origin}/team/record", db)
        for start in ("/team", "/team/", "/team/record", "/team/record/overview"):
            site.page.goto(origin + start)
            page = site.follow(site.ready().get_by_role("link", name="Sort the rows").first)
            expect(page.locator("h1")).to_have_text("Sort the rows")
        page.get_by_role("search", name="All tasks").get_by_role("searchbox").fill("zanzibar")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        expect(site.ready().locator(".hits li")).to_have_count(1)
        site.follow(page.get_by_role("link", name="Reports"))
        site.follow(page.get_by_role("link", name="Costliest tasks"))
        expect(page.locator("tbody tr")).to_have_count(2)
        if "S3" not in kind:
            page = site.open("trace", session=ClaudeSession(home, "gone").id[:6])
            expect(page.locator("h1")).to_have_text("Buy zanzibar")


@pytest.mark.parametrize("stale", ["the browser's cache", "site.json", "site.json and its data"])
def test_no_cache_breaks_it_or_shows_what_was_withdrawn(visit, db, home, tmp_path, stale):
    data = tmp_path / "team" / "record" / "data"
    publish(db, tmp_path / "team")
    earlier = shutil.copytree(data, tmp_path / "earlier")
    with host(tmp_path, "expires 1h;") as origin:
        site = visit(f"{origin}/team/record", db)
        expect(site.open("overview.html").locator("main")).to_contain_text("zanzibar")
        run("forget", ClaudeSession(home, "gone").id, "--yes", "--db", db)
        publish(db, tmp_path / "team")
        if stale == "site.json":
            shutil.copy(earlier / "site.json", data)
        elif stale == "site.json and its data":
            shutil.copytree(earlier, data, dirs_exist_ok=True)

        site.page.goto("about:blank")
        main = site.open("overview.html").locator("main")
        expect(main).to_contain_text("Sort the rows")
        expect(main).not_to_contain_text("zanzibar")


def test_an_emptied_site_says_so(visit, db, home, tmp_path):
    gone = ClaudeSession(home, "gone").id
    publish(db, tmp_path / "team", "--session", gone)
    run("forget", gone, "--yes", "--db", db)
    publish(db, tmp_path / "team", "--session", gone)
    with host(tmp_path, "") as origin:
        site = visit(f"{origin}/team/record", db)
        expect(site.open("overview").locator("h1")).to_have_text("No tasks yet")
        expect(site.open("trace", session=gone).locator("main")).to_contain_text("No session")
        expect(site.open("skills", project="shop").locator("main")).to_contain_text("No rows")
