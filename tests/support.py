"""What many tests need: the command, a record's rows, and transcripts written to order."""

import json
import shutil
import sqlite3
import time
import uuid
from contextlib import closing
from pathlib import Path

from click.testing import CliRunner

from agent_record.cli import main
from agent_record.store.rows import ROW_TYPES
from agent_record.sync.run import ingest
from agent_record.times import to_iso

RECORDINGS = Path(__file__).parent / "recordings"
HOMES = sorted(path.parent for path in RECORDINGS.glob("*/*/expected.json"))
RECORDED = [home for home in HOMES if home.parent.name == "recorded"]
START = 1_791_795_600_000  # 2026-10-12T09:00:00Z


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def ingest_home(home, db):
    ingest(db, [home])
    return db


def copy_home(name, target):
    return shutil.copytree(RECORDINGS / name, target, dirs_exist_ok=True)


def rows(db, sql, *parameters):
    with closing(sqlite3.connect(db)) as connection, connection:
        return connection.execute(sql, parameters).fetchall()


def tables(db, without_gaps=()):
    """Every derived table, sorted. The file and its search index are checked on the way."""
    assert rows(db, "pragma integrity_check") == [("ok",)]
    for index in ("steps_fts", "tasks_fts", "prompts_fts"):
        rows(db, f"insert into {index} ({index}, rank) values ('integrity-check', 1)")
    found = {table: sorted(rows(db, f"select * from {table}"), key=repr) for table in ROW_TYPES}
    found["gaps"] = [gap for gap in found["gaps"] if gap[3] not in without_gaps]
    return found


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


class ClaudeSession:
    """Writes a Claude Code transcript a line at a time, each a second after the last."""

    def __init__(self, home, name="one", *, agent=None, at=START, version="2.1.300"):
        self.home, self.name, self.agent, self.at, self.version = home, name, agent, at, version
        self.id = self.new_id("session")
        self.count, self.cwd = 0, "/home/dev/shop"
        folder = home / ".claude" / "projects" / "-home-dev-shop"
        self.path = folder / f"{self.id}.jsonl"
        if agent:
            self.path = folder / self.id / "subagents" / f"agent-{agent}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def new_id(self, what):
        return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{self.name}/{what}"))

    def next_id(self, prefix=""):
        self.count += 1
        return prefix + self.new_id(f"{self.agent}/{self.count}")

    def write(self, line):
        with self.path.open("ab") as file:
            file.write(line if isinstance(line, bytes) else f"{json.dumps(line)}\n".encode())
        return line

    def line(self, kind, **fields):
        self.at += 1000
        envelope = {
            "type": kind, "uuid": self.next_id(), "timestamp": to_iso(self.at),
            "sessionId": self.id, "cwd": self.cwd, "version": self.version,
            "isSidechain": bool(self.agent), **({"agentId": self.agent} if self.agent else {}),
        }  # fmt: skip
        return self.write(envelope | fields)

    def prompt(self, text, **fields):
        fields.setdefault("promptId", self.next_id())
        return self.line("user", message={"content": text}, **fields)

    def respond(self, *blocks, output=10, **message):
        usage = {
            "input_tokens": 1, "cache_read_input_tokens": 100,
            "cache_creation_input_tokens": 20, "output_tokens": output,
        }  # fmt: skip
        defaults = {
            "id": self.next_id("msg_"), "model": "claude-sonnet-4-5", "content": list(blocks),
            "stop_reason": "end_turn", "usage": usage,
        }  # fmt: skip
        return self.line("assistant", message=defaults | message, session_id=self.id)

    def say(self, text, **message):
        return self.respond({"type": "text", "text": text}, **message)

    def call(self, tool="Bash", **given):
        call = self.next_id("toolu_")
        self.respond({"type": "tool_use", "id": call, "name": tool, "input": given})
        return call

    def result(self, call, content="", error=False, **fields):
        block = {"type": "tool_result", "tool_use_id": call, "content": content, "is_error": error}
        return self.line("user", message={"content": [block]}, **fields)

    def turn(self, prompt, command="make test", reply="Done."):
        self.prompt(prompt)
        self.result(self.call(command=command))
        self.say(reply)
        return self

    def subagent(self, agent, call=None, agent_type="Explore"):
        """With a call, it has a metadata file."""
        child = ClaudeSession(self.home, self.name, agent=agent, at=self.at, version=self.version)
        if call:
            metadata = {"agentType": agent_type, "toolUseId": call, "description": "Look around"}
            child.path.with_suffix(".meta.json").write_text(json.dumps(metadata))
        return child

    def fork(self, name, **marks):
        """A new session that opens with a copy of this one."""
        copy = ClaudeSession(self.home, name, at=self.at, version=self.version)
        for line in self.path.read_text().splitlines():
            copy.write(json.loads(line) | {"sessionId": copy.id} | marks)
        return copy

    def log_gate(self, gate, decision="deny", reason="not reviewed"):
        log = self.home / ".claude" / "plugins" / "data" / "gates" / "events.jsonl"
        log.parent.mkdir(parents=True, exist_ok=True)
        event = {
            "v": 1, "ts": to_iso(self.at), "event": "gate", "session": self.id,
            "agent": self.agent, "cwd": "/home/dev/shop", "gate": gate, "decision": decision,
            "reason": reason, "repo": "/home/dev/shop",
        }  # fmt: skip
        with log.open("a") as file:
            file.write(f"{json.dumps(event)}\n")
        return log
