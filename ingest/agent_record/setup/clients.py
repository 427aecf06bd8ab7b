"""Where each client takes a hook and a skill, and when it deletes its transcripts."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from shutil import which
from typing import Any, NamedTuple

from agent_record.setup.hooks import CopilotHook, JsonHook, ScriptHook

_ON_SHUTDOWN = 'export default function (pi) {\n  pi.on("session_shutdown", ingest);\n}'
_ON_IDLE = """export const AgentRecord = async () => ({
  event: async ({ event }) => {
    if (event.type === "session.idle") ingest();
  },
});"""
_USUAL_DAYS = 30
_DAYS_IN = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}


class Client(NamedTuple):
    name: str
    program: str
    folder: Path
    hook: JsonHook | ScriptHook
    skills: Path
    note: str = ""  # what its user has yet to do
    # How many days it keeps a transcript, given its settings and the file.
    keeps: Callable[[dict[str, Any], str], float | None] | None = None


def found_clients() -> list[Client]:
    return [client for client in clients() if client.folder.is_dir() or which(client.program)]


def clients() -> list[Client]:
    home = Path.home()

    def moved(variable: str, usual: Path) -> Path:
        return Path(os.environ.get(variable) or usual).expanduser().absolute()

    claude = moved("CLAUDE_CONFIG_DIR", home / ".claude")
    codex = moved("CODEX_HOME", home / ".codex")
    gemini = moved("GEMINI_CLI_HOME", home) / ".gemini"
    qwen = moved("QWEN_HOME", home / ".qwen")
    copilot = moved("COPILOT_HOME", home / ".copilot")
    grok = moved("GROK_HOME", home / ".grok")
    opencode = moved("XDG_CONFIG_HOME", home / ".config") / "opencode"
    opencode_data = moved("XDG_DATA_HOME", home / ".local/share") / "opencode"
    pi = moved("PI_CODING_AGENT_DIR", home / ".pi/agent")
    omp = home / (os.environ.get("PI_CONFIG_DIR") or ".omp") / "agent"
    shared_skills = home / ".agents/skills"
    return [
        Client(
            "Claude Code", "claude", claude, JsonHook(claude / "settings.json"), claude / "skills",
            keeps=lambda settings, _: settings.get("cleanupPeriodDays", _USUAL_DAYS),
        ),
        Client(
            "Codex", "codex", codex, JsonHook(codex / "hooks.json"), shared_skills,
            note="Codex runs a new hook only once you trust it: type /hooks there.",
        ),
        Client(
            "Gemini CLI", "gemini", gemini,
            JsonHook(gemini / "settings.json", has_comments=True, runs_powershell=True),
            shared_skills, keeps=_gemini_keeps,
        ),
        Client(
            "Qwen Code", "qwen", qwen, JsonHook(qwen / "settings.json", has_comments=True),
            qwen / "skills", keeps=_qwen_keeps,
        ),
        Client(
            "Copilot CLI", "copilot", copilot, CopilotHook(copilot / "hooks/agent-record.json"),
            shared_skills,
        ),
        Client("Grok", "grok", grok, JsonHook(grok / "hooks/agent-record.json"), grok / "skills"),
        Client(
            "OpenCode", "opencode", opencode if opencode.is_dir() else opencode_data,
            ScriptHook(opencode / "plugins/agent-record.js", _ON_IDLE), shared_skills,
        ),
        Client(
            "pi", "pi", pi, ScriptHook(pi / "extensions/agent-record.ts", _ON_SHUTDOWN),
            pi / "skills",
        ),
        Client(
            "omp", "omp", omp, ScriptHook(omp / "extensions/agent-record.ts", _ON_SHUTDOWN),
            omp / "skills",
        ),
    ]  # fmt: skip


def _gemini_keeps(settings: dict[str, Any], _path: str) -> float | None:
    retention = settings.get("general", {}).get("sessionRetention", {})
    age = re.fullmatch(r"(\d+)([hdwm])", retention.get("maxAge", f"{_USUAL_DAYS}d"))
    return int(age[1]) * _DAYS_IN[age[2]] if age and retention.get("enabled", True) else None


def _qwen_keeps(settings: dict[str, Any], path: str) -> float | None:
    days: float = settings.get("general", {}).get("cleanupPeriodDays", _USUAL_DAYS)
    return days if "subagents" in Path(path).parts else None
