"""Write a synthetic home of any client but Claude Code, and its true totals, for benchmarks.

    python -m tests.benchmarks.other_clients OUT_HOME --client codex --mb 100 --seed 1

The same arguments give the same bytes. The totals are counted as the lines are written. They go
to totals.json, and again as checks to expected.json. The readers' tests use the same writers.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from urllib.parse import quote

from tests.benchmarks.newer_clients import Copilot, Gemini, OpenCode, Qwen
from tests.benchmarks.transcript import PROJECT, USAGE, Clock, Transcript

TOKENS = ("input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens")
COMMANDS = ("git status --short", "make test", "rg -n total src", "git diff | head", "ls -la")
WORDS = ("order", "total", "cart", "price", "return", "self", "café", "=", "if", "(item)", '"tax"')


class Codex(Transcript):
    """A legacy rollout with direct calls, or a paginated one whose commands run in scripts."""

    def __init__(self, home, clock=None, paginated=False, **meta):
        super().__init__(home, clock)
        name = f"rollout-{self.started[:19].replace(':', '-')}-{self.id}.jsonl"
        self.path = Path(home, ".codex/sessions", *self.started[:10].split("-"), name)
        self.paginated, self.total, self.turn = paginated, Counter(), None
        own = {"id": self.id, "cwd": PROJECT, "source": "cli", "git": {"branch": "main"}}
        version = "0.177.4" if paginated else "0.130.0"
        self.line("session_meta", ms=0, **{**own, "cli_version": version, **meta})

    def line(self, kind, /, ms=1000, **payload):
        place = {"ordinal": len(self.lines)} if self.paginated else {}
        line = {"timestamp": self.clock.tick(ms), **place, "type": kind, "payload": payload}
        self.lines.append(line)

    def event(self, kind, /, **payload):
        self.line("event_msg", type=kind, **payload)

    def item(self, kind, /, began=None, **item):
        began = began or self.clock.now
        self.event(
            "item_completed", turn_id=self.turn, item={"type": kind, **item}, started_at_ms=began
        )

    def message(self, role, text, **more):
        self.line("response_item", type="message", role=role, content=[{"text": text}], **more)

    def prompt(self, text, ms=1000):
        self.clock.tick(ms)
        is_first, self.turn = self.turn is None, self.clock.uuid7()
        self.event("task_started", ms=0, turn_id=self.turn)
        if is_first:
            self.message("user", "# AGENTS.md instructions for the shop", ms=0)
        self.line("turn_context", ms=0, turn_id=self.turn, model="gpt-5.5")
        self.message("user", text, ms=0)
        if self.paginated:
            self.item("UserMessage", content=[{"type": "text", "text": text}])
        else:
            self.event("user_message", ms=0, message=text)

    def spend(self, usage=USAGE):
        fresh, read, written, output = usage
        last = {"input_tokens": fresh + read + written, "cached_input_tokens": read}
        last |= {"cache_write_input_tokens": written, "output_tokens": output}
        self.total.update(last)
        if self.paginated:
            self.line("token_usage_record", ms=5, response_id=self.clock.token("resp"), usage=last)
        info = {"total_token_usage": dict(self.total), "last_token_usage": last}
        self.event("token_count", ms=5, info=info)

    def call(self, name, given, usage=USAGE):
        call = {"name": name, "call_id": self.clock.token("call")}
        if isinstance(given, str):
            self.line("response_item", type="custom_tool_call", input=given, **call)
        else:
            self.line("response_item", type="function_call", arguments=json.dumps(given), **call)
        self.spend(usage)
        return call["call_id"]

    def result(self, call, output):
        self.line("response_item", type="function_call_output", call_id=call, output=output)

    def ran(self, command, output="", code=0, **more):
        item = {"id": f"exec-{self.clock.uuid7()}", "command": ["/bin/bash", "-lc", command]}
        item |= {"status": "failed" if code else "completed", "exit_code": code}
        self.item("CommandExecution", **{**item, "aggregated_output": output, **more})

    def run(self, command, output="", code=0, usage=USAGE):
        """Returns the number of tool steps that it makes."""
        if self.paginated:
            call = self.call("exec", f"text(await tools.exec_command({{cmd: {command!r}}}))", usage)
            self.ran(command, output, code)
            self.result(call, [{"text": "Script completed\nOutput:\n"}, {"text": output}])
            return 2
        call = self.call("exec_command", {"cmd": command}, usage)
        self.result(
            call, f"Wall time: 1 seconds\nProcess exited with code {code}\nOutput:\n{output}"
        )
        return 1

    def answer(self, text, usage=USAGE):
        self.message("assistant", text, phase="final_answer")
        self.spend(usage)
        self.event("task_complete", ms=5, turn_id=self.turn)

    def compact(self):
        self.line("compacted", message="Summary", replacement_history=[])

    def delegate(self, work, usage=USAGE, **meta):
        call = self.call("spawn_agent", {"agent_type": "explorer"}, usage)
        source = {"subagent": {"thread_spawn": {"parent_thread_id": self.id}}}
        child = Codex(self.home, self.clock, self.paginated, source=source, **meta)
        self.result(call, json.dumps({"agent_id": child.id}))
        work(child)
        return child


class Grok(Transcript):
    def __init__(self, home, clock=None, **summary):
        super().__init__(home, clock)
        self.path = Path(home, ".grok/sessions", quote(PROJECT, ""), self.id, "updates.jsonl")
        self.summary = {"info": {"id": self.id, "cwd": PROJECT}, **summary}
        self.turn, self.total, self.prompts = Counter(), Counter(), 0

    def update(self, kind, /, ms=1000, event=None, **update):
        self.clock.tick(ms)
        meta = {"eventId": f"{self.id}-{len(self.lines)}", "agentTimestampMs": self.clock.now}
        params = {"sessionId": self.id, "update": {"sessionUpdate": kind, **update}}
        params["_meta"] = meta | (event or {})
        line = {"timestamp": self.clock.now // 1000, "method": "session/update", "params": params}
        self.lines.append(line)

    def prompt(self, text, ms=1000, shown=None, **marks):
        marks = {"modelId": "grok-4.6", "promptIndex": self.prompts, **marks}
        self.prompts += 1
        content = {"type": "text", "text": text, "_meta": shown}
        self.update("user_message_chunk", ms=ms, content=content, _meta=marks)

    def spend(self, usage):
        fresh, read, written, output = usage
        self.turn.update(inputTokens=fresh + read + written, cachedReadTokens=read, numTurns=1)
        self.turn.update(cacheCreationTokens=written, outputTokens=output, modelCalls=1)

    def call(self, name, given, usage=USAGE):
        call = self.clock.token("call")
        self.update(
            "tool_call", toolCallId=call, rawInput=given, _meta={"x.ai/tool": {"name": name}}
        )
        self.update("tool_call_update", ms=0, toolCallId=call, title="Working", rawInput=given)
        self.spend(usage)
        return call

    def result(self, call, text="", status="completed", **output):
        content = [{"type": "content", "content": {"type": "text", "text": text}}]
        ending = {"status": status, "content": content, "rawOutput": output or None}
        self.update("tool_call_update", toolCallId=call, **ending)

    def run(self, command, output="", code=0, usage=USAGE):
        call = self.call("run_terminal_command", {"command": command}, usage)
        self.result(call, output, type="Bash", output=list(output.encode()), exit_code=code)
        return 1

    def answer(self, text, usage=USAGE):
        self.update("agent_message_chunk", content={"type": "text", "text": text})
        self.spend(usage)
        spent = {**self.turn, "modelUsage": {"grok-4.6": dict(self.turn)}}
        self.update("turn_completed", ms=5, stop_reason="end_turn", usage=spent)
        self.total.update({**self.turn, "numTurns": 0})
        self.turn = Counter()

    def compact(self):
        self.update("compaction_checkpoint")
        self.update("auto_compact_completed", ms=1)

    def delegate(self, work, usage=USAGE, status="completed"):
        call = self.call("spawn_subagent", {"description": "Look around"}, usage)
        child = Grok(self.home, self.clock, session_kind="subagent")
        about = {"subagent_type": "explore", "description": "Look around"}
        self.update("subagent_spawned", child_session_id=child.id, **about)
        work(child)
        self.update("subagent_finished", child_session_id=child.id, status=status)
        self.turn.update(child.total)
        self.result(call, type="SubagentCompleted", subagent_id=child.id)
        return child

    def save(self):
        super().save().with_name("summary.json").write_text(json.dumps(self.summary))
        return self.path


class Pi(Transcript):
    folder = ".pi"

    def __init__(self, home, clock=None, **header):
        super().__init__(home, clock)
        name = f"{self.started.replace(':', '-').replace('.', '-')}_{self.id}.jsonl"
        self.path = Path(home, self.folder, "agent/sessions/--home-dev-code-shop--", name)
        own = {"type": "session", "version": 3, "id": self.id, "timestamp": self.started}
        self.lines.append({**own, "cwd": PROJECT, **header})
        self.entry("model_change", ms=1, modelId="claude-opus-4-5")

    def entry(self, kind, /, ms=1000, **fields):
        ids = {"id": self.clock.token("")[-8:], "parentId": self.lines[-1].get("id")}
        self.lines.append({"type": kind, **ids, "timestamp": self.clock.tick(ms), **fields})

    def message(self, role, content, /, ms=1000, **fields):
        began = self.clock.now + (0 if role == "assistant" else ms)
        message = {"role": role, "content": content, "timestamp": began, **fields}
        self.entry("message", ms=ms, message=message)

    def prompt(self, text, **fields):
        self.message("user", [{"type": "text", "text": text}], **fields)

    def respond(self, blocks, usage=USAGE, reason="stop"):
        spent = dict(zip(("input", "cacheRead", "cacheWrite", "output"), usage, strict=True))
        self.message("assistant", blocks, model="claude-opus-4-5", usage=spent, stopReason=reason)

    def call(self, name, given, usage=USAGE, reason="toolUse"):
        call = self.clock.token("toolu")
        self.respond(
            [{"type": "toolCall", "id": call, "name": name, "arguments": given}], usage, reason
        )
        return call

    def result(self, call, text="", name="bash", failed=False, **fields):
        content = [{"type": "text", "text": text}]
        self.message(
            "toolResult", content, toolCallId=call, toolName=name, isError=failed, **fields
        )

    def run(self, command, output="", code=0, usage=USAGE):
        ending = f"\n\nCommand exited with code {code}" if code else ""
        self.result(
            self.call("bash", {"command": command}, usage), output + ending, failed=code > 0
        )
        return 1

    def answer(self, text, usage=USAGE):
        self.respond([{"type": "text", "text": text}], usage)

    def compact(self):
        self.entry("compaction", summary="Summary", tokensBefore=90_000)


class Omp(Pi):
    folder = ".omp"

    def __init__(self, home, clock=None, **header):
        super().__init__(home, clock, **header)
        self.lines.insert(0, {"type": "title", "title": "", "pad": " " * 200})

    def call(self, name, given, usage=USAGE, reason="toolUse"):
        call = super().call(name, given, usage, reason)
        self.entry("custom", ms=0, customType="tool_execution_start", data={"toolCallId": call})
        return call

    def delegate(self, work, usage=USAGE, name=None, **outcome):
        name = name or f"Scout{len(self.lines)}"
        call = self.call("task", {"tasks": [{"name": name}]}, usage)
        child = Omp(self.home, self.clock, parentSession=str(self.path.relative_to(self.home)))
        child.path = self.path.with_suffix("") / f"{name}.jsonl"
        child.entry("session_init", agent="explore")
        work(child)
        results = [{"id": name, "agent": "explore", "exitCode": 0, **outcome}]
        self.result(call, name="task", details={"results": results, "usage": {"input": 999}})
        return child


WRITERS = {"codex": Codex, "grok": Grok, "pi": Pi, "omp": Omp}
WRITERS |= {"opencode": OpenCode, "gemini": Gemini, "copilot": Copilot, "qwen": Qwen}


class Home:
    """Sessions of one to eight tasks, with about 4 kB of output a call."""

    def __init__(self, home, client, seed):
        self.home, self.client, self.clock = home, client, Clock(seed)
        self.random = self.clock.random
        self.totals = Counter()
        lines = (" ".join(self.random.choices(WORDS, k=9)) for _ in range(2000))
        self.prose = "\n".join(lines)

    def text(self, typical):
        start = self.random.randrange(len(self.prose) // 2)
        return self.prose[start : start + int(self.random.expovariate(1 / typical))]

    def usage(self):
        between = self.random.randint
        usage = (between(1, 3000), between(0, 90_000), between(0, 2000), between(1, 900))
        if self.client in ("gemini", "qwen"):
            usage = (*usage[:2], 0, usage[3])  # they write no count of cache writes
        self.totals.update(dict(zip(TOKENS, usage, strict=True)))
        return usage

    def task(self, file, may_delegate=False):
        file.prompt(f"Change the {self.text(200)}")
        for _ in range(self.random.randint(1, 40)):
            code = int(self.random.random() < 0.08)
            steps = file.run(self.random.choice(COMMANDS), self.text(4000), code, self.usage())
            self.totals.update(tool_calls=steps, failed_calls=code)
        if may_delegate and self.random.random() < 0.3:
            self.save(file.delegate(self.task, self.usage()))
            self.totals.update(tool_calls=1, subagents=1)
        file.answer(f"Changed the {self.text(600)}", self.usage())

    def session(self):
        style = {"paginated": self.random.random() < 0.5} if self.client == "codex" else {}
        file = WRITERS[self.client](self.home, self.clock, **style)
        for _ in range(self.random.randint(1, 8)):
            self.task(file, may_delegate=hasattr(file, "delegate"))
            self.totals.update(task_prompts=1)
            if self.random.random() < 0.05:
                file.compact()
                self.totals.update(compactions=1)
        self.save(file)
        self.totals.update(sessions=1)

    def save(self, file):
        before = file.path.stat().st_size if file.path.exists() else 0  # of a shared database
        self.totals.update(bytes=file.save().stat().st_size - before, lines=len(file.lines))


def checks(totals):
    """Queries on the record, each with the rows that it must give."""
    steps = "select count(*) from steps where step ="
    counts = {
        "sessions": "select count(*) from sessions where parent is null",
        "subagents": "select count(*) from sessions where call is not null",
        "task_prompts": "select count(*) from tasks",
        "tool_calls": f"{steps} 'tool'",
        "failed_calls": f"{steps} 'tool' and outcome is not 'ok'",
        "compactions": f"{steps} 'compact'",
    }
    counts |= {name: f"select coalesce(sum({name}), 0) from tasks" for name in TOKENS}
    return [{"what": what, "sql": sql, "rows": [[totals[what]]]} for what, sql in counts.items()]


def write_home(home, client, megabytes, seed=1):
    """Write at least this much of one client's transcripts, and return their totals."""
    writer = Home(Path(home), client, seed)
    while writer.totals["bytes"] < megabytes * 1_000_000:
        writer.session()
    expected = {"about": f"A synthetic {client} home.", "checks": checks(writer.totals)}
    Path(home, "totals.json").write_text(json.dumps(writer.totals, indent=2))
    Path(home, "expected.json").write_text(json.dumps(expected, indent=2))
    return writer.totals


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("home", type=Path, metavar="OUT_HOME")
    parser.add_argument("--client", choices=WRITERS, required=True)
    parser.add_argument("--mb", type=float, default=100, help="transcript megabytes (default 100)")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if args.mb <= 0:
        parser.error("--mb must be above zero")
    if args.home.exists() and any(args.home.iterdir()):
        parser.error(f"{args.home} is not empty; name a new home")
    totals = write_home(args.home, args.client, args.mb, args.seed)
    size = totals["bytes"] / 1_000_000
    print(f"{size:.0f} MB, {totals['sessions']} sessions, {totals['tool_calls']} tool calls")


if __name__ == "__main__":
    main()
