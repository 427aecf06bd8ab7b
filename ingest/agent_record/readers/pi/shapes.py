"""The parts of a pi or omp session's entries that are read."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta, Struct, field

from agent_record.facts import Count, Milliseconds

Duration = Annotated[float, Meta(ge=0, le=2**40)]


class Block(Struct, rename="camel", gc=False):
    type: str = ""
    text: str | None = None
    thinking: str | None = None
    data: object = None
    mime_type: str | None = None
    id: str | None = None
    name: str | None = None
    arguments: Any = None


class CacheWrites(Struct, gc=False):
    ephemeral1h: Count | None = None


class ServerTools(Struct, rename="camel", gc=False):
    web_search: Count | None = None


class Cost(Struct, gc=False):
    total: float | None = None


class Usage(Struct, rename="camel", gc=False):
    input: Count | None = None
    cache_read: Count | None = None
    cache_write: Count | None = None
    output: Count | None = None
    cache_write_hour: Count | None = field(default=None, name="cacheWrite1h")  # pi's
    cttl: CacheWrites | None = None  # omp's
    server: ServerTools | None = None
    cost: Cost | float | None = None


class Details(Struct, rename="camel", gc=False):
    """An entry's `details` or `data`. Extensions write their own, so these can hold any type."""

    tool_call_id: object = None
    path: object = None
    name: object = None
    prompt: object = None
    args: object = None
    progress: object = None
    results: object = None
    jobs: object = None
    diff: object = None
    patch: object = None
    per_file_results: object = None
    wall_time_ms: object = None
    meta: object = None


class BackgroundJob(Struct, rename="camel"):
    """What omp reports of a subagent, or of a command in the background."""

    id: str | None = None
    job_id: str | None = None
    type: str = "task"
    agent: str | None = None
    status: str | None = None
    exit_code: int | None = None
    aborted: bool | None = None


class NestedCall(Struct, rename="camel"):
    id: str = ""
    name: str = ""
    arguments: Any = None
    status: str | None = None
    duration_ms: Duration | None = None
    error: str | None = None


class NestedCalls(Struct):
    calls: tuple[NestedCall, ...] = ()


class Message(Struct, rename="camel", gc=False):
    role: str = ""
    content: list[Block] | str | None = None
    timestamp: Milliseconds | None = None
    attribution: str | None = None
    steering: bool | None = None
    synthetic: bool | None = None
    model: str | None = None
    usage: Usage | None = None
    stop_reason: str | None = None
    tool_call_id: str | None = None
    tool_name: str | None = None
    is_error: bool | None = None
    details: Details | str | list[Any] | float | bool | None = None
    duration_ms: Duration | None = None
    nested_calls: NestedCalls | None = None
    command: str | None = None
    output: object = None
    exclude_from_context: bool | None = None


class Entry(Struct, rename="camel", gc=False):
    type: str = ""
    id: str | None = None
    timestamp: datetime | None = None
    message: Message | None = None
    # The title line and the header
    title: str | None = None
    updated_at: datetime | None = None
    cwd: str | None = None
    parent_session: str | None = None
    branched_from: str | None = None
    thinking_level: str | None = None
    # Other entries
    name: str | None = None
    model: str | None = None
    model_id: str | None = None
    service_tier: str | dict[str, str | None] | None = None  # later, one for each maker
    usage: Usage | None = None
    agent: str | None = None
    custom_type: str | None = None
    content: Any = None
    details: Details | str | list[Any] | float | bool | None = None
    data: Details | str | list[Any] | float | bool | None = None


def text_of(content: list[Block] | str | None) -> str:
    if isinstance(content, list):
        return "\n".join([block.text for block in content if block.text and block.type == "text"])
    return content or ""
