import platform

import pytest

from tests.share.support import shared_rows, snapshot
from tests.support import ClaudeSession, ingest_home, rows, run


def shared(text, home, tmp_path, monkeypatch, host, user="dev"):
    monkeypatch.setattr(platform, "node", lambda: host)
    session = ClaudeSession(home)
    session.cwd = f"/home/{user}/webapp"
    db = ingest_home(session.turn(text).home, tmp_path / "record.db")
    return shared_rows(db, "select prompt from tasks", "full")[0][0]


def test_a_name_that_is_a_word_is_hidden_where_it_is_a_name(home, tmp_path, monkeypatch):
    text = """\
{user}@{host}:~$ ssh -p 22 {host} uptime
curl http://{host}:8000/ or {host}.local, then scp a {host}:/srv and ping {host}
USER={user} HOSTNAME={host} {{"username": "{user}", "host": "{host}"}}
cd ~{user} && sudo -u {user} id: uid=501({user})
-rw-r--r-- 1 {user} staff 12 a.py
Logged in as {user}. Permission denied for user {user}
/tmp/pytest-of-{user}/a and \\\\{host}\\share"""
    prose = "\nThe user will see a mini map, and gpt-5-mini will draw it. Will the host mini work?"
    given = text.format(user="will", host="mini") + prose
    expected = text.format(user="[user]", host="[host]") + prose
    assert shared(given, home, tmp_path, monkeypatch, "mini", "will") == expected


def test_a_name_with_no_other_meaning_is_hidden_anywhere(home, tmp_path, monkeypatch):
    found = shared(
        "Ask Zorblatt about mac-mini", home, tmp_path, monkeypatch, "mac-mini", "zorblatt"
    )
    assert found == "Ask [user] about [host]"


def test_a_short_name_is_hidden_only_as_a_name(home, tmp_path, monkeypatch):
    found = shared("dev@box: npm run dev in a box at home", home, tmp_path, monkeypatch, "box")
    assert found == "[user]@[host]: npm run dev in a box at home"


@pytest.mark.parametrize("host", ["mini", "shop", "webapp", "gpt-5", "webapp.local"])
def test_models_and_projects_keep_their_names(home, tmp_path, monkeypatch, host):
    monkeypatch.setattr(platform, "node", lambda: host)
    session = ClaudeSession(home)
    session.cwd = "/home/dev/shop/webapp"
    session.prompt("Go")
    session.say("Done.", model="gpt-5-mini")
    db = ingest_home(home, tmp_path / "record.db")
    ((cost,),) = rows(db, "select cost from tasks where cost > 0")
    sql = "select project, model, cost from tasks"
    assert shared_rows(db, sql) == [("~/shop/webapp", "gpt-5-mini", cost)]


def test_a_snapshots_label_is_no_host(home, tmp_path):
    ClaudeSession(home).turn("Deploy to root@zanzibarix, the zanzibarix server")
    part = snapshot(ingest_home(home, tmp_path / "record.db"), tmp_path / "zanzibarix.db")
    run("merge", part, "--db", tmp_path / "team.db")
    sql = "select prompt from tasks"
    assert shared_rows(tmp_path / "team.db", sql) == rows(part, sql)
