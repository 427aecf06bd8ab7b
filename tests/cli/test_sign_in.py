import json
import re
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from tests.cli.test_serve import get, serving
from tests.support import ClaudeSession, ingest_home


def test_the_first_address_signs_a_browser_in_and_that_outlasts_a_restart(home, tmp_path):
    session = ClaudeSession(home)
    session.prompt("Count.")
    session.result(session.call(command="wc"), "12 quokkas")
    db = ingest_home(home, tmp_path / "record.db")
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    content = f"-/agent-record/content.json?session={session.id}"

    def sees_content(overview):
        with browser.open(overview.replace("overview", content)) as response:
            return "quokkas" in response.read().decode()

    with serving("--no-open", "--db", db) as (printed, overview):
        first = re.search(r"http://\S+", printed)[0]
        browser.open(f"{first}x").close()
        assert not sees_content(overview)
        with browser.open(first) as response:
            assert response.url == overview
        assert sees_content(overview)
        assert "serve" in json.loads(get(overview.replace("overview", content)))["absent"]
    with serving("--no-open", "--db", db) as (_, overview):
        assert sees_content(overview)
    db.with_name("record.db-key").unlink()
    with serving("--no-open", "--db", db) as (_, overview):
        assert not sees_content(overview)
