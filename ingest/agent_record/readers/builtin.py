"""Where the built-in clients keep their files. Their readers are imported only when needed."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from agent_record.readers.plugins import Format, hookimpl


@hookimpl
def transcript_formats() -> list[Format]:
    return [
        Format(
            "claude",
            "agent_record.readers.claude:ClaudeReader",
            version=2,
            folder=".claude",
            variable="CLAUDE_CONFIG_DIR",
            places=("projects",),
            side_files=claude_side_files,
            ignores=_matches(
                r"/(workflows/[^/]+/journal|(tool-results|model-calls)/[^/]+)\.jsonl$"
            ),
        ),
        Format(
            "hook_log",
            "agent_record.readers.hook_log:HookLogReader",
            folder=".claude",
            variable="CLAUDE_CONFIG_DIR",
            places=("plugins/data",),
            ignores=_matches(r"/plugins/data/(?![^/]+/events\.jsonl(\.gz|\.zst)?$)"),
        ),
        Format(
            "codex",
            "agent_record.readers.codex.rollout:RolloutReader",
            version=2,
            folder=".codex",
            variable="CODEX_HOME",
            places=("sessions", "archived_sessions"),
            ignores=is_codex_log,
        ),
        Format(
            "codex_titles",
            "agent_record.readers.codex.titles:CodexTitleReader",
            folder=".codex",
            variable="CODEX_HOME",
            places=("session_index.jsonl",),
        ),
        Format(
            "grok",
            "agent_record.readers.grok.updates:GrokReader",
            version=2,
            folder=".grok",
            variable="GROK_HOME",
            places=("sessions",),
            side_files=grok_side_files,
            ignores=is_grok_log,
        ),
        Format(
            "pi",
            "agent_record.readers.pi.session:PiReader",
            version=2,
            folder=".pi",
            places=("agent/sessions",),
            moved_places=pi_places,
            ignores=_matches(r"/subagent-artifacts/"),
        ),
        Format(
            "omp",
            "agent_record.readers.pi.session:PiReader",
            version=2,
            folder=".omp",
            places=("agent/sessions", "agent/archive/sessions", "profiles"),
            moved_places=omp_places,
            ignores=_matches(r"/\.omp/profiles/[^/]+/(?!agent/(archive/)?sessions/)"),
        ),
    ]


def claude_side_files(path: str) -> list[str]:
    """A subagent's metadata file."""
    return [f"{path.rpartition('.jsonl')[0] or path}.meta.json"]


def is_codex_log(path: str) -> bool:
    folder, name = os.path.split(path)
    return name == "history.jsonl" and os.path.isdir(os.path.join(folder, "sessions"))


def grok_side_files(path: str) -> list[str]:
    """A session's summary, and what it notes of each subagent."""
    folder = os.path.dirname(path)
    subagents = os.path.join(folder, "subagents")
    children = sorted(os.listdir(subagents)) if os.path.isdir(subagents) else []
    metadata = [os.path.join(subagents, child, "meta.json") for child in children]
    return [os.path.join(folder, "summary.json"), *metadata]


def is_grok_log(path: str) -> bool:
    """`events.jsonl` is also a hook log's name, so a transcript's folder has to show it."""
    folder, name = os.path.split(path)
    if name == "events.jsonl":
        beside = ("updates.jsonl", "summary.json", "chat_history.jsonl")
        return any(os.path.exists(os.path.join(folder, other)) for other in beside)
    return name in ("chat_history.jsonl", "prompt_history.jsonl", "rewind_points.jsonl")


def pi_places(home: Path, environ: Mapping[str, str]) -> Iterator[Path]:
    """omp obeys these two variables as well."""
    if agent := environ.get("PI_CODING_AGENT_DIR"):
        yield from _sessions_in(Path(agent).expanduser())
    if sessions := environ.get("PI_CODING_AGENT_SESSION_DIR"):
        yield Path(sessions).expanduser()


def omp_places(home: Path, environ: Mapping[str, str]) -> Iterator[Path]:
    """Every profile is read, so `OMP_PROFILE` adds nothing."""
    roots = [Path(environ.get("XDG_DATA_HOME") or home / ".local/share", "omp")]
    if renamed := environ.get("PI_CONFIG_DIR"):
        roots.append(home / renamed)
    for root in roots:
        for profile in (root, *sorted(root.glob("profiles/*"))):
            # Under XDG_DATA_HOME there is no `agent` level.
            for agent in (profile / "agent", profile):
                yield from filter(Path.is_dir, _sessions_in(agent))


def _sessions_in(agent_folder: Path) -> tuple[Path, Path]:
    return agent_folder / "sessions", agent_folder / "archive/sessions"


def _matches(pattern: str) -> Callable[[str], bool]:
    search = re.compile(pattern).search
    return lambda path: search(path.replace(os.sep, "/")) is not None
