"""Writers of OpenCode, Gemini CLI, Qwen Code and Copilot CLI sessions. See other_clients.py."""

import json
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

from tests.benchmarks.transcript import PROJECT, USAGE, Transcript

OPENCODE_SCHEMA = """
pragma journal_mode = wal;
pragma synchronous = off;
create table if not exists project (id text primary key, worktree, time_updated default 0);
create table if not exists session (
  id text primary key, project_id, parent_id, directory, title, version, time_created, time_updated
);
create table if not exists message (
  id text primary key, session_id text, time_created, time_updated, data
);
create table if not exists part (
  id text primary key, message_id text, session_id text, time_created, time_updated, data
);
create index if not exists message_session on message (session_id, time_created, id);
create index if not exists part_message on part (message_id, id);
create index if not exists part_session on part (session_id);
"""


def random_uuid(clock):
    return str(uuid.UUID(int=clock.random.getrandbits(128), version=4))


class OpenCode(Transcript):
    """A session in a 1.x database. `lines` holds each message with its parts."""

    def __init__(self, home, clock=None, parent=None):
        super().__init__(home, clock)
        self.id, self.parent, self.created = self.new_id("ses"), parent, self.clock.now
        self.path = Path(home, ".local/share/opencode/opencode.db")

    def new_id(self, prefix):
        self.clock.tick(1)
        return f"{prefix}_{self.clock.now:012x}{self.clock.token('')[-14:]}"

    def message(self, role, parts, **fields):
        time = {"created": self.clock.now}
        self.clock.tick(1000)
        time |= {"completed": self.clock.now} if role == "assistant" else {}
        rows = [(self.new_id("prt"), part) for part in parts]
        self.lines.append((self.new_id("msg"), {"role": role, "time": time, **fields}, rows))

    def prompt(self, text):
        self.clock.tick(1000)
        self.message("user", [{"type": "text", "text": text}], agent="build")

    def respond(self, parts, usage=USAGE, **fields):
        fresh, read, written, output = usage
        tokens = {"total": sum(usage), "input": fresh, "output": output, "reasoning": 0}
        tokens["cache"] = {"read": read, "write": written}
        steps = [{"type": "step-start"}, *parts, {"type": "step-finish", "tokens": tokens}]
        model = {"modelID": "claude-opus-4-5", "providerID": "anthropic", "agent": "build"}
        self.message("assistant", steps, **{"tokens": tokens, **model, **fields})

    def call(self, name, given, usage=USAGE, **state):
        time = {"start": self.clock.now + 500, "end": self.clock.now + 900}
        state = {"status": "completed", "input": given, "time": time, **state}
        part = {"type": "tool", "tool": name, "callID": self.clock.token("toolu"), "state": state}
        self.respond([part], usage)
        return state

    def run(self, command, output="", code=0, usage=USAGE):
        metadata = {"output": output, "exit": code, "truncated": False}
        self.call("bash", {"command": command}, usage, output=output, metadata=metadata)
        return 1

    def answer(self, text, usage=USAGE):
        self.respond([{"type": "text", "text": text}], usage)

    def compact(self):
        self.message("user", [{"type": "compaction", "auto": True}])

    def delegate(self, work, usage=USAGE):
        child = OpenCode(self.home, self.clock, parent=self.id)
        self.call("task", {"subagent_type": "explore"}, usage, metadata={"sessionId": child.id})
        work(child)
        return child

    def save(self):
        """Leaves the session's rows as `lines` now has them."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path)) as db, db:
            db.executescript(OPENCODE_SCHEMA)
            db.execute("insert or ignore into project (id, worktree) values ('shop', ?)", [PROJECT])
            db.execute(
                "insert or ignore into session values (?, 'shop', ?, ?, 'Work', '1.19.5', ?, ?)",
                [self.id, self.parent, PROJECT, self.created, self.created],
            )
            for table in ("message", "part"):
                db.execute(f"delete from {table} where session_id = ?", [self.id])
            for message, data, parts in self.lines:
                own = [self.id, data["time"]["created"], self.clock.now]
                db.execute(
                    "insert into message values (?, ?, ?, ?, ?)", [message, *own, _json(data)]
                )
                rows = [[part, message, *own, _json(block)] for part, block in parts]
                db.executemany("insert into part values (?, ?, ?, ?, ?, ?)", rows)
        return self.path


def _json(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class Gemini(Transcript):
    """A message is written again as its call goes on, and the result once more as a message."""

    def __init__(self, home, clock=None):
        super().__init__(home, clock)
        self.id = random_uuid(self.clock)
        name = f"session-{self.started[:16].replace(':', '-')}-{self.id[:8]}.jsonl"
        self.path = Path(home, ".gemini/tmp/shop/chats", name)
        header = {"sessionId": self.id, "projectHash": "0" * 64, "startTime": self.started}
        self.lines.append({**header, "lastUpdated": self.started, "kind": "main"})

    def message(self, kind, content, ms=1000, **fields):
        line = {"id": random_uuid(self.clock), "timestamp": self.clock.tick(ms), "type": kind}
        line |= {"content": content, **fields}
        self.lines += [line, {"$set": {"lastUpdated": line["timestamp"]}}]
        return line

    def prompt(self, text, ms=1000):
        return self.message("user", [{"text": text}], ms)

    def answer(self, text, usage=USAGE):
        fresh, read, _, output = usage
        tokens = {"input": fresh + read, "cached": read, "output": output, "thoughts": 0, "tool": 0}
        return self.message("gemini", text, thoughts=[], tokens=tokens, model="gemini-2.5-pro")

    def call(self, name, given, response, usage=USAGE, **fields):
        line = self.answer("", usage)
        call = {"id": self.clock.token(f"{name}_"), "name": name, "args": given}
        result = [{"functionResponse": {"id": call["id"], "name": name, "response": response}}]
        ended = {"status": "success", "timestamp": self.clock.tick(), "result": result, **fields}
        for state in ({"status": "scheduled", "timestamp": line["timestamp"]}, ended):
            self.lines.append({**line, "toolCalls": [call | state]})
        self.message("user", result, ms=1)

    def run(self, command, output="", code=0, usage=USAGE):
        status = f"\nExit Code: {code}" if code else ""
        response = {"output": f"Output: {output}{status}\nProcess Group PGID: 7"}
        self.call("run_shell_command", {"command": command}, response, usage, resultDisplay=output)
        return 1

    def compact(self):
        self.prompt("<state_snapshot>\nSummary\n</state_snapshot>")
        self.lines.append({"$patch": {}})

    def save(self):
        path = super().save()
        (path.parent.parent / ".project_root").write_text(PROJECT)
        return path


class Qwen(Transcript):
    def __init__(self, home, clock=None):
        super().__init__(home, clock)
        self.path = Path(home, ".qwen/projects/-home-dev-code-shop/chats", f"{self.id}.jsonl")

    def line(self, kind, parts=None, **fields):
        parent = self.lines[-1]["uuid"] if self.lines else None
        line = {"uuid": random_uuid(self.clock), "parentUuid": parent, "sessionId": self.id}
        line |= {"timestamp": self.clock.tick(), "type": kind, "cwd": PROJECT, "version": "0.24.4"}
        role = "model" if kind == "assistant" else "user"
        self.lines.append(line | ({"message": {"role": role, "parts": parts}} if parts else {}))
        self.lines[-1] |= fields

    def prompt(self, text):
        self.line("user", [{"text": text}], provenance="real_user")

    def respond(self, part, usage):
        fresh, read, _, output = usage
        spent = {"promptTokenCount": fresh + read, "cachedContentTokenCount": read}
        spent |= {"candidatesTokenCount": output, "totalTokenCount": fresh + read + output}
        self.line("assistant", [part], model="qwen3-coder-plus", usageMetadata=spent)

    def run(self, command, output="", code=0, usage=USAGE):
        call = {"id": self.clock.token("call"), "name": "run_shell_command"}
        self.respond({"functionCall": {**call, "args": {"command": command}}}, usage)
        form = f"Command: {command}\nDirectory: (root)\nOutput: {output}\nError: (none)\n"
        form += f"Exit Code: {code}\nSignal: (none)\nProcess Group PGID: 7"
        response = {**call, "response": {"error" if code else "output": form}}
        status = "error" if code else "success"
        ended = {"callId": call["id"], "status": status, "resultDisplay": output}
        self.line("tool_result", [{"functionResponse": response}], toolCallResult=ended)
        return 1

    def answer(self, text, usage=USAGE):
        self.respond({"text": text}, usage)

    def compact(self):
        payload = {"info": {"compressionStatus": 1}, "compressedHistory": []}
        self.line("system", subtype="chat_compression", systemPayload=payload)


class Copilot(Transcript):
    def __init__(self, home, clock=None):
        super().__init__(home, clock)
        self.path = Path(home, ".copilot/session-state", self.id, "events.jsonl")
        self.turn = {}
        context = {"cwd": PROJECT, "branch": "main"}
        own = {"sessionId": self.id, "copilotVersion": "1.0.102", "startTime": self.started}
        self.event("session.start", **own, producer="copilot-agent", context=context)

    def event(self, kind, **data):
        ids = {"id": random_uuid(self.clock), "parentId": self.lines and self.lines[-1]["id"]}
        line = {"type": kind, "data": data | self.turn, "timestamp": self.clock.tick(500)}
        self.lines.append(line | {name: value or None for name, value in ids.items()})

    def prompt(self, text):
        self.turn = {"interactionId": random_uuid(self.clock)}
        self.event("user.message", content=text, transformedContent=text, delivery="idle")

    def answer(self, text, usage=USAGE, requests=()):
        fresh, read, written, output = usage
        own = {"model": "claude-opus-4.5", "apiCallId": self.clock.token("resp")}
        spent = {"inputTokens": fresh + read + written, "outputTokens": output}
        spent |= {"cacheReadTokens": read, "cacheWriteTokens": written}
        self.event("assistant.turn_start")
        self.event("session.usage_record", usage=own | spent)
        own["messageId"] = random_uuid(self.clock)
        self.event("assistant.message", **own, content=text, toolRequests=requests)

    def run(self, command, output="", code=0, usage=USAGE):
        call, given = {"toolCallId": self.clock.token("call")}, {"command": command}
        self.answer("", usage, [{**call, "name": "bash", "arguments": given}])
        self.event("tool.execution_start", **call, toolName="bash", arguments=given)
        text = f"{output}\n<shellId: 0 completed with exit code {code}>"
        result = {"content": text, "detailedContent": text}
        self.event("tool.execution_complete", **call, success=True, result=result)
        self.event("assistant.turn_end")
        return 1

    def compact(self):
        self.event("session.compaction_complete", success=True, trigger="manual")
