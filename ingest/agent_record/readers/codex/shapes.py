"""The parts of a rollout's lines that are read."""

import json
from datetime import datetime
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field

from agent_record.facts import Count, Milliseconds
from agent_record.readers.sources.recovery import as_json

ShapeT = TypeVar("ShapeT")


class Part(Struct, gc=False):
    text: str | None = None
    encrypted_content: str | None = None


class Usage(Struct, gc=False):
    input_tokens: Count | None = None
    cached_input_tokens: Count | None = None
    cache_write_input_tokens: Count | None = None
    output_tokens: Count | None = None


class Counters(Struct, gc=False):
    total_token_usage: Usage | None = None
    last_token_usage: Usage | None = None


class ThreadSpawn(Struct):
    parent_thread_id: str | None = None
    agent_path: str | None = None
    agent_nickname: str | None = None
    agent_role: str | None = None


class SubagentSource(Struct):
    thread_spawn: ThreadSpawn | None = None


class Source(Struct):
    subagent: SubagentSource | str | None = None


class Settings(Struct):
    service_tier: str | None = None


class Git(Struct):
    branch: str | None = None
    repository_url: str | None = None


class Change(Struct, gc=False):
    type: str | None = None
    content: str | None = None
    unified_diff: str | None = None
    move_path: str | None = None


class Invocation(Struct, gc=False):
    server: str | None = None
    tool: str | None = None
    arguments: Any = None


class McpResult(Struct, rename="camel", gc=False):
    """An item holds the answer itself. An event holds it under `Ok`, or else has an `Err`."""

    content: Any = None
    structured_content: Any = None
    is_error: bool | None = None
    ok: "McpResult | None" = field(default=None, name="Ok")
    err: Any = field(default=None, name="Err")


class Duration(Struct, gc=False):
    secs: Count = 0
    nanos: Count = 0


class Item(Invocation, gc=False):
    """A paginated file's item. A legacy file's `…_end` events have the same fields."""

    type: str = ""
    id: str | None = None
    content: list[Part] | str | None = None
    source: Source | str | None = None
    status: object = None
    command: list[str] | str | None = None
    cwd: str | None = None
    exit_code: int | None = None
    aggregated_output: str | None = None
    stdout: str | None = None
    stderr: str | None = None
    duration: Duration | float | None = None
    changes: dict[str, Change] | None = None
    invocation: Invocation | None = None
    result: McpResult | str | None = None
    error: object = None
    content_items: Any = None
    action: Any = None
    query: str | None = None
    results: Any = None
    revised_prompt: str | None = None
    path: str | None = None
    kind: str | None = None
    agent_thread_id: str | None = None
    agents_states: object = None


class Payload(Item, gc=False):
    # session_meta and turn_context
    session_id: str | int | None = None
    forked_from_id: str | None = None
    parent_thread_id: str | None = None
    subagent_history_start_ordinal: int | None = None
    originator: str | None = None
    cli_version: str | None = None
    git: Git | None = None
    model: str | None = None
    approval_policy: object = None
    # response_item
    role: str | None = None
    phase: str | None = None
    encrypted_content: str | None = None
    call_id: str | None = None
    name: str | None = None
    namespace: str | None = None
    input: str | None = None
    output: Any = None
    tools: Any = None
    summary: list[Part] | str | None = None
    # event_msg and token_usage_record
    turn_id: str | None = None
    message: str | None = None
    reason: str | None = None
    item: Item | None = None
    started_at_ms: Milliseconds | None = None
    event_id: str | None = None
    thread_settings: Settings | None = None
    new_thread_id: str | None = None
    info: Counters | None = None
    usage: Usage | None = None
    response_id: str | None = None


class Metadata(Struct, gc=False):
    compaction_output: bool = False


class Line(Struct, gc=False):
    type: str = ""
    timestamp: datetime | None = None
    ordinal: int | None = None
    payload: Payload | None = None
    metadata: Metadata | None = None


def text_of(content: str | list[Part] | None) -> str:
    if isinstance(content, list):
        return "\n".join([part.text for part in content if part.text])
    return content or ""


def embedded(text: Any, shape: type[ShapeT]) -> ShapeT | None:
    """Decode JSON that Codex keeps inside a string. The model wrote some, so it may be none."""
    try:
        try:
            return msgspec.json.decode(text, type=shape)
        except msgspec.DecodeError:
            # Only the standard library lets a lone surrogate through.
            return msgspec.json.decode(as_json(json.loads(text)), type=shape)
    except (ValueError, TypeError, RecursionError, msgspec.DecodeError):
        return None
