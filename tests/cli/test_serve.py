import json
import os
import shlex
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.support import RECORDINGS, ClaudeSession, copy_home, ingest_home, run

MAIN = "from agent_record.cli import main; main()"


@contextmanager
def serving(*arguments, **environment):
    """Yields what was printed before the URL, and the URL."""
    command = [sys.executable, "-c", MAIN, "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    ) as server:
        try:
            printed = ""
            while not (line := server.stdout.readline()).startswith("Serving "):
                assert line, printed
                printed += line
            yield printed, line.split()[1]
        finally:
            server.terminate()
            server.wait(30)
    assert server.returncode == 0


def get(url, **headers):
    with build_opener(ProxyHandler({})).open(Request(url, headers=headers)) as response:
        return response.read().decode()


def titles(overview):
    url = overview.replace("overview", "recent_sessions.json?_shape=array")
    return [session["title"] for session in json.loads(get(url))]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_it_ingests_opens_a_browser_and_keeps_watching(home, tmp_path):
    copy_home("cases/worked-example", home)
    opened = tmp_path / "opened"
    note_url = f"import sys; open({str(opened)!r}, 'w').write(sys.argv[1])"
    browser = f"{shlex.join([sys.executable, '-c', note_url])} %s"
    arguments = ("--db", tmp_path / "record.db", "--allowed-host", "tunnel.example.com")
    with serving(*arguments, BROWSER=browser) as (printed, url):
        assert url.startswith("http://127.0.0.1:")
        assert url.endswith("/record/overview")
        assert "sample" not in printed
        eventually(lambda: opened.exists() and f"Open {opened.read_text()}\n" in printed)
        assert len(titles(url)) == 1
        copy_home("cases/hook-subagent", home)
        eventually(lambda: len(titles(url)) == 2)
        assert get(url, Host="tunnel.example.com")
        with pytest.raises(HTTPError, match="421"):
            get(url, Host="example.com")


def test_a_long_history_is_served_while_it_is_read_and_then_watched(home, tmp_path):
    for number in range(300):
        session = ClaudeSession(home, str(number)).turn(f"Task {number}.")
    with serving("--no-open", "--db", tmp_path / "record.db") as (printed, url):
        assert "Read the newest sessions" in printed

        def data(name):
            return json.loads(get(url.replace("overview", f"-/agent-record/{name}.json")))

        assert data("overview")["recorded"]
        eventually(lambda: data("overview")["recorded"] == 300)
        assert "percent_read" not in data("state")
        session.turn("Add one more.")
        eventually(lambda: data("overview")["recorded"] == 301)


@pytest.mark.parametrize("demo", [False, True])
def test_the_sample_is_labelled_and_leaves_nothing_behind(home, tmp_path, demo):
    if demo:
        copy_home("cases/worked-example", home)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    arguments = ["--no-open", "--db", scratch / "record.db", *["--demo"] * demo]
    with serving(*arguments, TMPDIR=str(scratch)) as (printed, url):
        assert "sample" in printed
        assert (os.path.join(".claude", "projects") in printed) != demo
        assert titles(url)[0] == "Fix rounding in checkout totals"
        assert json.loads(get(url.replace("overview", "-/agent-record/state.json")))["sample"] == 1
    assert list(scratch.iterdir()) == []


def test_a_record_that_outlived_its_transcripts_is_served(home, tmp_path):
    db = ingest_home(RECORDINGS / "cases" / "worked-example", tmp_path / "kept.db")
    with serving("--no-open", "--db", db) as (printed, url):
        assert "sample" not in printed
        assert len(titles(url)) == 1


def test_bad_input_is_refused_before_anything_is_written(home, tmp_path):
    copy_home("cases/worked-example", home)
    db, notes = tmp_path / "record.db", tmp_path / "notes.db"
    notes.write_text("not a database")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for code, arguments in {
            "port_unavailable": ["--port", taken.getsockname()[1], "--db", db],
            "no_such_path": ["--port", 0, tmp_path / "nowhere", "--db", db],
            "unservable_path": ["--port", 0, "--db", tmp_path / "#1.db"],
            "not_a_record": ["--port", 0, "--db", notes],
        }.items():
            refused = run("serve", "--no-open", *arguments)
            assert (refused.exit_code, f"[{code}]" in refused.stderr) == (1, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["home", "notes.db"]
    assert notes.read_text() == "not a database"
