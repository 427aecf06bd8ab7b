"""Compares the files found with the record's sources. It opens only a database that has changed."""

import os
import re
import sqlite3
from bisect import bisect_left
from collections.abc import Container, Iterable
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from xxhash import xxh3_64_hexdigest, xxh3_128_digest

from agent_record.readers.places import is_hook_log
from agent_record.readers.plugins import Format, formats
from agent_record.readers.sources import file_stamp, is_database, wal_stamp
from agent_record.sync.discover import Found, Problem, Unread

if TYPE_CHECKING:
    from agent_record.readers.base import Listed

DEVICE_BITS = (1 << 63) - 1  # what SQLite can store
FILE_BYTES = 32 * 1024  # what opening a file costs, in bytes read
NEWEST_BYTES = 2 * 1024 * 1024
SLOW_FILE_BYTES = 32 * 1024 * 1024  # a page is shown before a larger one is read
COPY_SECONDS, MOST_ASKED, TAIL_BYTES = 600, 5000, 16 * 1024

_TIMESTAMP = re.compile(rb'"timestamp": ?"([^"]+)"')


class StoredSource(NamedTuple):
    id: int
    format: str | None
    stamp: str
    device: int
    problem: str | None
    has_content: bool
    awaited: bytes | None


class InDatabase(NamedTuple):
    database: str
    session: str
    stamp: str


class Changed(NamedTuple):
    path: str  # a session in a database has the database's, then its id
    size: int
    modified: float
    source: int | None
    inside: InDatabase | None = None


class Changes(NamedTuple):
    to_read: list[Changed]
    deleted: list[int]
    problems: list[Problem]  # of files that have not changed since
    databases: dict[str, tuple[str, str]]  # the format and stamp of each that has changed
    bytes_left: int = 0  # changed as well, and left for the next ingest

    def __bool__(self) -> bool:
        return bool(self.to_read or self.deleted or self.databases)

    def newest(self) -> "Changes":
        """Only as much as can be read while a server starts, if there is much more."""
        if sum(each.size + FILE_BYTES for each in self.to_read) < 4 * NEWEST_BYTES:
            return self
        # A hook log is always among the newest, and can outweigh many transcripts.
        quick = (each for each in self.to_read if each.size <= SLOW_FILE_BYTES)
        chosen = _by_last_line([each for each in quick if not is_hook_log(each.path)])
        costs = list(accumulate(each.size + FILE_BYTES for each in chosen))
        del chosen[bisect_left(costs, NEWEST_BYTES) + 1 :]
        left = sum(each.size for each in self.to_read) - sum(each.size for each in chosen)
        return self._replace(to_read=chosen, databases={}, bytes_left=left) if left else self


def stamp(path: str, status: os.stat_result | None, format_name: str | None) -> str:
    """Differs whenever reading the file again could give other facts."""
    own = file_stamp(path, status)
    known = formats().get(format_name or "")
    if is_database(path):
        own += f" {wal_stamp(path)}"
    elif known and known.side_files:
        own += f" {xxh3_64_hexdigest(' '.join(map(file_stamp, known.side_files(path))).encode())}"
    versions = [known] if known else formats().values()
    return " ".join([own, *[f"{each.name}{each.version}" for each in versions]])


def has_arrived(awaited: bytes | None) -> bool:
    """Whether a whole output, whose file was not there when its result was read, is there now."""
    return awaited is not None and any(map(os.path.isfile, awaited.split(b"\0")))


def hidden_path(path: bytes) -> bytes:
    """What stands for the path of a forgotten transcript, so that it is not read every time."""
    return b"\0" + xxh3_128_digest(path)


def find_changes(
    db: sqlite3.Connection, found: Found, settled: Container[str] = (), *, refills: bool
) -> Changes:
    """With `refills`, a file whose content is not all kept counts as changed."""
    comparison = _Comparison(db, refills)
    for path, status in sorted(found.files.items()):
        if is_database(path):
            comparison.database(path, status)
        else:
            comparison.file(path, status, is_settled=path in settled)
    comparison.find_deleted(found.places)
    return comparison.changes._replace(to_read=_newest_first(comparison.changes.to_read))


class _Comparison:
    def __init__(self, db: sqlite3.Connection, refills: bool) -> None:
        rows = db.execute(f"select path, {', '.join(StoredSource._fields)} from _sources")
        self._unseen = {row[0]: StoredSource._make(row[1:]) for row in rows}
        self._refills = refills
        self.changes = Changes([], [], [], {})

    def file(self, path: str, status: os.stat_result, *, is_settled: bool) -> None:
        last = self._take(path)
        is_same = last and (is_settled or last.stamp == stamp(path, status, last.format))
        if not (last and is_same and self._is_whole(last)):
            changed = Changed(path, status.st_size, status.st_mtime, last.id if last else None)
            self.changes.to_read.append(changed)
        elif last.problem:
            kind = Problem if last.format else Unread
            self.changes.problems.append(kind(path, last.problem))

    def database(self, path: str, status: os.stat_result) -> None:
        """Each session in it is a source, and the file's own stamp spares listing them."""
        own, inside = self._take(path), os.fsencode(os.path.join(path, ""))
        held = [key for key in self._unseen if key.startswith(inside)]
        is_same = own and own.stamp == stamp(path, status, own.format)
        if not (is_same and all(self._is_whole(self._unseen[key]) for key in held)):
            try:
                self._sessions(path, status)
                return
            except Exception as error:  # it costs only this file
                self.changes.problems.append(Unread(path, cause_of(error)))
        for key in held:
            self._unseen.pop(key, None)

    def _sessions(self, path: str, status: os.stat_result) -> None:
        known, own_stamp, sessions = _listing(path, stamp(path, status, None))
        self.changes.databases[path] = known.name, own_stamp
        for session in sessions:
            digest = xxh3_64_hexdigest(session.stamp.encode())
            inside = InDatabase(path, session.id, f"{digest} {known.name}{known.version}")
            last = self._take(own := f"{path}{os.sep}{session.id}")
            if not (last and last.stamp == inside.stamp and self._is_whole(last)):
                size, source = status.st_size // len(sessions), last.id if last else None
                changed = Changed(own, size, session.modified / 1000, source, inside)
                self.changes.to_read.append(changed)

    def find_deleted(self, places: list[str]) -> None:
        holders = {place: os.path.dirname(place) for place in filter(is_database, places)}
        present = [place for place in places if os.path.exists(holders.get(place, place))]
        folders = tuple(os.fsencode(os.path.join(place, "")) for place in present)
        for key, last in self._unseen.items():
            if key.startswith(folders) and _is_deleted(key, last.device):
                self.changes.deleted.append(last.id)

    def _take(self, path: str) -> StoredSource | None:
        key = os.fsencode(path)
        return self._unseen.pop(key, None) or self._unseen.pop(hidden_path(key), None)

    def _is_whole(self, last: StoredSource) -> bool:
        has_content = last.has_content or not self._refills
        return bool(last.stamp) and has_content and not has_arrived(last.awaited)


@lru_cache(maxsize=8)
def _listing(path: str, _stamp: str) -> tuple[Format, str, list["Listed"]]:
    """An ingest compares twice: before it takes the lock, and after."""
    from agent_record.readers.sources.database import open_database

    with open_database(path) as database:
        known = database.format()
        # Stamped first, so that whatever is written while we read is seen as a change.
        return known, stamp(path, None, known.name), database.sessions(known)


def cause_of(error: Exception) -> str:
    """Why a file was not read."""
    from agent_record.readers.base import Unreadable

    if isinstance(error, Unreadable):
        return str(error)
    if isinstance(error, OSError):
        return f"it cannot be read: {error.strerror or error}"
    return f"its reader failed: {type(error).__name__}: {error}"


def _newest_first(changed: Iterable[Changed]) -> list[Changed]:
    """Given in order of path. A transcript stays with the files in the folder of its own name."""
    groups: list[list[Changed]] = []
    folder = "\0"
    for each in changed:
        if not each.path.startswith(folder):
            folder = each.path.partition(".jsonl")[0] + os.sep
            groups.append([])
        groups[-1].append(each)
    groups.sort(key=lambda group: -max([each.modified for each in group]))
    return [each for group in groups for each in group]


def _by_last_line(changed: list[Changed]) -> list[Changed]:
    """A history that was copied has the copy's times, so the newest files are asked for theirs."""
    since = max((each.modified for each in changed), default=0) - COPY_SECONDS
    copied = [each for each in changed if each.modified > since and each.size]
    copied = [each for each in copied if each.path.endswith(".jsonl")]
    times: dict[str, float] = {}
    for each in copied[:MOST_ASKED]:
        with suppress(OSError, ValueError, IndexError), open(each.path, "rb", 0) as file:
            file.seek(max(0, each.size - TAIL_BYTES))
            written = _TIMESTAMP.findall(file.read(TAIL_BYTES))[-1]
            times[each.path] = datetime.fromisoformat(written.decode()).timestamp()
    unknown = dict.fromkeys((each.path for each in copied), min(times.values(), default=since))
    times = unknown | times
    dated = (each._replace(modified=times.get(each.path, each.modified)) for each in changed)
    return _newest_first(sorted(dated))


def _is_deleted(path: bytes, device: int) -> bool:
    """As against out of reach: in an unreadable folder, or on a drive that is unplugged."""
    missing = path
    while True:
        try:
            status = os.stat(path)
            if path == missing:
                return False
            return status.st_dev & DEVICE_BITS == device or bool(os.listdir(path))
        except (FileNotFoundError, NotADirectoryError):
            if os.path.islink(path) or _is_usual_place(Path(os.fsdecode(path))):
                return False
            path = os.path.dirname(path)
        except OSError:
            return False


def _is_usual_place(folder: Path) -> bool:
    known = formats().values()
    return any(folder.match(f"{each.folder}/{place}") for each in known for place in each.places)
