"""What setup chose, and how the last ingest ended. Each is a file beside the record, so that it
can be written and read when the record cannot."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from agent_record.errors import as_user_error
from agent_record.setup import changes

_LONGEST_INGEST = 3600


class Choices(NamedTuple):
    """With how the unattended runs have gone since."""

    is_scheduled: bool
    environment: dict[str, str]  # the variables that move transcripts, which a schedule lacks
    share: dict[str, Any] | None  # a `unattended.Share`
    ran: float  # when it last ran unattended, or else was set up
    share_error: list[str] | None = None  # its cause and its fix


class LastIngest(NamedTuple):
    began: float
    process: int
    has_ended: bool = False
    error: list[str] | None = None  # its cause and its fix

    @property
    def failure(self) -> list[str] | None:
        if self.has_ended or _is_running(self):
            return self.error
        return ["It was killed.", "Run `agent-record ingest`, to see whether it ends."]


StateT = TypeVar("StateT", Choices, LastIngest)


def path_of(db: Path, kind: type[StateT]) -> Path:
    return Path(f"{db.resolve()}-{'setup' if kind is Choices else 'ingest'}")


def load(db: Path, kind: type[StateT]) -> StateT | None:
    try:
        return kind(**json.loads(path_of(db, kind).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def save(db: Path, state: StateT) -> None:
    db.resolve().parent.mkdir(0o700, parents=True, exist_ok=True)
    changes.write(path_of(db, type(state)), json.dumps(state._asdict()) + "\n")


def restore_environment(db: Path) -> None:
    if choices := load(db, Choices):
        for name, value in choices.environment.items():
            os.environ.setdefault(name, value)


def cause_and_fix(error: Exception) -> list[str]:
    shown = as_user_error(error)
    return [shown.cause, shown.fix]


@contextmanager
def noting_ingest(db: Path) -> Iterator[None]:
    """Nothing is left beside a file that has never been a record, unless setup named it."""
    is_known = path_of(db, LastIngest).exists() or path_of(db, Choices).exists()
    ingest = LastIngest(time.time(), os.getpid())

    def note(**how: Any) -> None:
        with suppress(OSError):  # as in a read-only folder
            save(db, ingest._replace(**how))

    if is_known:
        note()
    try:
        yield
    except Exception as error:
        if is_known:
            note(has_ended=True, error=cause_and_fix(error))
        raise
    note(has_ended=True)


def _is_running(ingest: LastIngest) -> bool:
    if os.name != "nt":  # where signal 0 is Ctrl-C
        try:
            os.kill(ingest.process, 0)
        except OSError:
            return False
    return time.time() - ingest.began < _LONGEST_INGEST
