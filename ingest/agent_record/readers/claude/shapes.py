"""The fields of Claude Code's files that we use. All others are skipped undecoded."""

from datetime import datetime
from typing import Any

from msgspec import Raw, Struct, field

from agent_record.facts import Count

CONVERSATION = frozenset({"user", "assistant", "system", "attachment"})
BOOKKEEPING = frozenset({
    "agent-color", "agent-name", "agent-setting", "ai-title", "api-request", "api-request-blob",
    "api-request-route", "api-request-shape", "atis-latch", "bridge-session", "call-started",
    "cost-state", "custom-title", "declined-call", "file-history-delta", "file-history-snapshot",
    "fork-context-ref", "last-prompt", "mode", "permission-mode", "pr-link", "progress",
    "queue-operation", "summary", "tools-used", "worktree-state",
})  # fmt: skip
PARTS = frozenset({"message", "text", "tool_use", "tool_result", "queued_command"})


class Block(Struct, gc=False):
    type: str = ""
    text: str | None = None
    thinking: str | None = None
    id: str | None = None
    name: str | None = None
    input: dict[str, Any] | None = None
    tool_use_id: str | None = None
    is_error: bool | None = None
    content: Any = None


class CacheCreation(Struct, gc=False):
    ephemeral_1h_input_tokens: Count | None = None


class ServerToolUse(Struct, gc=False):
    web_search_requests: Count | None = None


class Usage(Struct, gc=False):
    input_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_creation: CacheCreation | None = None
    iterations: "list[Iteration] | None" = None
    server_tool_use: ServerToolUse | None = None
    speed: str | None = None
    service_tier: str | None = None
    inference_geo: str | None = None


class Iteration(Usage, gc=False):
    type: str | None = None
    model: str | None = None


class MissReason(Struct, gc=False):
    type: str | None = None


class Diagnostics(Struct, gc=False):
    cache_miss_reason: MissReason | None = None


class Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: str | list[Block] | None = None
    stop_reason: str | None = None
    usage: Usage | None = None
    diagnostics: Diagnostics | None = None


class ToolUseResult(Struct, gc=False, rename="camel"):
    # Untyped, since any tool may use these names for anything.
    stdout: Raw = Raw()
    file_path: Any = None
    structured_patch: Raw = Raw()
    persisted_output_size: Any = None
    duration_ms: Any = None
    duration_seconds: Any = None
    agent_id: Any = None
    agent_type: Any = None


class Hunk(Struct, gc=False, rename="camel"):
    lines: list[str]
    old_start: int
    new_start: int


class Permission(Struct, gc=False, rename="camel"):
    source: str | None = None
    reason_type: str | None = None


class Progress(Struct, gc=False, rename="camel"):
    type: str = ""
    status: Any = None
    elapsed_time_seconds: Count | None = None
    agent_id: str | None = None
    message: "Line | str | None" = None


class Origin(Struct, gc=False):
    kind: str | None = None


class Attachment(Struct, gc=False, rename="camel"):
    type: str = ""
    prompt: str | list[Block] | None = None
    command_mode: str | None = None
    origin: Origin | None = None
    is_meta: bool | None = None
    # What the model is shown is only measured.
    content: Raw = Raw()
    text: Raw = Raw()
    snippet: Raw = Raw()
    files: Raw = Raw()
    skills: Raw = Raw()
    added_lines: Raw = Raw()
    added_blocks: Raw = Raw()
    hook_event: Any = None


class ForkedFrom(Struct, gc=False, rename="camel"):
    session_id: str | None = None


class Line(Struct, gc=False, rename="camel"):
    # Roughly in the order written, which is the order in which msgspec looks for them.
    parent_uuid: str | None = None
    is_sidechain: bool | None = None
    agent_id: str | None = None
    prompt_id: str | None = None
    type: str = ""
    message: Message | None = None
    uuid: str | None = None
    timestamp: datetime | None = None
    tool_use_result: ToolUseResult | list[Raw] | str | float | bool | None = None
    cwd: str | None = None
    session_id: str | None = None
    version: str | None = None
    git_branch: str | None = None
    process_session: str | None = field(default=None, name="session_id")
    forked_from: ForkedFrom | None = None
    origin: Origin | None = None
    prompt_source: str | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    source_call: str | None = field(default=None, name="sourceToolUseID")
    tool_denial_kind: str | None = None
    permission_decision: Permission | None = None
    attachment: Attachment | None = None
    rendered: Raw = Raw()
    data: Progress | None = None
    progress_of: str | None = field(default=None, name="parentToolUseID")
    tool_use_id: str | None = None
    subtype: str | None = None
    content: Any = None
    operation: str | None = None
    reason: Any = None
    ai_title: str | None = None
    custom_title: str | None = None
    agent_name: str | None = None
    summary: Any = None
    leaf_uuid: str | None = None
    pr_url: str | None = None


class Metadata(Struct, rename="camel"):
    agent_type: str | None = None
    description: str | None = None
    tool_use_id: str | None = None
    parent_agent_id: str | None = None
    name: str | None = None
