"""Writes what Claude Code would have written for a scripted session."""

import json
from collections import defaultdict
from pathlib import Path
from random import Random
from string import ascii_letters, digits
from typing import Any
from uuid import UUID

from agent_record.times import to_iso

HOUR = 3_600_000
DAY = 24 * HOUR
LARGE, MEDIUM, SMALL = "claude-opus-4-6", "claude-sonnet-4-6", "claude-haiku-4-5"
HOOK_LOG = "plugins/data/review-gate/events.jsonl"
Json = dict[str, Any]


class Home:
    """The lines of each file under .claude, and the seeded source of ids and jitter."""

    def __init__(self, today: int) -> None:
        self.today = today
        self.random = Random(11)
        self.files: defaultdict[str, list[Json]] = defaultdict(list)

    def uuid(self) -> str:
        return str(UUID(int=self.random.getrandbits(128), version=4))

    def api_id(self, prefix: str) -> str:
        return f"{prefix}_01{''.join(self.random.choices(ascii_letters + digits, k=22))}"

    def session(self, project: str, title: str, *, days_ago: int, hour: float) -> "Transcript":
        at = self.today - days_ago * DAY + int(hour * HOUR)
        cwd, session = f"/home/dev/code/{project}", self.uuid()
        shared = {"sessionId": session, "cwd": cwd, "gitBranch": "main", "entrypoint": "cli"}
        shared["version"] = "2.1.286" if days_ago > 4 else "2.1.295"
        agent = Transcript(self, shared, at, LARGE if project == "shop" else MEDIUM)
        self.files[agent.file].append({"type": "ai-title", "aiTitle": title, "sessionId": session})
        return agent

    def write(self, folder: Path) -> None:
        for name, lines in self.files.items():
            path = folder / ".claude" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")


class Transcript:
    """A session or subagent, with its own clock and a context that grows as it works."""

    def __init__(self, home: Home, shared: Json, at: int, model: str, call: str = "") -> None:
        self.home, self.shared, self.at, self.model, self.started_by = home, shared, at, model, call
        self.cwd: str = shared["cwd"]
        self.id: str | None = shared.get("agentId")
        folder = f"projects/{self.cwd.replace('/', '-')}/{shared['sessionId']}"
        self.file = f"{folder}/subagents/agent-{self.id}.jsonl" if self.id else f"{folder}.jsonl"
        self.cached, self.unread = 0, 9_000 if self.id else 17_000
        self.report, self.failed = "", False
        self.turn = self.last_line = ""

    def wait(self, seconds: float) -> None:
        self.at += int(seconds * self.home.random.uniform(850, 1150))

    def ask(self, text: str, after: float = 0) -> None:
        """The owner types a message."""
        self.wait(after)
        self.turn = self.home.uuid()
        self._user(text, origin={"kind": "human"}, promptSource="typed")

    def say(self, text: str, think: float = 5, *, final_count: bool = True) -> None:
        self.report = text
        self._respond({"type": "text", "text": text}, think, "end_turn" if final_count else None)

    def read(self, *paths: str, tokens: int = 2_500) -> None:
        for path in paths:
            self._finish(self._call("Read", 2.5, file_path=f"{self.cwd}/{path}"), 0.1, tokens)

    def edit(self, *paths: str, think: float = 9, tool: str = "Edit") -> None:
        for path in paths:
            self._finish(self._call(tool, think, file_path=f"{self.cwd}/{path}"), 0.2, 300)

    def grep(self, pattern: str) -> None:
        self._finish(self._call("Grep", 3, pattern=pattern), 0.5, 1_200)

    def fetch(self, url: str, seconds: float = 6, error: str = "") -> None:
        self._finish(self._call("WebFetch", 3, url=url), seconds, 200 if error else 7_000, error)

    def skill(self, name: str) -> None:
        self._finish(self._call("Skill", 3, skill=name), 0.1, 3_000)

    def bash(self, command: str, seconds: float = 0.6, error: str = "", tokens: int = 900) -> None:
        call = self._call("Bash", 3.5, command=command)
        self._finish(call, seconds, tokens, error and f"Exit code 1\n{error}")

    def gated(self, command: str, gate: str, reason: str, denial: str = "") -> None:
        """A command that a hook judges. A denial shows in both the hook log and the transcript."""
        call = self._call("Bash", 4, command=command)
        self.wait(0.3)
        self.log("gate", gate=gate, decision="deny" if denial else "allow", reason=reason)
        if denial:
            error = f"PreToolUse:Bash hook error: [{gate}]: {denial}"
            self._finish(call, 0.05, 100, error, toolDenialKind="permission-rule")
        else:
            self._finish(call, 1.5, 200)

    def log(self, event: str, **fields: str) -> None:
        line = {"v": 1, "ts": to_iso(self.at), "event": event, "session": self.shared["sessionId"]}
        where = {"agent": self.id, "cwd": self.cwd, "repo": self.cwd}
        self.home.files[HOOK_LOG].append(line | where | fields)

    def compact(self) -> None:
        self.wait(24)
        before = {"trigger": "auto", "preTokens": self.cached + self.unread}
        self._line("system", subtype="compact_boundary", compactMetadata=before)
        self._user("A summary of the conversation so far.", isCompactSummary=True)
        self.cached, self.unread = 0, 21_000

    def spawn(self, kind: str, description: str, brief: str, model: str = MEDIUM) -> "Transcript":
        call = self._call("Agent", 4, subagent_type=kind, description=description, prompt=brief)
        shared = self.shared | {"agentId": f"a{self.home.random.getrandbits(64):016x}"}
        child = Transcript(self.home, shared, self.at + 300, model, call)
        child.turn = self.turn
        child._user(brief)
        metadata = {"agentType": kind, "description": description, "toolUseId": call}
        metadata |= {"parentAgentId": self.id} if self.id else {}
        self.home.files[child.file.removesuffix("jsonl") + "meta.json"].append(metadata)
        return child

    def give_up(self, error: str) -> None:
        """The subagent ends on an error of the API."""
        self.wait(20)
        text = [{"type": "text", "text": error}]
        message = {"id": self.home.uuid(), "model": "<synthetic>", "content": text}
        self._line("assistant", message=message, isApiErrorMessage=True)
        self.report, self.failed = f"Agent terminated early due to an API error: {error}", True

    def join(self, *children: "Transcript") -> None:
        """Wait for subagents that ran side by side."""
        for child in sorted(children, key=lambda child: child.at):
            self.at = max(self.at, child.at)
            if child.failed:
                self._finish(child.started_by, 0.2, 100, child.report)
            else:
                result = {"status": "completed", "agentId": child.id}
                self._finish(child.started_by, 0.2, 3_500, toolUseResult=result)

    def _call(self, name: str, think: float, **arguments: str) -> str:
        call = self.home.api_id("toolu")
        block = {"type": "tool_use", "id": call, "name": name, "input": arguments}
        self._respond(block, think, "tool_use")
        return call

    def _finish(self, call: str, seconds: float, tokens: int, error: str = "", **more: Any) -> None:
        self.wait(seconds)
        self.unread += int(tokens * self.home.random.uniform(0.6, 1.4))
        result = {"type": "tool_result", "tool_use_id": call, "content": error or "Done."}
        self._user([result | {"is_error": bool(error)}], **more)

    def _respond(self, block: Json, think: float, stop: str | None) -> None:
        self.wait(think)
        output = int(think * self.home.random.uniform(40, 70)) if stop else 2
        usage = {
            "input_tokens": self.home.random.randint(2, 9),
            "cache_read_input_tokens": self.cached,
            "cache_creation_input_tokens": self.unread,
            "output_tokens": output,
        }
        self.cached, self.unread = self.cached + self.unread, output
        message: Json = {"id": self.home.api_id("msg"), "role": "assistant", "model": self.model}
        message |= {"content": [block], "stop_reason": stop, "usage": usage}
        self._line("assistant", message=message, requestId=self.home.api_id("req"))

    def _user(self, content: str | list[Json], **more: Any) -> None:
        self._line("user", promptId=self.turn, message={"role": "user", "content": content}, **more)

    def _line(self, kind: str, **fields: Any) -> None:
        line = {"parentUuid": self.last_line or None, "isSidechain": bool(self.id), "type": kind}
        self.last_line = self.home.uuid()
        stamp = {"uuid": self.last_line, "timestamp": to_iso(self.at)}
        self.home.files[self.file].append(line | fields | stamp | self.shared)
