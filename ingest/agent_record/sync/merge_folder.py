"""Merges the snapshots in a folder that others write to, and that may still be arriving."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from agent_record.errors import UserError
from agent_record.readers.sources import DATABASE_SUFFIXES
from agent_record.store import content_file, files
from agent_record.sync.merge import check_inputs, merge

_ITS_OWN_FAULTS = ("no_record", "not_a_record", "newer_record", "damaged_record")
Stamp = list[tuple[int, ...]]


class Inbox:
    """Each file is merged whole or not at all, and is tried again once it has changed."""

    def __init__(self, db: Path, tell: Callable[[str], None], *, with_content: bool) -> None:
        self._db, self._tell, self._with_content = db, tell, with_content
        self._tried: dict[Path, Stamp] = {}

    def take(self, paths: Iterable[Path]) -> list[Path]:
        """Returns the files that were merged. A path is a file, or a folder of them."""
        merged = []
        for path in (file for each in paths for file in _files_in(each)):
            stamp = _stamp(path)
            if stamp == self._tried.get(path) or path.resolve() == self._db.resolve():
                continue
            self._tried[path] = stamp
            content = content_file.content_path(path)
            needed = [path, content] if self._with_content and content.exists() else [path]
            if not all(os.access(each, os.R_OK) for each in needed):
                self._tell(f"Left {path} for later: you may not read it. Its owner can chmod it.")
            elif not all(map(_is_whole, needed)):
                self._tell(f"Left {path} for later: it is not whole, as if still being copied.")
            elif self._merge(path, stamp):
                merged.append(path)
        return merged

    def _merge(self, path: Path, stamp: Stamp) -> bool:
        with files.writing(self._db, self._tell) as record:
            try:
                check_inputs([path])
                merge(record, [path], self._tell, with_content=self._with_content)
                return True
            except (UserError, sqlite3.DatabaseError, OSError) as error:
                record.rollback()
                if isinstance(error, UserError) and error.code in _ITS_OWN_FAULTS:
                    self._tell(f"Passed over {path}. {error.cause}")
                elif _stamp(path) == stamp:  # or else it was replaced while it was read
                    raise
                return False


def _files_in(path: Path) -> Iterator[Path]:
    """Programs that copy files keep their drafts under hidden names."""
    if path.is_file():
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if name.endswith(DATABASE_SUFFIXES) and not name.startswith("."):
                yield Path(folder, name)


def _stamp(path: Path) -> Stamp:
    found: Stamp = []
    for each in (path, Path(f"{path}-wal"), content_file.content_path(path)):
        with suppress(OSError):
            status = each.stat()
            found.append((status.st_size, status.st_mtime_ns, status.st_ino, status.st_mode))
    return found


def _is_whole(path: Path) -> bool:
    """A copy may have its full size from the start, so every page is looked at."""
    try:
        with closing(files.open_unchanged(path)) as db:
            return path.stat().st_size > 0 and not files.find_damage(db, path)
    except (sqlite3.DatabaseError, OSError):
        return False
