"""What each table and column of a record means, for Datasette's pages and docs/reference.md."""

from typing import NamedTuple


class Table(NamedTuple):
    description: str
    columns: dict[str, str]


_SESSION = {"session": "The top-level session"}
_SUBAGENT = {"subagent": "The subagent, as <id>@<root>; null for the session's own agent"}
_TASK = {"task": "The task's id within its session"}
_CODE = _SESSION | _SUBAGENT | _TASK | {"step": "The call's id in steps", "at": "When, in UTC"}
_TOKENS = {
    "input_tokens": "Input that was neither read from the cache nor written to it",
    "cache_read_tokens": "Input read from the cache",
    "cache_write_tokens": "Input written to the cache",
    "output_tokens": "Output, with reasoning. A count that the client did not write is null",
    "output_is_floor": "1 when a final output count was never written, so the true one is higher",
    "cost": "An estimate in US dollars at list prices; null when nothing could be priced",
}
_TOTALS = _TOKENS | {"cost_is_floor": "1 when some response is unpriced, uncounted or a floor"}
_ORIGIN = {
    "client": "claude, codex, copilot, gemini, grok, omp, opencode, pi, qwen, or a plugin's name",
    "project": "The folder that the session started in; a worktree counts with its checkout",
    "host": "The machine whose ingest read it",
    "repository": "Its remote, or that of other sessions in its checkout; else that checkout",
}
_CALLS = {
    "calls": "Tool calls, with those of subagents",
    "failed_calls": "Calls that failed",
    "refused_calls": "Calls that the owner, a rule, a hook or the client refused",
    "invalid_calls": "Those of the refused that the client rejected as invalid, and nobody denied",
}

TABLES = {
    "sessions": Table(
        "One row for each top-level session and each subagent.",
        {
            "id": "The client's id; a subagent's is <id>@<root>",
            "root": "The top-level session, which is its own root",
            "parent": "The session or subagent whose call started this subagent",
            "call": "The call that started this subagent",
            "task": "The task that this subagent started in",
            "version": "The client's version",
            "agent_type": "A subagent's type",
            "title": "A session's title, or a subagent's description",
            "branch": "The git branch that it started on",
            "remote": "The remote that its transcript or its checkout names, as host/owner/name",
            "checkout": "The git checkout that it ran in, or in a worktree of; else its project",
            "continues": "The session that this one was forked, cleared or handed off from",
            "at": "Its first line, in UTC",
            "ended": "Its last line, in UTC",
            "brief": "What a subagent was asked",
            "report": "The last thing that a subagent said",
            "label": "Its title, or else its type or project, date and id. Computed when read",
        }
        | _ORIGIN,
    ),
    "tasks": Table(
        "One row for each task: the work from one request to the next, with its subagents.",
        _SESSION
        | {
            "task": "The turn id of the opening message, or failing that the message's own",
            "number": "Its position in the session, from 1",
            "at": "The opening message, in UTC",
            "ended": "The last activity of any of its agents, in UTC",
            "ms": "Its duration in milliseconds, the sum of the four columns that split it",
            "subagents": "Subagents started in it, at any depth",
            "model_ms": "Time spent on the model",
            "tool_ms": "Time spent in tools",
            "subagent_ms": "Time spent on subagents",
            "waiting_ms": "Time spent waiting for the owner",
            "approval_ms": "The part of waiting_ms at permission prompts; null with no evidence",
            "corrections": "Messages in it that corrected the agent",
            "model": "The first model of the session's own agent",
            "branch": "The git branch that it ended on",
            "prompt": "The opening message; null in a session that has none",
            "reply": "The last thing that the session's own agent said",
        }
        | _ORIGIN
        | _CALLS
        | _TOTALS,
    ),
    "steps": Table(
        "One row for each agent, tool call, skill load, compaction, gate and verdict. Tokens and "
        "cost are on agent steps, and leave out their subagents'.",
        {"id": "The same on every machine and in every rebuild"}
        | _SESSION
        | _SUBAGENT
        | _TASK
        | {
            "step": "agent, tool, skill, compact, gate or verdict",
            "name": "The tool or skill",
            "at": "Its start, in UTC",
            "ended": "Its end, in UTC; null while it has none",
            "ms": "Its duration in milliseconds; 0 for an instant",
            "outcome": "ok, failed or refused; null while it has no end",
            "code": "The kind of refusal, or the reason that a gate denied",
            "call": "The client's id for the call",
            "target": "The file that a file tool names, or the skill that a Skill call loads",
            "git": "The git subcommands that the command names, in order",
            "git_nested": "Those inside a substitution, bash -c or a function",
            "gate": "A gate's name, or the hook that blocked a call",
            "how": "How a skill was loaded: model, user, read or preload",
            "repo": "The repository of a gate or verdict",
            "verdict": "accept or return",
            "agent_type": "A subagent's type",
            "model": "The agent's first model",
            "helper": "1 in the client's own warm-up and compaction agents, which traces leave out",
            "caused_by": "The step that it nests under, where that is not simply its agent",
            "start_order": "Where its start falls in what its agent wrote, to break ties in time",
            "end_order": "The same for its end",
            "detail": "The command, pattern, URL or description, or the reason that a gate allowed",
            "error": "Why it failed or was refused",
            "added_tokens": "What a call's result added to the context",
            "carried_for": "How many responses of its task read that result",
            "carried_cost": "What they paid for it, in US dollars",
            "approval_ms": "The part of ms spent at a permission prompt; null with no evidence",
            "critical": "1 when it is on the chain of steps that decided when the task ended",
            "skill_hash": "A hash of a skill's body, which tells its versions apart",
        }
        | _TOTALS,
    ),
    "prompts": Table(
        "One row for each message to a top-level session, whether or not it opened a task.",
        _SESSION
        | _TASK
        | {
            "at": "When it was sent, in UTC",
            "kind": "task, interrupt, queued, addition, answer, correction, go_ahead, command "
            "or hook",
            "text": "The message",
        },
    ),
    "responses": Table(
        "One row for each model response. Grok records only whole turns.",
        _SESSION
        | _SUBAGENT
        | _TASK
        | {
            "at": "Its first line, in UTC",
            "model": "The model",
            "began": "When it was asked for, in UTC",
            "ended": "Its last line, in UTC",
            "several_requests": "1 when its counts are sums over a turn, and no one context",
            "aside": "1 for an advisor's, a compaction's, or an attempt before a fallback",
            "critical": "1 when it is on the chain of steps that decided when the task ended",
            "missed_tokens": "Tokens of the previous context that were not read from the cache",
            "miss_cost": "What they cost above the rate for reading it",
        }
        | {
            f"{cause}_layer": f"Tokens of its context that cost_causes calls {cause}"
            for cause in ("base", "summary", "history", "output", "result", "message", "other")
        }
        | _TOTALS,
    ),
    "costs": Table(
        "Where the money went: one row for each agent, task and cause. They add up to tasks.cost.",
        _SESSION
        | _SUBAGENT
        | _TASK
        | {
            "cause": "Explained in cost_causes",
            "cost": "US dollars at list prices",
            "tokens": "The size of its layer in the agent's last context in the task",
        },
    ),
    "cost_causes": Table(
        "Each cause of cost, in plain words.",
        {"cause": "Its name", "title": "Its name on a page", "meaning": "What it covers"},
    ),
    "changes": Table(
        "One row for each file that a successful edit changed.",
        _CODE | {"path": "From the top of the checkout or worktree; whole if it is outside them"},
    ),
    "commits": Table(
        "One row for each commit that an agent made.",
        _CODE | {"hash": "As git printed it; null when it printed none"},
    ),
    "pull_requests": Table(
        "One row for each pull request that a session opened or named.",
        _CODE | {"step": "The call that opened it, if there was one", "url": "Its address"},
    ),
    "approvals": Table(
        "One row for each call that waited at a permission prompt.",
        _SESSION
        | _SUBAGENT
        | _TASK
        | {
            "step": "The call's id in steps",
            "name": "The tool",
            "at": "When the wait began, in UTC",
            "ms": "How long it lasted",
            "is_probable": "1 when the only evidence is that a local file tool took long",
            "rule": "The permission rules that would spare it, one a line; null if none is safe",
        },
    ),
    "findings": Table(
        "What is worth changing about a task, with its price in dollars or time.",
        _SESSION
        | _SUBAGENT
        | _TASK
        | {
            "step": "Its step's id, where it has one",
            "kind": "Explained in finding_kinds",
            "at": "When it happened, in UTC",
            "cost": "What it cost, in US dollars",
            "ms": "The time that it took",
            "tokens": "The tokens that were added, or missed",
            "subject": "What like findings share: a file, command, rule, project or reason",
            "detail": "What happened, with its figures",
        },
    ),
    "finding_kinds": Table(
        "Each kind of finding, and what to do about it.",
        {"kind": "Its name", "title": "Its name on a page", "advice": "What to change"},
    ),
    "gaps": Table(
        "What a transcript lacks, and where. A missing fact is never shown as a zero or a success.",
        _SESSION
        | _SUBAGENT
        | {
            "task": "The task; null when the gap concerns no single one",
            "kind": "Explained in gap_kinds",
            "count": "How many times",
            "detail": "Which call, file or line, or what was used instead",
        },
    ),
    "gap_kinds": Table(
        "Each kind of gap, in plain words.",
        {
            "kind": "Its name",
            "missing": "What the transcript lacks",
            "shown_instead": "What the record shows in its place",
            "changes_figures": "1 when it changes a figure that is shown",
        },
    ),
    "daily_usage": Table(
        "The responses of each session, added up by day and model.",
        _SESSION
        | {"day": "The UTC date", "model": "The model", "responses": "How many responses"}
        | _TOTALS,
    ),
    "tool_totals": Table(
        "The calls of each session, added up by tool.",
        _SESSION
        | {"name": "The tool"}
        | _CALLS
        | {"unfinished_calls": "Calls with no result", "ms": "Their time in milliseconds"},
    ),
}
