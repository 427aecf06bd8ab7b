"""The permission rule that would have let a call run unasked, in its client's own syntax.

Only what is listed here is ever suggested. A rule allows any further arguments, so a program is
left out if an everyday use of it deletes, pushes or runs code that it is handed.
"""

import json
import re
from collections.abc import Callable

from agent_record.facts import Call, Thread
from agent_record.text.shell import Splitter, unquote

_CHECKS = "test|build|lint|typecheck|check"
_ALLOWABLE = re.compile(
    "(?:"
    "cat|diff|du|echo|grep|head|jq|ls|pwd|stat|tail|wc|which"
    "|git (?:add|blame|commit|diff|log|ls-files|rev-parse|show|status)"
    "|gh (?:issue|pr|run) (?:checks|diff|list|status|view)"
    "|eslint|gofmt|golangci-lint run|mypy|pyright|ruff check|tsc|jest|vitest|(?:uv run )?pytest"
    "|python3? -m (?:mypy|pytest)|cargo clippy|go vet"
    f"|(?:cargo|dotnet|go|swift|(?:mise|npm|pnpm|yarn)(?: run)?) (?:{_CHECKS})"
    ")(?= |$)"
)
_PLAIN_PATH = re.compile(r"(?:~|/+[\w@+-][\w .@+-]*)(?:/[\w@+-][\w .@+-]*)+")
_SHALLOWEST = 3  # folders deep. A home folder is two


def rule_for(thread: Thread, call: Call) -> str | None:
    """One rule a line, since each command of a script needs its own."""
    write = _WRITERS.get(thread.client or "")
    rules = write(call, thread.project) if write else []
    return "\n".join(rules) or None


def _claude(call: Call, project: str | None) -> list[str]:
    if call.shell:
        return [f"{call.name}({prefix}:*)" for prefix in _prefixes(call.detail or "")]
    if call.is_instant and (folder := _folder(call.target or "", project or "")):
        tool = "Edit" if call.name.endswith(("Edit", "Write")) else "Read"
        pattern = f"/{folder}" if folder.startswith("/") else folder  # one slash is the project
        return [f"{tool}({pattern}/**)"]
    if call.name == "WebFetch" and (url := re.match(r"https?://([\w.-]+)(/|$)", call.detail or "")):
        return [f"WebFetch(domain:{url[1]})"]
    return [call.name] if call.name == "WebSearch" else []


def _codex(call: Call, project: str | None) -> list[str]:
    prefixes = _prefixes(call.detail or "") if call.shell else []
    return [
        f'prefix_rule(pattern={json.dumps(each.split())}, decision="allow")' for each in prefixes
    ]


_WRITERS: dict[str, Callable[[Call, str | None], list[str]]] = {"claude": _claude, "codex": _codex}


def _prefixes(script: str) -> list[str]:
    """None at all, unless every command in it may be allowed."""
    prefixes = []
    for command in Splitter("", seconds=0.05).split(script.encode("ascii", "replace").decode()):
        words = [unquote(word) for word in command.words]
        found = _ALLOWABLE.match(" ".join(words))
        if command.nested or not (found or words[:1] in ([], ["cd"])):
            return []
        prefixes += [found[0]] if found else []
    return sorted(set(prefixes))


def _folder(file: str, project: str) -> str | None:
    """The project if the file is in it, else its own folder. Hidden ones hold settings and keys."""
    file, project = (
        re.sub(r"^([A-Za-z]):", lambda drive: f"/{drive[1].lower()}", path).replace("\\", "/")
        for path in (file, project)
    )
    folder = project if project and file.startswith(f"{project}/") else file.rpartition("/")[0]
    depth = re.sub("^~", "/home/user", re.sub("^/[a-z]/", "/", folder)).count("/")  # less a drive
    below = re.sub(r"^/\.claude/worktrees", "", file.removeprefix(folder))
    is_plain = _PLAIN_PATH.fullmatch(folder) and "/." not in below
    return folder if is_plain and depth >= _SHALLOWEST else None
