"""What setup plans to do, and the one way in which it writes a file."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Change(NamedTuple):
    description: str
    make: Callable[[], object]


def read(path: Path) -> str | None:
    """The file as it is, line endings and stray bytes too. None if there is none."""
    try:
        return path.read_bytes().decode(errors="surrogateescape")
    except (FileNotFoundError, NotADirectoryError):
        return None


def write(path: Path, text: str) -> None:
    """Whole or not at all. A link stays a link, and a file keeps its mode."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.touch(0o600)
        draft.write_bytes(text.encode(errors="surrogateescape"))
        with suppress(FileNotFoundError):
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def delete(path: Path, folders: int = 0) -> None:
    """With as many of the folders above it, if they are then empty."""
    path.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in path.parents[:folders]:
            folder.rmdir()


def own_file(path: Path, text: str | None, what: str, folders: int = 1) -> list[Change]:
    """What it takes for a file that only setup writes to hold `text`, or with None to be gone."""
    if read(path) == text:
        return []
    if text is None:
        return [Change(f"Remove {what}, {path}", lambda: delete(path, folders))]
    return [Change(f"Write {what} to {path}", lambda: write(path, text))]
