"""The parts of Copilot CLI's events that are read."""

from datetime import datetime
from typing import Any

from msgspec import Raw, Struct

from agent_record.facts import Count


class Usage(Struct, rename="camel", gc=False):
    model: str | None = None
    initiator: str | None = None
    input_tokens: Count | None = None
    cache_read_tokens: Count | None = None
    cache_write_tokens: Count | None = None
    output_tokens: Count | None = None


class CompactionUsage(Usage, rename="camel", gc=False):
    """Early versions name the counts otherwise."""

    input: Count | None = None
    cached_input: Count | None = None
    output: Count | None = None

    def __post_init__(self) -> None:
        if self.input_tokens is None:
            self.input_tokens, self.cache_read_tokens = self.input, self.cached_input
        if self.output_tokens is None:
            self.output_tokens = self.output


class Context(Struct, rename="camel", gc=False):
    cwd: str | None = None
    branch: str | None = None
    repository: Any = None
    repository_host: str | None = None


class Request(Struct, rename="camel", gc=False):
    tool_call_id: str | None = None
    name: str = "tool"
    arguments: Any = None


class Answer(Struct, rename="camel", gc=False):
    """A tool's result, or an answer to a permission prompt."""

    content: Any = None
    detailed_content: Raw = Raw()
    kind: str | None = None


class Shell(Struct, rename="camel", gc=False):
    exit_code: int | None = None


class Outcome(Struct, gc=False):
    type: str = ""
    log: str = ""


class Entry(Struct, rename="camel", gc=False):
    """A call's is replaced when it ends, and keeps the time of its start."""

    type: str = ""
    id: str = ""
    timestamp: datetime | None = None
    text: str = ""
    call_id: str | None = None
    name: str = "tool"
    arguments: Any = None
    result: Outcome | None = None


class History(Struct, rename="camel", gc=False):
    session_id: str = ""
    timeline: list[Entry] = []


class Data(Context, rename="camel", gc=False):
    """Every type of event has its own. What several of them name alike is left untyped."""

    tool_call_id: str | None = None
    parent_tool_call_id: str | None = None
    interaction_id: str | None = None
    model: Any = None
    content: Any = None
    # Responses
    tool_requests: list[Request] | None = None
    reasoning_text: str | None = None
    output_tokens: Count | None = None
    chunk_index: int | None = None
    usage: Usage | None = None
    compaction_tokens_used: CompactionUsage | None = None
    # Calls
    tool_name: str | None = None
    arguments: Raw = Raw()
    success: bool | None = None
    result: Answer | str | None = None
    error: Any = None
    shell_execution: Shell | None = None
    is_user_requested: bool | None = None
    request_id: Any = None
    decision_source: str | None = None
    # Prompts and skills
    source: Any = None
    delivery: Any = None
    transformed_content: Raw = Raw()
    is_autopilot_continuation: bool | None = None
    name: Any = None
    trigger: Any = None
    # Subagents
    agent_name: str | None = None
    agent_description: str | None = None
    cancelled: Any = None
    # The session
    session_id: str | None = None
    copilot_version: str | None = None
    selected_model: str | None = None
    new_model: str | None = None
    context: Context | None = None
    info_type: str | None = None
    message: Any = None
    legacy_session: History | None = None


class Event(Struct, rename="camel", gc=False):
    type: str = ""
    data: Data | None = None
    id: str | None = None
    timestamp: datetime | None = None
    agent_id: str | None = None


class UsageRow(Usage, rename="camel", kw_only=True, gc=False):
    """A row of session-store.db, with its columns named as an event's fields are."""

    id: int
    session_id: str
    created_at: datetime
    agent_id: str | None = None
