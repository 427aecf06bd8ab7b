"""The log of gates and verdicts that hooks write. See docs/hooks.md."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import msgspec
from msgspec import UNSET
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from agent_record.facts import Gate, Verdict
from agent_record.readers.base import Reader, Reading, Unreadable, hashed_key
from agent_record.readers.places import HOOK_LOG_NAME
from agent_record.readers.sources.json_lines import open_source
from agent_record.times import from_iso

RECENT_EVENTS = 1000  # equal lines have one time, so they are seldom further apart than this


class LogLine(msgspec.Struct):
    # Untyped, since events that we ignore may use these names for anything.
    v: Any = UNSET
    ts: Any = UNSET
    event: Any = UNSET
    session: Any = UNSET
    agent: Any = UNSET
    cwd: Any = UNSET
    gate: Any = UNSET
    decision: Any = UNSET
    reason: Any = UNSET
    verdict: Any = UNSET
    repo: Any = UNSET


TEXT, OPTIONAL_TEXT = (str,), (str, type(None))
_CODEX_THREAD = r"\w{8}-\w{4}-7\w{3}-\w{4}-\w{12}"  # a subagent of Codex goes by its own id
COMMON = {"ts": TEXT, "session": TEXT, "agent": OPTIONAL_TEXT, "cwd": OPTIONAL_TEXT}
FIELDS = {
    "gate": {**COMMON, "gate": TEXT, "reason": OPTIONAL_TEXT, "repo": OPTIONAL_TEXT},
    "verdict": {**COMMON, "repo": OPTIONAL_TEXT},
}
CHOICES = {"gate": ("decision", ("allow", "deny")), "verdict": ("verdict", ("accept", "return"))}


class HookLogReader(Reader[LogLine], dict=True):
    """Equal lines are separate events, so a key is the line, its occurrence and its log's name."""

    line_type = LogLine
    line_keys = frozenset({"ts", "event", "session"})

    seen: dict[str, tuple[int, int]] = {}  # each line's time, and how often it has occurred
    unsure_until: int = -1  # lines up to this time may have been dropped from `seen`
    last_rotation: int = 0

    @staticmethod
    def recognises(line: dict[str, Any]) -> bool:
        return line.keys() >= {"v", "ts", "event", "session"}

    def start(self, out: Reading) -> None:
        folder = out.path.parent
        self.log = f"/{hashed_key(folder.name)[:8]}" if folder.match("plugins/data/*") else ""
        self.rotated = _rotated_before(out.path)
        rotation = self.rotated[0].stat().st_mtime_ns if self.rotated else 0
        # A new log may begin with the very bytes that the old one held.
        out.needs_whole_file = rotation > self.last_rotation
        self.last_rotation = rotation

    def read(self, line: LogLine, out: Reading) -> None:
        if isinstance(line.session, str) and line.session:
            out.other(line.session).hooks_logged = True
        if not (identity := _identify(line)):
            out.unknown_types[str(line.event)[:40]] += 1
            return
        at, content = identity
        if not self.seen:
            earlier = Counter(_rotated_away(self.rotated, at))
            self.seen = {each: (at, count) for each, count in earlier.items()}
            out.thread.lacks_start = not earlier
        out.needs_whole_file |= at <= self.unsure_until
        out.saw(at)
        occurrence = self.seen.get(content, (at, 0))[1] + 1
        self.seen[content] = at, occurrence
        key, whole_second = f"{content}#{occurrence}{self.log}", "." not in line.ts
        thread = out.other(_thread_id(line))
        if line.event == "gate":
            allowed = line.decision == "allow"
            gate = Gate(key, at, line.gate, allowed, line.reason, line.repo, whole_second)
            thread.facts.append(gate)
        else:
            thread.facts.append(Verdict(key, at, line.verdict, line.repo, whole_second))

    def state(self) -> Self:
        if len(self.seen) <= RECENT_EVENTS:
            return self
        by_time = sorted(self.seen, key=lambda content: self.seen[content][0])
        dropped, *kept = by_time[-RECENT_EVENTS - 1 :]
        unsure_until = max(self.unsure_until, self.seen[dropped][0])
        return replace(self, seen={key: self.seen[key] for key in kept}, unsure_until=unsure_until)


def _thread_id(line: LogLine) -> str:
    if line.agent and not re.fullmatch(_CODEX_THREAD, line.agent):
        return f"{line.agent}@{line.session}"
    return str(line.agent or line.session)


def _rotated_before(log: Path) -> list[Path]:
    """The older files of this log, the newest first."""

    def age(path: Path) -> tuple[bool, int, str]:
        return path.name == "events.jsonl", path.stat().st_mtime_ns, path.name

    files = [each for each in log.parent.glob("events*") if re.fullmatch(HOOK_LOG_NAME, each.name)]
    files = sorted(filter(Path.is_file, files), key=age, reverse=True)
    return files[files.index(log) + 1 :] if log in files else []


def _rotated_away(files: list[Path], at: int) -> Iterator[str]:
    """The lines of this very time with which the older files end."""
    for path in files:
        events = []
        with suppress(Unreadable, OSError, EOFError), open_source(str(path)) as source:
            for line in deque(source.file, RECENT_EVENTS):
                with suppress(Unreadable, ValueError, OverflowError, RecursionError):
                    events.append(_identify(msgspec.json.decode(line, type=LogLine)))
        times = [event[0] for event in events if event] or [at]
        began_earlier, is_numbered = min(times) < at, re.search(r"\d", path.name)
        if max(times) <= at and (began_earlier or is_numbered):  # else it is a copy
            yield from (event[1] for event in events if event and event[0] == at)
        if began_earlier:
            return


def _identify(line: LogLine) -> tuple[int, str] | None:
    """The time and a hash of a gate or verdict, whose fixed words may be in any case."""
    if not (line.event and isinstance(line.event, str)):
        raise Unreadable("its event is missing or is not text")
    line.event = _word(line.event)
    if line.event not in ("gate", "verdict"):
        return None
    _check(line)
    try:
        at = from_iso(line.ts)
    except ValueError:
        raise Unreadable("its ts is not an ISO 8601 time") from None
    return at, xxh3_64_hexdigest(msgspec.json.encode(replace(line, v=1, ts=at)))


def _word(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _check(line: LogLine) -> None:
    if line.v not in (1, "1"):
        raise Unreadable("its v is not 1")
    for name, types in FIELDS[line.event].items():
        value = getattr(line, name)
        if not isinstance(value, types):
            raise Unreadable(f"its {name} is missing or is not text")
    if not line.session:
        raise Unreadable("its session is empty")
    name, choices = CHOICES[line.event]
    setattr(line, name, _word(getattr(line, name)))
    if getattr(line, name) not in choices:
        raise Unreadable(f"its {name} is not {' or '.join(choices)}")
