"""A source knows one kind of storage, and no client. It finds what is new since its cursor."""

import os
import stat
import time
from contextlib import suppress

LINE_SUFFIXES = (".jsonl", ".jsonl.zst", ".jsonl.gz")
DATABASE_SUFFIXES = (".db", ".sqlite", ".sqlite3")
COMMIT_SECONDS = 2  # a commit can be seen this long, at most, after it reached the WAL


def is_database(path: str) -> bool:
    if path.endswith((".json", *LINE_SUFFIXES)):
        return False
    if path.endswith(DATABASE_SUFFIXES):
        return True
    with suppress(OSError):
        if stat.S_ISREG(os.stat(path).st_mode):
            with open(path, "rb") as file:
                return file.read(16) == b"SQLite format 3\0"
    return False


def file_stamp(path: str, status: os.stat_result | None = None) -> str:
    try:
        status = status or os.stat(path)
    except OSError:
        return "-"
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def wal_stamp(database: str) -> str:
    """Without the ctime, which SQLite changes when root reads it."""
    try:
        status = os.stat(f"{database}-wal")
    except OSError:
        return "-"
    is_settled = abs(time.time() - status.st_mtime) > COMMIT_SECONDS
    return f"{status.st_size}:{status.st_mtime_ns}:{is_settled}"
