"""The parts of Qwen Code's files that are read."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta, Raw, Struct, field

from agent_record.facts import Count
from agent_record.readers.genai import Part


class Message(Struct, gc=False):
    parts: list[Part] = []


class Usage(Struct, rename="camel", gc=False):
    prompt_token_count: Count | None = None
    cached_content_token_count: Count | None = None
    candidates_token_count: Count | None = None
    total_token_count: Count | None = None


class Ending(Struct, rename="camel", gc=False):
    status: str | None = None
    error_type: str | None = None
    duration_ms: Count | None = None
    result_display: Raw = Raw()


class Event(Struct, gc=False):
    """Telemetry, which the session's subagents write to its file too."""

    name: str = field(default="", name="event.name")
    prompt_id: str | None = None
    duration_ms: Annotated[float, Meta(ge=0, le=2**40)] | None = None
    model: str | None = None
    call_id: str | None = None
    function_name: str | None = None
    decision: str | None = None
    input_token_count: Count | None = None
    cached_content_token_count: Count | None = None
    total_token_count: Count | None = None


class Payload(Struct, rename="camel", gc=False):
    ui_event: Event | None = None
    phase: Any = None
    raw_command: str | None = None
    sent_to_model: bool | None = None
    display_text: str | None = None
    custom_title: str | None = None


class ForkedFrom(Struct, rename="camel", gc=False):
    session_id: str | None = None


class Line(Struct, rename="camel", gc=False):
    uuid: str | None = None
    parent_uuid: str | None = None
    session_id: str | None = None
    timestamp: datetime | None = None
    type: str = ""
    provenance: str | None = None
    cwd: str | None = None
    version: str | None = None
    git_branch: str | None = None
    agent_id: str | None = None
    agent_name: str | None = None
    subtype: str | None = None
    model: str | None = None
    message: Message | None = None
    usage_metadata: Usage | None = None
    tool_call_result: Ending | None = None
    system_payload: Payload | None = None
    forked_from: ForkedFrom | None = None


class Flags(Struct):
    model: str | None = None


class Metadata(Struct, rename="camel"):
    agent_type: str | None = None
    description: str | None = None
    tool_use_id: str | None = None
    parent_agent_id: str | None = None
    status: str | None = None
    model: str | None = None
    persisted_cli_flags: Flags | None = None
