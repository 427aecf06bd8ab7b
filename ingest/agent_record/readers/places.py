"""Where the built-in clients keep their files, for what a folder's name cannot say."""

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

# With the names that rotation gives it: events.jsonl.1, events-20261011.jsonl.gz.
HOOK_LOG_NAME = r"events([._-]\d[\dT._-]*)?\.jsonl([._-]\d[\dT._-]*)?(\.gz|\.zst)?"
RUNNING_SECONDS = 24 * 3600  # the longest that a turn is taken to run
XCODE = "Library/Developer/Xcode/CodingAssistant"
_IN_CODEX_SESSIONS = re.compile(r"(.*[/\\])(?:archived_)?sessions[/\\]")


def claude_places(home: Path, environ: Mapping[str, str]) -> Iterator[Path]:
    """Where some versions wrote, and where Claude Code runs inside Xcode or Claude Desktop."""
    config = Path(environ.get("XDG_CONFIG_HOME") or home / ".config")
    folders = [config / "claude", home / ".config/claude", home / XCODE / "ClaudeAgentConfig"]
    packages = Path(environ.get("LOCALAPPDATA") or home / "AppData/Local", "Packages")
    for data in (
        config,
        home / "Library/Application Support",
        Path(environ.get("APPDATA") or home / "AppData/Roaming"),
        *packages.glob("*Claude_*/LocalCache/Roaming"),
    ):
        # Each Cowork session has a folder of its own, under an organisation and an account.
        for account in data.glob("Claude/local-agent-mode-sessions/*/*"):
            folders += sorted([*account.glob("*/.claude"), *account.glob("agent/*/.claude")])
    return filter(os.path.isdir, (folder / "projects" for folder in folders))


def moved_hook_logs(_home: Path, environ: Mapping[str, str]) -> Iterator[Path]:
    if plugins := environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR"):
        files = sorted(Path(plugins).expanduser().glob("data/*/events*"))
        yield from (file for file in files if re.fullmatch(HOOK_LOG_NAME, file.name))


def in_xcode(*places: str) -> Callable[[Path, Mapping[str, str]], Iterator[Path]]:
    return lambda home, _: filter(os.path.exists, (home / XCODE / place for place in places))


def subagent_metadata(path: str) -> list[str]:
    """A subagent's metadata file."""
    return [f"{path.rpartition('.jsonl')[0] or path}.meta.json"]


def codex_side_files(path: str) -> list[str]:
    """The list of sessions that it imported from other clients."""
    found = _IN_CODEX_SESSIONS.match(path)
    return [f"{found[1]}external_agent_session_imports.json"] if found else []


def is_codex_log(path: str) -> bool:
    folder, name = os.path.split(path)
    return name == "history.jsonl" and os.path.isdir(os.path.join(folder, "sessions"))


def grok_side_files(path: str) -> list[str]:
    """A session's summary and log, and what it notes of each subagent."""
    folder = os.path.dirname(path)
    subagents = os.path.join(folder, "subagents")
    children = sorted(os.listdir(subagents)) if os.path.isdir(subagents) else []
    metadata = [os.path.join(subagents, child, "meta.json") for child in children]
    return [os.path.join(folder, "summary.json"), os.path.join(folder, "events.jsonl"), *metadata]


def is_grok_log(path: str) -> bool:
    """`events.jsonl` is also a hook log's name, so a transcript's folder has to show it."""
    folder, name = os.path.split(path)
    if name == "events.jsonl":
        beside = ("updates.jsonl", "summary.json", "chat_history.jsonl")
        return any(os.path.exists(os.path.join(folder, other)) for other in beside)
    return name in ("chat_history.jsonl", "prompt_history.jsonl", "rewind_points.jsonl")


def copilot_places(home: Path, environ: Mapping[str, str]) -> Iterator[Path]:
    """Where early versions put it."""
    for name in ("XDG_STATE_HOME", "XDG_CONFIG_HOME"):
        if folder := environ.get(name):
            yield Path(folder, ".copilot/session-state")
            yield Path(folder, ".copilot/history-session-state")


def qwen_places(home: Path, environ: Mapping[str, str]) -> Iterator[Path]:
    """Early versions kept chats among their temporary files."""
    if runtime := environ.get("QWEN_RUNTIME_DIR"):
        yield Path(runtime).expanduser() / "projects"
    yield from Path(environ.get("QWEN_HOME") or home / ".qwen").expanduser().glob("tmp/*/chats")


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


def gemini_places(home: Path, environ: Mapping[str, str]) -> Iterator[Path]:
    """Its variable names another home. In the macOS sandbox it writes under `.cache`."""
    if moved := environ.get("GEMINI_CLI_HOME"):
        home = Path(moved).expanduser()
        yield home / ".gemini/tmp"
    yield from filter(os.path.isdir, [home / ".cache/.gemini/tmp"])


def gemini_project_folder(transcript: Path) -> Path:
    """The one that holds `chats`, in which a subagent is a level deeper."""
    folder = transcript.parent
    return folder.parent.parent if folder.parent.name == "chats" else folder.parent


def gemini_side_files(path: str) -> list[str]:
    return [str(gemini_project_folder(Path(path)) / ".project_root")]


def opencode_places(home: Path, environ: Mapping[str, str]) -> Iterator[Path]:
    """The rest of its folder holds snapshots and checkouts of projects."""
    root = Path(environ.get("XDG_DATA_HOME") or home / ".local/share", "opencode")
    yield root / "opencode.db"
    if (named := environ.get("OPENCODE_DB")) and named != ":memory:":
        yield root / os.path.expanduser(named)
    for pattern in ("opencode-*.db", "storage/session", "project/*/storage/session/info"):
        yield from sorted(root.glob(pattern))


def opencode_messages(session: str) -> Iterator[tuple[str, list[str]]]:
    """The files of a JSON session's messages, each with those of its parts."""
    folder, name = os.path.split(session.removesuffix(".json"))
    if os.path.basename(folder) == "info":  # the earliest layout
        messages, parts = f"{folder}/../message/{name}", f"{folder}/../part/{name}"
    else:
        messages, parts = f"{folder}/../../message/{name}", f"{folder}/../../part"
    messages, parts = os.path.normpath(messages), os.path.normpath(parts)
    for message in _json_files(messages):
        yield message, _json_files(parts + message[len(messages) : -len(".json")])


def opencode_side_files(session: str) -> list[str]:
    """A history has too many files to look at each time, and a prompt touches its session's own."""
    status = os.stat(session) if os.path.exists(session) else None
    if status is None or max(status.st_mtime, status.st_ctime) < time.time() - RUNNING_SECONDS:
        return []
    return [path for message, parts in opencode_messages(session) for path in (message, *parts)]


def _json_files(folder: str) -> list[str]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    return [f"{folder}{os.sep}{name}" for name in names if name.endswith(".json")]


def matches(pattern: str) -> Callable[[str], bool]:
    search = re.compile(pattern).search
    return lambda path: search(path.replace(os.sep, "/")) is not None


is_hook_log = matches(rf"/plugins/data/[^/]+/{HOOK_LOG_NAME}$")
