"""What a hook or the schedule runs: an ingest, and then the team's snapshot."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agent_record.api.filters import Filter
from agent_record.errors import UserError
from agent_record.setup import state
from agent_record.setup.state import Choices
from agent_record.share.options import Level, Sharing
from agent_record.sync.run import ingest


class Share(NamedTuple):
    folder: str
    projects: list[str]  # whole paths
    text: Level
    host: str

    @property
    def snapshot(self) -> Path:
        return Path(self.folder, f"{self.host}.db")


def run(db: Path) -> None:
    state.restore_environment(db)
    if choices := state.load(db, Choices):
        state.save(db, choices._replace(ran=time.time()))
    with state.noting_ingest(db):
        ingest(db)
    share_if_due(db)


def share_if_due(db: Path, *, is_forced: bool = False) -> None:
    """A snapshot is left alone while the record is, so that no one has to merge it again."""
    choices = state.load(db, Choices)
    if not choices or not choices.share:
        return
    share, error = Share(**choices.share), None
    changed = max(_modified(Path(f"{db.resolve()}{side}")) for side in ("", "-wal"))
    try:
        if is_forced or choices.share_error or _modified(share.snapshot) <= changed:
            _write(db, share)
    except Exception as raised:
        error = state.cause_and_fix(raised)
        raise
    finally:
        if error != choices.share_error and (latest := state.load(db, Choices)):
            state.save(db, latest._replace(share_error=error))


def _modified(path: Path) -> float:
    return path.stat().st_mtime if path.exists() and path.stat().st_size else 0


def _write(db: Path, share: Share) -> None:
    from agent_record.share.snapshot import write_snapshot

    if not os.path.isdir(share.folder):  # making it would hide that a drive is not mounted
        fix = "Mount it, or run `agent-record setup --share` with another."
        raise UserError("no_such_path", f"The shared folder {share.folder} is not there.", fix)
    sharing = Sharing(Filter(project=tuple(share.projects)), share.text)
    began = time.time()
    written = write_snapshot(db, share.snapshot, sharing, share.host)
    with suppress(OSError):  # it lacks what came meanwhile, and a file server has its own clock
        os.utime(share.snapshot, (began, began))
    for file in (share.snapshot, written.metadata):
        if (before := file.stat().st_mode) & 0o044 != 0o044:
            # Whoever may enter the folder may read it.
            file.chmod(before | os.stat(share.folder).st_mode & 0o044)
