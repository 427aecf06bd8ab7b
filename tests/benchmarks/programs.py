"""This project and its peers: how each reads a home, and whether what it found is right.

`store` is an empty or reused folder for whatever the program keeps.
"""

import json
import shutil
import sys
from pathlib import Path

from datasette_agent_record.versions import IS_1
from tests.benchmarks.checks import check_record, count, require_equal, totals
from tests.benchmarks.other_clients import TOKENS
from tests.benchmarks.processes import run, serving

AGENT_RECORD = Path(sys.executable).with_name("agent-record")
DATASETTE = Path(sys.executable).with_name("datasette")
RIGHT = "right"
NEWER_CLIENTS = ("opencode", "gemini", "copilot", "qwen")


def record_in(store):
    """Pages are served under /record."""
    return store / "record.db"


def serve_record(db):
    """Plain Datasette, whose time limits are stricter than those of `agent-record serve`."""
    settings = db.with_name("settings.json")
    settings.write_text('{"permissions": {"view-agent-content": true}}')
    option = "--config" if IS_1 else "--metadata"
    return serving([DATASETTE, "serve", db, "--port", 0, option, settings], db.parent)


class AgentRecord:
    name = "agent-record"
    clients = ("claude", "codex", "grok", "pi", "omp", *NEWER_CLIENTS)
    command = (AGENT_RECORD,)
    options = ()

    def read(self, home, store, client="claude"):
        return run([*self.command, "ingest", *self.options, "--db", record_in(store)], home)

    def judge(self, home, store, output, added_calls=0):
        """Raises when it is wrong. A peer's disagreement is only shown."""
        if added_calls:
            calls = count(record_in(store), "steps where step = 'tool' and ended is not null")
            require_equal("calls", calls, totals(home)["tool_calls"] + added_calls)
        else:
            check_record(record_in(store), home)
        return RIGHT


class WithoutContent(AgentRecord):
    name = "agent-record --no-content"
    options = ("--no-content",)


class AgentsView:
    name = "agentsview"
    # It reads Grok too, but finds no message in the files that our generator writes.
    clients = ("claude", "codex", "pi", "omp", *NEWER_CLIENTS)

    def __init__(self, path):
        self.command = (path,)

    def read(self, home, store, client="claude"):
        command = [*self.command, "sync"]
        return run(command, home, AGENTSVIEW_DATA_DIR=str(store), AGENTSVIEW_NO_DAEMON="1")

    def judge(self, home, store, output, added_calls=0):
        found = count(store / "sessions.db", "tool_calls")
        expected = totals(home)["tool_calls"] + added_calls
        return RIGHT if found == expected else f"{found:,} of {expected:,} calls"

    def serve(self, home, store):
        options = ("--port", 0, "--no-browser", "--no-sync", "--no-update-check")
        return serving([*self.command, "serve", *options], home, AGENTSVIEW_DATA_DIR=str(store))


class Ccusage:
    name = "ccusage"
    clients = ("claude", "codex", "grok", "pi")

    def __init__(self, path):
        self.command = (shutil.which("node"), path) if path.suffix == ".js" else (path,)

    def read(self, home, store, client="claude"):
        return run([*self.command, client, "daily", "--json", "--offline"], home)

    def judge(self, home, store, output, added_calls=0):
        found = json.loads(output)["totals"]["totalTokens"]
        expected = sum(totals(home)[name] for name in TOKENS)
        return RIGHT if found == expected else f"{found:,} of {expected:,} tokens"
