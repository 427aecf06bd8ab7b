"""A copy of a Claude Code home whose largest session can be added to."""

import json
import os
import shutil
import uuid
from datetime import datetime

from tests.benchmarks.make_corpus import encode, timestamp

ENVELOPE = ("isSidechain", "userType", "entrypoint", "cwd", "sessionId", "version", "gitBranch")


def largest_transcript(home):
    return max(home.glob(".claude/projects/*/*.jsonl"), key=lambda path: path.stat().st_size)


class GrowingHome:
    def __init__(self, original, home):
        self.home, self.added_calls = home, 0
        shutil.copytree(original, home, copy_function=os.link, dirs_exist_ok=True)
        self.transcript = largest_transcript(home)
        self.transcript.unlink()  # or the original would grow too
        shutil.copy2(original / self.transcript.relative_to(home), self.transcript)
        lines = map(json.loads, reversed(self.transcript.read_bytes().splitlines()))
        self.last = next(line for line in lines if "uuid" in line)

    def add_call(self):
        """Append two lines: a call, and its result."""
        call = f"toolu_{uuid.uuid4().hex}"
        use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": "git status"}}
        result = {"type": "tool_result", "tool_use_id": call, "content": "nothing to commit"}
        response = {"id": f"msg_{uuid.uuid4().hex}", "model": "claude-opus-4-7", "content": [use]}
        response |= {"stop_reason": "tool_use", "usage": {"input_tokens": 3, "output_tokens": 40}}
        text = self._line("assistant", response) + self._line("user", {"content": [result]})
        with self.transcript.open("a", encoding="utf-8") as file:
            file.write(text)
        self.added_calls += 1

    def add_task(self):
        """Append a prompt, a call and a reply."""
        prompt = self._line("user", {"content": "Add a test for the discount."})
        with self.transcript.open("a", encoding="utf-8") as file:
            file.write(prompt)
        self.add_call()
        reply = {"id": f"msg_{uuid.uuid4().hex}", "model": "claude-opus-4-7", "content": "Added."}
        reply |= {"stop_reason": "end_turn", "usage": {"input_tokens": 3, "output_tokens": 4}}
        with self.transcript.open("a", encoding="utf-8") as file:
            file.write(self._line("assistant", reply))

    def _line(self, role, message):
        ms = round(datetime.fromisoformat(self.last["timestamp"]).timestamp() * 1000) + 1000
        self.last = {
            "parentUuid": self.last["uuid"],
            "type": role,
            "message": {"role": role, **message},
            "uuid": str(uuid.uuid4()),
            "timestamp": timestamp(ms),
            **{name: self.last[name] for name in ENVELOPE},
        }
        return f"{encode(self.last)}\n"
