"""The fields that are read from a session's rows, under the names of both 1.x and 2.x."""

from typing import Any

from msgspec import UNSET, Raw, Struct, field

from agent_record.facts import Count, Milliseconds


class Times(Struct, gc=False):
    created: Milliseconds | None = None
    streamed: Milliseconds | None = None
    ran: Milliseconds | None = None
    completed: Milliseconds | None = None
    start: Milliseconds | None = None
    end: Milliseconds | None = None


class Cache(Struct, gc=False):
    read: Count = 0
    write: Count = 0


class Tokens(Struct, gc=False):
    input: Count = 0
    output: Count = 0
    reasoning: Count = 0
    total: Count | None = None
    cache: Cache = field(default_factory=Cache)


class Metadata(Struct, gc=False):
    """Anyone can add a tool, so any of these can hold any type."""

    exit: object = UNSET
    timeout: object = None
    diff: object = None
    files: object = None
    exists: object = None
    output_path: object = field(name="outputPath", default=None)
    truncated: object = None
    session_1: object = field(name="sessionId", default=None)
    session_2: object = field(name="sessionID", default=None)
    child: object = field(name="childID", default=None)
    state: object = None


class Error(Struct, gc=False):
    name: str | None = None
    type: str | None = None
    message: str | None = None


class State(Struct, gc=False):
    status: str | None = None
    input: Any = None
    output: str | None = None
    content: Any = None
    error: str | Error | None = None
    attachments: list[dict[str, Any]] | None = None
    metadata: Metadata | None = None
    time: Times | None = None


class Block(Struct, gc=False):
    """A part of a 1.x message, or an item of a 2.x one's content."""

    type: str = ""
    text: str = ""
    synthetic: bool | None = None
    ignored: bool | None = None
    time: Times | None = None
    id: str = ""
    call_id: str = field(name="callID", default="")
    tool: str = ""
    name: str = ""
    state: State | None = None
    tokens: Tokens | None = None
    cost: float | None = None
    prompt: str = ""
    command: str | None = None


class Model(Struct, gc=False):
    id: str | None = None


class Folders(Struct, gc=False):
    cwd: str | None = None


class Message(Struct, gc=False):
    role: str = ""
    time: Times = field(default_factory=Times)
    agent: str | None = None
    mode: str | None = None
    path: Folders | None = None
    location: Any = None
    model_id: str | None = field(name="modelID", default=None)
    provider_id: str = field(name="providerID", default="")
    model: Model | None = None
    tokens: Tokens | None = None
    cost: float | None = None
    error: Error | None = None
    summary: Raw = Raw()  # true on a compaction's response; on a prompt, the turn's diffs
    content: list[Block] = []
    text: str = ""
    command: str = ""
    status: str | None = None
    name: str | None = None
    skills: list[dict[str, Any]] | None = None
    metadata: Metadata | None = None


class Session(Struct, gc=False):
    title: str | None = None
    directory: str | None = None
    version: str | None = None
    agent: str | None = None
    parent: str | None = field(name="parentID", default=None)
    fork_of: str | None = None
    time: Times = field(default_factory=Times)


class SessionRow(Struct, tag_field="row", tag="session"):
    id: str
    data: Session


class MessageRow(Struct, tag_field="row", tag="message"):
    id: str
    data: Message
    of: str | None = None  # its type, in 2.x


class PartRow(Struct, tag_field="row", tag="part"):
    id: str
    data: Block
    of: str  # its message


Row = SessionRow | MessageRow | PartRow
