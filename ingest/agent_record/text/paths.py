"""Paths as transcripts write them, which may be another system's."""

import posixpath
import re
from functools import lru_cache

_WORKTREE = re.compile(r"[/\\]\.(?:claude[/\\])?worktrees[/\\]")
_ABSOLUTE = re.compile(r"[/\\~]|\w+:")


@lru_cache(maxsize=64)
def checkout_of(folder: str) -> str:
    """A worktree counts with the checkout that holds it."""
    return _WORKTREE.split(folder)[0] or folder


def within(folder: str | None, path: str) -> str:
    return path if not folder or _ABSOLUTE.match(path) else f"{folder}/{path}"


def plain_path(path: str) -> str:
    """In one spelling, for comparing: forward slashes, none at the end, and no dots."""
    path = posixpath.normpath(path.replace("\\", "/")).rstrip("/")
    return path.lower() if path[1:2] == ":" else path
