"""Writes a file whole or not at all, and never over one that holds something else."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from agent_record.errors import UserError


@contextmanager
def replacing(path: Path, what: str, is_ours: Callable[[Path], bool]) -> Iterator[Path]:
    """Gives an empty private file, in a scratch folder, that takes `path`'s place at the end."""
    if path.exists() and not (path.is_file() and (not path.stat().st_size or is_ours(path))):
        cause = f"{path} exists, and is not {what}."
        raise UserError("output_exists", cause, "Move it away, or give another name to -o.")
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".agent-record-", dir=path.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.touch(0o600)
        yield draft
        draft.replace(path)


def starts_with(start: str) -> Callable[[Path], bool]:
    def check(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(len(start)) == start.encode()

    return check
