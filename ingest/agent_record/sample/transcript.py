"""Writes what Claude Code would have written for a scripted session."""

import json
from collections import defaultdict
from pathlib import Path
from random import Random
from string import ascii_letters, digits
from typing import Any
from uuid import UUID

from agent_record.sample.project import Files
from agent_record.times import to_iso

HOUR = 3_600_000
DAY = 24 * HOUR
CACHE_MS = 300_000
LARGE, MEDIUM, SMALL = "claude-opus-4-6", "claude-sonnet-4-6", "claude-haiku-4-5"
HOOK_LOG = "plugins/data/review-gate/events.jsonl"
Json = dict[str, Any]


class Home:
    """The lines of each file under .claude, and the seeded source of ids and jitter."""

    def __init__(self, today: int) -> None:
        self.today = today
        self.random = Random(11)
        self.code = Files()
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
        self.cached_until, self.miss_reason = 0, ""
        self.lead_in: list[Json] = []
        self.report, self.failed = "", False
        self.turn = self.last_line = ""

    def wait(self, seconds: float) -> None:
        self.at += int(seconds * self.home.random.uniform(850, 1150))

    def ask(self, text: str, after: float = 0) -> None:
        """The owner types a message."""
        self.wait(after)
        self.turn = self.home.uuid()
        self.unread += _tokens(text)
        self._user(text, origin={"kind": "human"}, promptSource="typed")

    def say(self, text: str, think: float = 5, *, final_count: bool = True) -> None:
        self.report = text
        self._respond({"type": "text", "text": text}, think, "end_turn" if final_count else None)

    def note(self, text: str, thinking: str = "") -> None:
        """What it says, and first thinks, before its next call."""
        self.lead_in = [{"type": "thinking", "thinking": thinking}] if thinking else []
        self.lead_in.append({"type": "text", "text": text})

    def read(self, *paths: str) -> None:
        for path in paths:
            call = self._call("Read", 2.5, file_path=f"{self.cwd}/{path}")
            self._finish(call, 0.1, self.home.code.read(path))

    def edit(self, *paths: str, think: float = 9, approved_after: float = 0) -> None:
        for path in paths:
            file, (old, new, hunks) = f"{self.cwd}/{path}", self.home.code.edit(path)
            if old:
                call = self._call("Edit", think, file_path=file, old_string=old, new_string=new)
            else:
                call = self._call("Write", think, file_path=file, content=new)
            told = {"filePath": file, "structuredPatch": hunks}
            self._finish(call, 0.2 + approved_after, f"{file} was saved.", toolUseResult=told)

    def grep(self, pattern: str, folder: str = "shop/") -> None:
        call = self._call("Grep", 3, pattern=pattern)
        self._finish(call, 0.5, self.home.code.grep(pattern, folder) or "No matches found")

    def fetch(self, url: str, seconds: float, page: str = "", error: str = "") -> None:
        self._finish(self._call("WebFetch", 3, url=url), seconds, page, error)

    def skill(self, name: str, body: str) -> None:
        call = self._call("Skill", 3, skill=name)
        self._finish(call, 0.1, f"Launching skill: {name}")
        text = f"Base directory for this skill: /home/dev/.claude/skills/{name}\n\n{body}"
        self._user([{"type": "text", "text": text}], isMeta=True, sourceToolUseID=call)
        self.unread += _tokens(text)

    def bash(self, command: str, seconds: float = 0.6, error: str = "", output: str = "") -> None:
        call = self._call("Bash", 3.5, command=command)
        self._finish(call, seconds, output, error and f"Exit code 1\n{error}")

    def gated(
        self, command: str, gate: str, reason: str, denial: str = "", output: str = ""
    ) -> None:
        """A command that a hook judges. A denial shows in both the hook log and the transcript."""
        call = self._call("Bash", 4, command=command)
        self.wait(0.3)
        self.log("gate", gate=gate, decision="deny" if denial else "allow", reason=reason)
        if denial:
            error = f"PreToolUse:Bash hook error: [{gate}]: {denial}"
            self._finish(call, 0.05, error=error, toolDenialKind="permission-rule")
        else:
            self._finish(call, 1.5, output)

    def commit(self, subject: str, reason: str, denial: str = "") -> None:
        output = f"[main {self.home.random.getrandbits(28):07x}] {subject}"
        self.gated(f'git add -A && git commit -m "{subject}"', "review", reason, denial, output)
        if not denial:
            self.home.code.committed = dict(self.home.code.texts)

    def log(self, event: str, **fields: str) -> None:
        line = {"v": 1, "ts": to_iso(self.at), "event": event, "session": self.shared["sessionId"]}
        where = {"agent": self.id, "cwd": self.cwd, "repo": self.cwd}
        self.home.files[HOOK_LOG].append(line | where | fields)

    def compact(self) -> None:
        self.wait(24)
        before = {"trigger": "auto", "preTokens": self.cached + self.unread}
        self._line("system", subtype="compact_boundary", compactMetadata=before)
        self._user("A summary of the conversation so far.", isCompactSummary=True)
        self.cached, self.unread = 17_000, 2_400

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
        """The subagent is ended before it can report."""
        self.wait(3)
        text = [{"type": "text", "text": error}]
        message = {"id": self.home.uuid(), "model": "<synthetic>", "content": text}
        self._line("assistant", message=message, isApiErrorMessage=True)
        self.report, self.failed = f"Agent terminated early: {error}", True

    def join(self, *children: "Transcript") -> None:
        """Wait for subagents that ran side by side."""
        for child in sorted(children, key=lambda child: child.at):
            self.at = max(self.at, child.at)
            if child.failed:
                self._finish(child.started_by, 0.2, error=child.report)
            else:
                result = {"status": "completed", "agentId": child.id}
                self._finish(child.started_by, 0.2, child.report, toolUseResult=result)

    def _call(self, name: str, think: float, **arguments: str) -> str:
        call = self.home.api_id("toolu")
        block = {"type": "tool_use", "id": call, "name": name, "input": arguments}
        self._respond(block, think, "tool_use")
        return call

    def _finish(
        self, call: str, seconds: float, output: str = "", error: str = "", **more: Any
    ) -> None:
        self.wait(seconds)
        self.unread += _tokens(error or output)
        result = {"type": "tool_result", "tool_use_id": call, "content": error or output}
        self._user([result | {"is_error": bool(error)}], **more)

    def _respond(self, block: Json, think: float, stop: str | None) -> None:
        self.wait(think)
        message: Json = {"id": self.home.api_id("msg"), "role": "assistant", "model": self.model}
        if self.miss_reason:
            message["diagnostics"] = {"cache_miss_reason": {"type": self.miss_reason}}
        if self.miss_reason or self.at > self.cached_until:
            self.cached, self.unread = 0, self.cached + self.unread
        output = int(think * self.home.random.uniform(40, 70))
        usage = {
            "input_tokens": 3,
            "cache_read_input_tokens": self.cached,
            "cache_creation_input_tokens": self.unread,
            "output_tokens": output if stop else 2,
        }
        message |= {"content": [*self.lead_in, block], "stop_reason": stop, "usage": usage}
        self._line("assistant", message=message, requestId=self.home.api_id("req"))
        self.cached, self.unread = self.cached + self.unread + 3, output
        self.cached_until, self.lead_in, self.miss_reason = self.at + CACHE_MS, [], ""

    def _user(self, content: str | list[Json], **more: Any) -> None:
        self._line("user", promptId=self.turn, message={"role": "user", "content": content}, **more)

    def _line(self, kind: str, **fields: Any) -> None:
        line = {"parentUuid": self.last_line or None, "isSidechain": bool(self.id), "type": kind}
        self.last_line = self.home.uuid()
        stamp = {"uuid": self.last_line, "timestamp": to_iso(self.at)}
        self.home.files[self.file].append(line | fields | stamp | self.shared)


def _tokens(text: str) -> int:
    return 30 + len(text) // 3
