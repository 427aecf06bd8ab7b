"""The parts of a Grok session's files that are read."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta, Raw, Struct, field

from agent_record.facts import Count
from agent_record.readers.tool_output import base64_binary, output_text


class Replacement(Struct, gc=False):
    old_string: str = ""
    new_string: str = ""
    old_line: int | None = None
    new_line: int | None = None
    line_prefix: str = ""
    context_before: str = ""
    context_after: str = ""


class Shown(Struct, rename={"text": "displayText", "skill": "displayAsSkill"}, gc=False):
    text: str | None = None
    skill: bool = False
    bash_command: str | None = None
    details: list[Replacement] | None = None


class Block(Struct, rename="camel", gc=False):
    text: str | None = None
    data: object = None
    mime_type: str | None = None
    path: str | None = None  # of an edited file
    old_text: str | None = None
    new_text: str | None = None
    content: "Block | None" = None
    shown: Shown | None = field(default=None, name="_meta")


class Tool(Struct, gc=False):
    name: str | None = None


class Marks(Struct, rename="camel", gc=False):
    model_id: str | None = None
    prompt_index: int | None = None
    interjection: bool = False
    hide_from_scrollback: bool = False
    bash_mode: bool = field(default=False, name="bash_mode")
    tool: Tool | None = field(default=None, name="x.ai/tool")


class ToolOutput(Struct, gc=False):
    type: object = None
    exit_code: object = None
    signal: object = None
    timed_out: object = None
    subagent_id: object = None
    text: object = None
    output_for_prompt: object = None
    truncated: object = None
    output_file: object = None


class Usage(Struct, rename="camel"):
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cached_read_tokens: Count | None = None
    cache_creation_tokens: Count | None = None
    model_calls: int | None = None
    cost_usd_ticks: Annotated[int, Meta(ge=0)] | None = None  # ten billion to the dollar
    num_turns: int | None = None
    model_usage: "dict[str, Usage] | None" = None


class Update(Struct, gc=False):
    kind: str = field(default="", name="sessionUpdate")
    marks: Marks | None = field(default=None, name="_meta")
    content: Block | list[Block] | str | None = None
    call_id: str | None = field(default=None, name="toolCallId")
    given: Any = field(default=None, name="rawInput")
    output: Raw = field(default=Raw(), name="rawOutput")  # each update can repeat all of it
    title: str | None = None
    status: object = None
    stop_reason: str | None = None
    usage: Usage | None = None
    tool_call_id: str | None = None
    child_session_id: str | None = None
    subagent_type: str | None = None
    description: str | None = None
    error: object = None


class Event(Struct, rename="camel", gc=False):
    event_id: str | None = None
    agent_timestamp_ms: int | None = None
    cancellation_category: str | None = None


class Params(Struct, rename="camel", gc=False):
    session_id: str | None = None
    update: Update | None = None
    event: Event = field(default_factory=Event, name="_meta")


class Line(Struct, gc=False):
    timestamp: float | None = None
    params: Params | None = None


class Permission(Struct, gc=False):
    """A line of events.jsonl."""

    ts: datetime
    wait_ms: Count


class Place(Struct):
    cwd: str | None = None


class Summary(Struct):
    info: Place | None = None
    generated_title: str | None = None
    head_branch: str | None = None
    git_remotes: list[object] | None = None
    agent_name: str | None = None
    session_kind: str | None = None
    parent_session_id: str | None = None


class SubagentMeta(Struct):
    parent_session_id: str | None = None
    subagent_type: str | None = None
    description: str | None = None
    status: str | None = None


def text_of(update: Update) -> str:
    if isinstance(update.content, list):
        blocks = [block.content or block for block in update.content]
        return output_text(
            [block.text or base64_binary(block.mime_type, block.data) for block in blocks]
        )
    return (update.content.text if isinstance(update.content, Block) else update.content) or ""
