"""Paths as transcripts write them, which may be another system's."""

import posixpath
import re
from functools import lru_cache

NO_FILE = "/dev/null"  # in a diff, the other side of a file that is new or deleted
_WORKTREE = re.compile(r"[/\\]\.(?:claude[/\\])?worktrees[/\\]")
_ANY_WORKTREE = re.compile(r"(?:[/\\]\.(?:claude[/\\])?|[._-]+)worktrees[/\\]")
_ABSOLUTE = re.compile(r"[/\\~]|\w+:")


@lru_cache(maxsize=64)
def checkout_of(folder: str) -> str:
    """A worktree counts with the checkout that holds it."""
    return _WORKTREE.split(folder)[0] or folder


def within(folder: str | None, path: str) -> str:
    return path if not folder or _ABSOLUTE.match(path) else f"{folder}/{path}"


def plain_path(path: str) -> str:
    """In one spelling, for comparing: forward slashes, none at the end, and no dots."""
    path = _normal(path)
    return path.lower() if path[1:2] == ":" else path


def main_checkout(folder: str) -> str:
    """As `checkout_of`, and for worktrees that are kept beside their checkout too."""
    return _ANY_WORKTREE.split(folder)[0] or folder


def relative_to(path: str, top: str | None) -> str | None:
    """From the top of its checkout, or of any worktree of that. None when it is in neither."""
    if not top:
        return None
    path, top = f"{_normal(path)}/", f"{_normal(top)}/"
    base, *below = _ANY_WORKTREE.split(path, maxsplit=1)
    if below and plain_path(base) == plain_path(main_checkout(top)):
        return below[0].partition("/")[2].rstrip("/")
    return path[len(top) : -1] if plain_path(path[: len(top)]) == plain_path(top) else None


def _normal(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/")).rstrip("/")
