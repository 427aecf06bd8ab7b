"""Finds a gate in Claude Code's settings, which alone say whether its hook can block."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from agent_record.gate.clients import HookEvent


def claude_folder() -> str:
    return os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")


def claude_entry(gate: str, event: HookEvent) -> dict[str, Any]:
    """The hook's own entry, or an empty one."""
    runs_gate = re.compile(rf"""\bgate\s+["']?{re.escape(gate)}["']?\s""").search
    for path in _files(event):
        # A file that is missing or misshapen has no hook that Claude Code would have run.
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            with open(path, encoding="utf-8-sig") as file:
                groups = json.load(file)["hooks"][event.name]
            for entry in (entry for group in groups for entry in group["hooks"]):
                if runs_gate(" ".join([entry.get("command", ""), *entry.get("args", ())])):
                    return dict(entry)
    return {}


def _files(event: HookEvent) -> Iterator[str]:
    if plugin := os.environ.get("CLAUDE_PLUGIN_ROOT"):
        yield os.path.join(plugin, "hooks", "hooks.json")
    project = os.environ.get("CLAUDE_PROJECT_DIR") or event.cwd
    yield os.path.join(project, ".claude", "settings.local.json")
    yield os.path.join(project, ".claude", "settings.json")
    yield os.path.join(claude_folder(), "settings.json")
