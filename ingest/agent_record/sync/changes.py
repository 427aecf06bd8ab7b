"""Compares the files found with the record's sources, without opening any of them."""

import os
import sqlite3
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_128_digest

from agent_record.readers.plugins import formats
from agent_record.sync.discover import Found, Problem, Unread

DEVICE_BITS = (1 << 63) - 1  # what SQLite can store


class Stored(NamedTuple):
    id: int
    format: str | None
    stamp: str
    device: int
    problem: str | None
    has_content: bool


class Changed(NamedTuple):
    path: str
    size: int
    source: int | None


class Changes(NamedTuple):
    to_read: list[Changed]
    deleted: list[int]
    problems: list[Problem]  # of files that have not changed since


def stamp(path: str, status: os.stat_result, format_name: str | None) -> str:
    """Differs whenever reading the file again could give other facts."""
    own = file_stamp(path, status)
    known = formats().get(format_name or "")
    if known is None:
        return f"{own} {' '.join(f'{each.name}{each.version}' for each in formats().values())}"
    sides = [file_stamp(side) for side in known.side_files(path)] if known.side_files else []
    return f"{own} {known.version} {' '.join(sides)}"


def file_stamp(path: str, status: os.stat_result | None = None) -> str:
    try:
        status = status or os.stat(path)
    except OSError:
        return "-"
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def hidden_path(path: bytes) -> bytes:
    """What stands for the path of a forgotten transcript, so that it is not read every time."""
    return b"\0" + xxh3_128_digest(path)


def find_changes(
    db: sqlite3.Connection, found: Found, settled: Container[str] = (), *, refills: bool
) -> Changes:
    """With `refills`, a file whose content is not all kept counts as changed."""
    rows = db.execute(f"select path, {', '.join(Stored._fields)} from _sources")
    sources = {row[0]: Stored._make(row[1:]) for row in rows}
    changes = Changes([], [], [])
    for path in sorted(found.files):
        status, key = found.files[path], os.fsencode(path)
        last = sources.pop(key, None) or sources.pop(hidden_path(key), None)
        if (
            last is None
            or (refills and not last.has_content)
            or (path not in settled and last.stamp != stamp(path, status, last.format))
        ):
            changes.to_read.append(Changed(path, status.st_size, last.id if last else None))
        elif last.problem:
            changes.problems.append((Problem if last.format else Unread)(path, last.problem))
    present = [os.fsencode(place) for place in found.places if os.path.exists(place)]
    folders = tuple(os.path.join(place, b"") for place in present)
    for key, last in sources.items():
        if key.startswith(folders) and _is_deleted(key, last.device):
            changes.deleted.append(last.id)
    return changes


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
