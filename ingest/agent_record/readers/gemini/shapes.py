"""The fields that are read from a line of a recording, or from a whole `.json` one."""

from datetime import datetime
from typing import Any

from msgspec import Raw, Struct, field

from agent_record.facts import Count
from agent_record.readers import genai


class Part(Struct, gc=False):
    """Calls and results in a message's content repeat its `toolCalls`, and are not read."""

    text: str | None = None
    thought: bool = False
    function_response: Raw = field(name="functionResponse", default=Raw())


Content = str | Part | list[str | Part] | None


class Thought(Struct, gc=False):
    subject: str = ""
    description: str = ""


class Tokens(Struct, gc=False):
    input: Count = 0
    cached: Count = 0
    output: Count = 0
    thoughts: Count | None = None
    tool: Count | None = None


class ToolCall(Struct, gc=False, rename="camel"):
    id: str = ""
    name: str = ""
    args: Any = None
    status: str | None = None
    timestamp: datetime | None = None
    result: str | genai.Part | list[str | genai.Part] | None = None
    result_display: Raw = Raw()
    agent_id: str | None = None


class Remembered(Struct, gc=False):
    """A message in the history that the model will be sent."""

    id: str = ""
    type: str = ""
    timestamp: datetime | None = None
    content: Content = None


class Update(Struct, gc=False):
    summary: str | None = None
    messages: list[Remembered] | None = None


class Line(Remembered, gc=False, rename="camel"):
    session_id: str | None = None
    project_hash: str | None = None
    start_time: datetime | None = None
    kind: str | None = None
    summary: str | None = None
    display_content: Content = None
    thoughts: list[Thought] | None = None
    tokens: Tokens | None = None
    model: str | None = None
    tool_calls: list[ToolCall] | None = None
    update: Update | None = field(name="$set", default=None)
    patch: Raw = field(name="$patch", default=Raw())
    rewind: Raw = field(name="$rewindTo", default=Raw())


class Document(Struct):
    messages: list[Raw] = []


class Identified(Struct):
    id: object = None


class Projects(Struct):
    projects: dict[str, str] = {}
