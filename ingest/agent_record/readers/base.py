"""What a reader is, and what it is given."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import msgspec
from xxhash import xxh3_64_hexdigest

from agent_record.facts import AnyFact, Call, Fact, Prompt, Thread
from agent_record.text.paths import checkout_of, within

LineT = TypeVar("LineT")
SideT = TypeVar("SideT")
FactT = TypeVar("FactT", bound=Fact)
ValueT = TypeVar("ValueT")

INTERRUPTED = "[interrupted]"  # the text of an interrupt marker that has none of its own
QUEUED_WITHIN_MS = 100  # a prompt this soon after a turn's end was typed while that turn ran
REMEMBERED = 64

_SKILL_FILE = re.compile(r"(?:^|/)skills/(?:.*/)?([^/]+)/SKILL\.md$|^skill://([^/]+)/?$")


class Unreadable(Exception):
    """Raise it from `Reader.read` to report the line as damaged, and go on to the next."""


class Listed(NamedTuple):
    """A session in a database."""

    id: str
    stamp: str  # differs whenever one of its rows has changed
    modified: int


class Reading:
    """One pass over one file, or over what was appended to it."""

    def __init__(self, path: Path, thread: Thread) -> None:
        self.path = path
        self.thread = thread  # whose transcript this is; keeps all but its facts between passes
        self.others: dict[str, Thread] = {}
        self.unknown_types: Counter[str] = Counter()
        self.unreadable_side_files: list[tuple[Path, str]] = []
        self.needs_whole_file = False
        self.copying = False  # the line being read is history, copied from another thread

    def add(self, fact: AnyFact) -> None:
        self.thread.facts.append(fact)
        if self.copying:
            self.thread.inherited.add(fact.key)

    def saw(self, at: int) -> None:
        if not self.copying:
            self.thread.saw(at)

    def earlier(self, kind: type[FactT], key: str) -> FactT | None:
        """A fact to correct. If an earlier pass yielded it, the file is read again instead."""
        for fact in reversed(self.thread.facts):
            if fact.key == key and isinstance(fact, kind):
                return fact
        self.needs_whole_file = True
        return None

    def other(self, thread_id: str) -> Thread:
        """Another agent that the file says something about."""
        if thread_id not in self.others:
            self.others[thread_id] = Thread(thread_id)
        return self.others[thread_id]

    def side_file(self, path: Path | str, shape: type[SideT]) -> SideT | None:
        """Decode a JSON side file. One that is absent is None; so is a damaged one, reported."""
        path = Path(path)
        try:
            return msgspec.json.decode(path.read_text("utf-8-sig"), type=shape, strict=False)
        except FileNotFoundError:
            return None
        except (OSError, ValueError, RecursionError) as error:
            self.unreadable_side_files.append((path, str(error)))
            return None


class Reader(msgspec.Struct, Generic[LineT]):
    """Turns one file's lines into facts.

    A reader's fields are all of its state. They are stored in the record when the file ends and
    restored when it grows, so they need defaults, must stay small, and hold no transcript text.
    A fact may be yielded again with more in it: the fuller one wins.
    """

    line_type: ClassVar[Any]  # each line is decoded to this by msgspec
    # Every whole line has these keys. They tell it from an object nested in a cut-off line.
    line_keys: ClassVar[frozenset[str]] = frozenset()
    # A field of the wrong type is dropped. That is damage unless it lies in an object whose
    # "type" is not among these.
    known_types: ClassVar[frozenset[str]] = frozenset()
    tables: ClassVar[frozenset[str]] = frozenset()  # the only ones that it may read in a database

    @staticmethod
    def recognises(line: dict[str, Any]) -> bool:
        """Whether this line, one of a file's first, shows the file to be in this format."""
        raise NotImplementedError

    @staticmethod
    def rows(path: str, document: bytes) -> Iterable[tuple[str, bytes]]:
        """A JSON file's rows: each is a lasting id, and JSON that is read as a line would be."""
        return [(xxh3_64_hexdigest(document), document)]

    @staticmethod
    def sessions(db: sqlite3.Connection) -> Iterable[Listed]:
        """A database's sessions. Only those whose stamp has changed are read."""
        raise NotImplementedError

    @staticmethod
    def session_rows(db: sqlite3.Connection, session: str) -> Iterable[tuple[str, bytes]]:
        """One of those sessions, as `rows` gives a file."""
        raise NotImplementedError

    def start(self, out: Reading) -> None:
        """Called before each pass, with the fields as the last pass left them."""

    def read(self, line: LineT, out: Reading) -> None:
        raise NotImplementedError

    def finish(self, out: Reading) -> None:
        """Read side files, and yield what is held back. The file may still grow afterwards:
        the state that is stored is the state from before this call."""

    def state(self) -> Self:
        """What is stored for the next pass, where that is less than the fields hold."""
        return self


def hashed_key(*parts: object) -> str:
    """A key for a fact that has no id: it stands for these parts, and shows none of them."""
    return xxh3_64_hexdigest("\0".join(map(str, parts)).encode())


def remember(recent: dict[str, ValueT], key: str, value: ValueT) -> None:
    """Keep a reader's state small, where an entry may never be asked for."""
    recent[key] = value
    if len(recent) > REMEMBERED:
        del recent[next(iter(recent))]


def note_folder(facts: list[AnyFact], cwd: str | None, project: str | None) -> None:
    """Say where the agent was, unless in its project. A call may name a folder of its own."""
    for fact in facts:
        if type(fact) is Prompt or type(fact) is Call:
            folder = within(cwd or project, fact.cwd) if fact.cwd else cwd or project
            is_moved = folder and checkout_of(folder) != checkout_of(project or "")
            fact.cwd = folder if is_moved else None


def began_before(written: int, began: int | None) -> int:
    """The start that a line claims, unless that is after it or is not in milliseconds."""
    return began if began is not None and written // 2 < began < written else written


def skills_read(path: str | None) -> tuple[str, ...]:
    """The skill, if any, that reading this file loads."""
    if path is None or not (path.endswith("SKILL.md") or path.startswith("skill://")):
        return ()
    found = _SKILL_FILE.search(path.replace("\\", "/"))
    return (found[1] or found[2],) if found else ()
