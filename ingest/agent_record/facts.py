"""What readers yield, and what the record keeps so that link can be run again.

Facts are stored by position: a new field goes last and has a default. Times are milliseconds
since 1970. Readers give whole, unmasked text; `text.prepare` judges, masks and caps it.

A field's type declares its cap and what may be shared of it. One that declares nothing is private.
"""

from enum import Enum, auto
from functools import cache, lru_cache
from typing import Annotated, Any, Literal, NamedTuple, get_args

from msgspec import Meta, Struct
from msgspec.structs import fields
from xxhash import xxh3_64_digest

from agent_record.times import LATEST


class Shared(Enum):
    """What a field lets out at `--text none`, `brief` and `full`. See `share.levels`."""

    STRUCTURE = auto()  # always, as it is
    NAME = auto()  # always, scrubbed like all below
    PLACE = auto()  # from brief
    HEADING = auto()  # its head from brief
    ERROR = auto()  # its first line from brief
    BODY = auto()  # at full
    PRIVATE = auto()  # never


class Cap(NamedTuple):
    """Marks text that a person or a model wrote. It is masked, then cut to this size."""

    kilobytes: int


# Readers use these for a line's numbers too: one that is out of range is then a damaged field.
Count = Annotated[int, Meta(ge=0, le=2**40), Shared.STRUCTURE]
Milliseconds = Annotated[int, Meta(ge=0, le=2 * LATEST), Shared.STRUCTURE]
Time = Annotated[int, Shared.STRUCTURE]
Flag = Annotated[bool, Shared.STRUCTURE]
Id = Annotated[str, Shared.STRUCTURE]  # or a version, or another word of the client's own
Outcome = Annotated[Literal["ok", "failed", "refused"], Shared.STRUCTURE]
Name = Annotated[str, Shared.NAME]  # of a tool or a model
Label = Annotated[str, Shared.NAME, Cap(2)]  # a name that a person or a model may have typed
Place = Annotated[str, Shared.PLACE, Cap(2)]
Heading = Annotated[str, Shared.HEADING, Cap(2)]
Error = Annotated[str, Shared.ERROR, Cap(4)]
Detail = Annotated[str, Shared.BODY, Cap(2)]
Message = Annotated[str, Shared.BODY, Cap(16)]
Nickname = Annotated[str, Shared.STRUCTURE, Cap(2)]  # shared as a digest
# Whole text that a reader gives. text.content takes it off the fact, which is stored without it.
Content = Annotated[str, Shared.PRIVATE]
Size = Count  # bytes of text that the model wrote or was given. Set by text.content if left out


class Fact(Struct, array_like=True, gc=False):
    """Two facts of one type with one key are the same event, in whatever file they are found.

    So a key is a long random id, or has the time or the session in it: see `natural_key`.
    It is never a path or an offset, and holds no transcript text.
    """

    key: Id
    at: Milliseconds


class Prompt(Fact, tag=1):
    """A message that the agent was sent. In a subagent, the first is its brief.

    `origin` is one of:
    typed         by the owner, or by the script that drives the session
    command       a slash command that goes to the model, such as a typed skill
    local         a slash command or shell escape that the client handles itself
    interrupt     the client's interrupt marker
    hook          a Stop hook sending the agent back to work
    instructions  injected text that gives the first task its time and id, and is not shown
    notice        the client waking the agent because background work ended; not shown
    """

    origin: Annotated[
        Literal["typed", "command", "local", "interrupt", "hook", "instructions", "notice"],
        Shared.STRUCTURE,
    ]
    text: Message | None = None
    id: Id | None = None  # the message's own
    turn: Id | None = None
    queued: Flag = False  # typed while a turn ran
    # Set by text.prepare.
    opens_as: Annotated[Literal["correction", "go_ahead"] | None, Shared.STRUCTURE] = None
    cwd: Place | None = None  # the folder that the agent was in
    size: Size | None = None


class Say(Fact, tag=2):
    """Text that the agent said: not thinking, a call or the client's error notice."""

    text: Message | None
    asks: Flag = False  # set by text.prepare
    size: Size | None = None


class Response(Fact, tag=3):
    """One model response, from its first line (`at`) to its last. The four counts are disjoint.

    Yield one even when the client wrote no usage. A count that it did not write is None.
    """

    ended: Milliseconds
    model: Name | None = None
    input: Count | None = None
    cache_read: Count | None = None
    cache_write: Count | None = None
    output: Count | None = None
    floor: Flag = False  # the final output count was never written
    aside: Flag = False  # an advisor's or a compaction's: it costs, but is not the agent's turn
    includes: tuple[Id, ...] = ()  # threads whose usage between `at` and `ended` is in this
    # The part of `cache_write` that is kept, and priced, for an hour.
    cache_write_hour: Annotated[int, Shared.STRUCTURE] = 0
    miss_reason: Name | None = None  # the client's own word for why the cache was missed
    several_requests: Flag = False  # the counts are the sums over a turn, and no one context
    # How it was served, in the price list's words: "speed=fast", "service_tier=priority".
    variant: Id | None = None  # several are separated by spaces
    searches: Count = 0  # web searches that the provider ran, and charges for
    # The client's own figure in US dollars, for a model with no list price.
    stated_cost: Annotated[float | None, Shared.STRUCTURE] = None
    branch: Detail | None = None  # the git branch, if it is no longer the thread's
    is_apart: Flag = False  # only usage, kept outside the transcript. See `combine`


TOKEN_COUNTS = ("input", "cache_read", "cache_write", "output")  # a Response's


class Call(Fact, tag=4):
    """A tool call. Link pairs it with the Result that names its `id`."""

    id: Id
    name: Name
    target: Place | None = None
    detail: Detail | None = None
    shell: Flag = False  # `detail` is a shell command, without the client's own wrapper
    skills: tuple[Label, ...] = ()  # loaded if the call succeeds
    how: Annotated[Literal["model", "read"], Shared.STRUCTURE] = "read"
    agent_type: Label | None = None  # of the subagent that it asks for
    script: Id | None = None  # id of the script call that ran it
    asks_owner: Flag = False  # its time is spent waiting for an answer
    git: Place | None = None  # set by text.prepare
    git_nested: Place | None = None  # set by text.prepare
    awaits_agents: Flag = False  # its time is spent waiting for subagents
    began_running: Flag = False  # `at` is when it ran, which beats when it was asked for
    cwd: Place | None = None  # where it ran, if that is not the thread's project
    input: Annotated[Any, Shared.PRIVATE] = None  # content: its arguments as decoded JSON, or text
    # Content: the change that it asks for, as unified text. A reader that sets `edits` may give a
    # function that makes it, which is not called if the client gives its own.
    diff: Annotated[Any, Shared.PRIVATE] = None
    size: Size | None = None
    input_hash: Count | None = None  # equal for equal inputs. Set by text.content
    is_instant: Flag = False  # a local file tool, which takes no time once it is allowed
    polls: Id | None = None  # id of the call whose process it waits for, or types into
    edits: tuple[Place, ...] = ()  # the files in its diff. Set by text.content


class Result(Fact, tag=5):
    call: Id
    outcome: Outcome = "ok"
    error: Error | None = None  # why it failed or was refused
    code: Name | None = None  # the kind of refusal
    gate: Name | None = None  # the hook that blocked it
    target: Place | None = None  # where only the result names the file
    output: Content | None = None  # `error` stands in for it. See `text.content.binary` for images
    diff: Content | None = None  # the client's own, which beats the call's
    size: Size | None = None
    ran_ms: Milliseconds | None = None  # how long it really ran, where the client times that
    approval_ms: Milliseconds | None = None  # where the client times the permission prompt
    was_asked: Flag | None = None  # whether there was such a prompt, where the client says
    hides_failure: Flag = False  # it is ok, but reports a failure. Set by text.content
    skill_hash: Id | None = None  # of the skill that the call read. Set by text.content
    whole_size: Size | None = None  # of the output, where `output` may be only part of it
    # Set by text.content, from its diff and from what git printed.
    edits: tuple[Place, ...] = ()
    commits: Place | None = None  # their hashes, separated by spaces
    branch: Detail | None = None
    remote: Place | None = None
    pull_request: Place | None = None
    # Where its whole output should be, and is not yet. Like content, it is taken off the fact.
    awaits: Annotated[tuple[str, ...], Shared.PRIVATE] = ()


class Skill(Fact, tag=6):
    """A skill that was loaded without a call."""

    name: Label
    how: Annotated[Literal["user", "preload"], Shared.STRUCTURE]
    skill_hash: Id | None = None  # see `text.content.skill_hash`


class Compaction(Fact, tag=7):
    pass


class Spawn(Fact, tag=8):
    """A line that names a subagent, by thread id or else by `Thread.name`. There may be several."""

    child: Id | None = None
    name: Nickname | None = None
    call: Id | None = None
    agent_type: Label | None = None
    failed: Flag = False
    expects_transcript: Flag = True
    error: Error | None = None


class Gate(Fact, tag=9):
    name: Label
    allowed: Flag
    reason: Annotated[str, Shared.ERROR, Cap(2)] | None = None
    repo: Place | None = None
    whole_second: Flag = False  # it happened at some time within the second `at`


class Verdict(Fact, tag=10):
    verdict: Id
    repo: Place | None = None
    whole_second: Flag = False


class Damage(Fact, tag=11):
    """A line that could not be read whole. `at` is unknown, and 0."""

    detail: Detail | None = None


class Title(Fact, tag=12):
    """A title for whichever thread holds another fact with this key."""

    text: Annotated[str, Shared.PRIVATE, Cap(2)] | None = None


class Anchor(Fact, tag=13):
    """A line that holds nothing else, but that a Title may point to."""


class Thinking(Fact, tag=14):
    """Reasoning that can be read."""

    text: Content | None = None
    size: Size | None = None


class Injection(Fact, tag=15):
    """Text that the client added to the context, and that no Prompt or Result holds."""

    size: Size
    call: Id | None = None  # the call that brought it, as a Skill call brings the skill's body
    skill_hash: Id | None = None  # when it is a skill's body


class PullRequest(Fact, tag=16):
    """The client's own note that the session is working on one."""

    url: Place | None


AnyFact = (
    Prompt
    | Say
    | Response
    | Call
    | Result
    | Skill
    | Compaction
    | Spawn
    | Gate
    | Verdict
    | Damage
    | Title
    | Anchor
    | Thinking
    | Injection
    | PullRequest
)


class EarlierContext(Struct, array_like=True):
    """What responses that a thread no longer holds had left in its context, in tokens."""

    base: int = 0
    total: int = 0  # 0 after a compaction
    output: int = 0  # of the last of them
    at: int = 0
    lasts_an_hour: bool = False  # its cache


class Thread(Struct, omit_defaults=True):
    """What one file says about one agent: a top-level session or a subagent.

    `id` is the client's id. A reader that knows a subagent's top-level session may write
    `<id>@<root>`, and must where subagent ids are not unique; link names the others.
    """

    id: Id = ""
    client: Id | None = None  # None when the file is not this agent's transcript, as a hook log
    parent: Id | None = None  # the thread that the subagent says it runs under
    presumed_parent: Id | None = None  # used when nothing else names one
    call: Id | None = None  # the call that the subagent says started it
    name: Nickname | None = None  # what a Spawn may call it
    agent_type: Label | None = None
    version: Id | None = None
    title: Heading | None = None
    project: Place | None = None
    branch: Detail | None = None
    continues: Id | None = None
    host: Annotated[str, Shared.PRIVATE] | None = None  # set by the store
    at: Time | None = None  # first own line
    ended: Time | None = None  # last own line
    helper: Flag = False  # the client's own warm-up or compaction agent
    failed: Flag = False  # its own metadata says so
    expects_hook_log: Flag = False
    expects_metadata: Flag = False
    has_metadata: Flag = False
    may_lack_preloads: Flag = False
    hooks_logged: Flag = False
    lacks_start: Flag = False  # so its keys may not be those that the whole file gave
    source_gone: Flag = False  # set by the store
    facts: Annotated[list[AnyFact], Shared.STRUCTURE] = []  # in the order written
    inherited: set[Id] = set()  # keys of the facts that the file marks as copied history
    earlier: Annotated[EarlierContext | None, Shared.STRUCTURE] = None  # see `link.context`
    is_retold: Flag = False  # known only from what its parent's file repeats of it
    remote: Place | None = None  # of its repository: see `text.git_output.remote_name`
    # Set by text.prepare, if the project is on this machine: the top of its worktree, and the
    # checkout that this belongs to.
    worktree: Place | None = None
    checkout: Place | None = None

    def saw(self, at: int) -> None:
        """Note the time of one of the agent's own lines."""
        if self.ended is None or at > self.ended:
            self.ended = at
        if self.at is None or at < self.at:
            self.at = at


class Declared(NamedTuple):
    name: str
    shared: Shared | None
    cap: int | None  # in bytes
    default: object


@cache
def declared(holder: type[Struct]) -> tuple[Declared, ...]:
    """Each field of a fact or thread. Undeclared text is masked and capped as a detail is."""
    found = []
    for field in fields(holder):
        marks = _marks(field.type)
        shared = next((mark for mark in marks if type(mark) is Shared), None)
        fallback = Cap(2) if shared is None and str in marks else None
        cap = next((mark for mark in marks if type(mark) is Cap), fallback)
        limit = cap.kilobytes * 1024 if cap else None
        found.append(Declared(field.name, shared, limit, field.default))
    return tuple(found)


def _marks(hint: object) -> list[object]:
    return [hint, *(mark for part in get_args(hint) for mark in _marks(part))]


def step_id(thread: str, key: str) -> str:
    return _id(thread, key).hex()


def content_id(thread: str, fact: AnyFact) -> bytes:
    """What a fact's content is kept under. A call's is its step's id."""
    kind = type(fact)
    return _id(
        thread, fact.key if kind is Call or kind is Result else f"{kind.__name__}:{fact.key}"
    )


def _id(thread: str, key: str) -> bytes:
    """One agent's ids share a prefix, which keeps them together in the index."""
    prefix, salt = _id_prefix(thread)
    return prefix + xxh3_64_digest(salt + key.encode())[:6]


@lru_cache(maxsize=256)
def _id_prefix(thread: str) -> tuple[bytes, bytes]:
    digest = xxh3_64_digest(thread.encode())
    return digest[:2], digest.hex().encode()


def natural_key(client_id: str, context: object) -> str:
    """A long random id stands alone. One that a provider may reuse needs its time or its turn."""
    tail = client_id[-12:]
    if len(client_id) >= 20 and tail.isalnum() and not tail.startswith("0000"):
        return client_id
    return f"{client_id}@{context}"
