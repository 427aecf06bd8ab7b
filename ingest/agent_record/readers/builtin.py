"""The built-in formats. Their readers are imported only when needed."""

import os

from agent_record.readers import places
from agent_record.readers.places import matches
from agent_record.readers.plugins import Format, hookimpl


@hookimpl
def transcript_formats() -> list[Format]:
    return [
        Format("headless", "agent_record.readers.headless:HeadlessOutput"),
        Format(  # before Claude Code, whose envelope it has
            "qwen",
            "agent_record.readers.qwen.chat:QwenReader",
            folder=".qwen",
            variable="QWEN_HOME",
            places=("projects",),
            moved_places=places.qwen_places,
            side_files=places.subagent_metadata,
            ignores=matches(r"/\.qwen/(usage_record|projects/[^/]+/(?!chats/|subagents/))"),
            resume="qwen --resume ",
        ),
        Format(
            "claude",
            "agent_record.readers.claude.reader:ClaudeReader",
            version=2,
            folder=".claude",
            variable="CLAUDE_CONFIG_DIR",
            places=("projects",),
            moved_places=places.claude_places,
            side_files=places.subagent_metadata,
            ignores=matches(
                r"/(workflows/[^/]+/journal|(tool-results|model-calls)/[^/]+|local_[^/]+/audit)"
                r"\.jsonl$"
            ),
            resume="claude --resume ",
        ),
        Format(
            "hook_log",
            "agent_record.readers.hook_log:HookLogReader",
            version=2,
            folder=".claude",
            variable="CLAUDE_CONFIG_DIR",
            places=("plugins/data",),
            moved_places=places.moved_hook_logs,
            ignores=matches(rf"/plugins/data/(?![^/]+/{places.HOOK_LOG_NAME}$)"),
            finds=places.is_hook_log,
        ),
        Format(
            "codex",
            "agent_record.readers.codex.rollout:RolloutReader",
            version=2,
            folder=".codex",
            variable="CODEX_HOME",
            places=("sessions", "archived_sessions"),
            moved_places=places.in_xcode("codex/sessions", "codex/archived_sessions"),
            side_files=places.codex_side_files,
            ignores=places.is_codex_log,
            resume="codex resume ",
        ),
        Format(
            "codex_titles",
            "agent_record.readers.codex.titles:CodexTitleReader",
            folder=".codex",
            variable="CODEX_HOME",
            places=("session_index.jsonl",),
            moved_places=places.in_xcode("codex/session_index.jsonl"),
        ),
        Format(
            "copilot",
            "agent_record.readers.copilot.events:CopilotReader",
            folder=".copilot",
            variable="COPILOT_HOME",
            places=("session-state",),
            moved_places=places.copilot_places,
            side_files=lambda path: [os.path.join(os.path.dirname(path), "workspace.yaml")],
            ignores=matches(r"/session-state/[0-9a-f-]{36}/(?!events\.jsonl(\.gz|\.zst)?$)"),
            resume="copilot --resume=",
        ),
        Format(
            "copilot_history",
            "agent_record.readers.copilot.history:HistoryReader",
            folder=".copilot",
            variable="COPILOT_HOME",
            places=("history-session-state",),
            finds=matches(r"/history-session-state/session_[^/]+\.json$"),
        ),
        Format(
            "copilot_usage",
            "agent_record.readers.copilot.usage:UsageReader",
            folder=".copilot",
            variable="COPILOT_HOME",
            places=("session-store.db",),
            finds=matches(r"/session-store\.db$"),
        ),
        Format(
            "grok",
            "agent_record.readers.grok.updates:GrokReader",
            version=2,
            folder=".grok",
            variable="GROK_HOME",
            places=("sessions",),
            side_files=places.grok_side_files,
            ignores=places.is_grok_log,
            resume="grok --resume ",
        ),
        Format(
            "pi",
            "agent_record.readers.pi.session:PiReader",
            version=2,
            folder=".pi",
            places=("agent/sessions",),
            moved_places=places.pi_places,
            ignores=matches(r"/subagent-artifacts/"),
            resume="pi --session ",
        ),
        Format(
            "omp",
            "agent_record.readers.pi.session:PiReader",
            version=2,
            folder=".omp",
            places=("agent/sessions", "agent/archive/sessions", "profiles"),
            moved_places=places.omp_places,
            ignores=matches(r"/\.omp/profiles/[^/]+/(?!agent/(archive/)?sessions/)"),
            resume="omp --resume ",
        ),
        Format(
            "gemini",
            "agent_record.readers.gemini.reader:GeminiReader",
            folder=".gemini",
            places=("tmp",),
            moved_places=places.gemini_places,
            side_files=places.gemini_side_files,
            ignores=matches(r"/\.gemini/tmp/(?![^/]+/chats/)"),
            finds=matches(r"/chats/(session-|[0-9a-f-]{36}/)[^/]+\.json$"),
            resume="gemini --resume ",
        ),
        Format(
            "opencode",
            "agent_record.readers.opencode.reader:OpenCodeReader",
            moved_places=places.opencode_places,
            side_files=places.opencode_side_files,
            finds=matches(r"/(opencode[^/]*\.db|storage/session/[^/]+/ses_[^/]+\.json)$"),
            resume="opencode --session ",
        ),
    ]
