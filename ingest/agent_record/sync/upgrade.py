"""Opens a record for reading, whichever version wrote it."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from agent_record import link
from agent_record.store import files
from agent_record.store.content_file import content_path


def open_record(path: Path) -> sqlite3.Connection:
    return files.open_unchanged(current(path))


def current(path: Path, may_change: bool = True) -> Path:
    """The record, upgraded if need be. A snapshot, or a file that is not ours to change, is
    upgraded in a copy, which lasts as long as this process."""
    version = files.existing_version(path)
    with closing(files.open_unchanged(path)) as db:
        # An upgrade that was stopped has the new tables, and the old version's rows.
        is_linked = (files.setting(db, "link") or link.VERSION) >= link.VERSION
        if version == files.FORMAT_VERSION and is_linked:
            return path
        is_live = files.is_live(db)
    is_writable = os.access(path, os.W_OK) and files.has_writable_folder(path)
    if not (may_change and is_live and is_writable):
        path = temporary_copy(path)

    from agent_record.sync import upkeep
    from agent_record.sync.relink import Linker

    with files.writing(path) as db:
        upkeep.begin_upkeep(db)
        Linker(db).finish()
    return path


def temporary_copy(path: Path) -> Path:
    import atexit
    import shutil
    from tempfile import mkdtemp

    folder = mkdtemp(prefix="agent-record-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    copy = Path(folder, path.name)
    with closing(files.open_unchanged(path)) as db:
        db.execute("vacuum into ?", [str(copy)])
    if content_path(path).exists():
        with closing(files.open_unchanged(content_path(path))) as db:
            db.execute("vacuum into ?", [str(content_path(copy))])
    return copy
