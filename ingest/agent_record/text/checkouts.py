"""Looks at the folder that a session ran in, if it is still here, for the repository around it."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from agent_record.text.git_output import remote_name

_ORIGIN = re.compile(r'^\[remote "origin"\][^\[]*?^\s*url\s*=\s*(\S+)', re.M)


class Checkout(NamedTuple):
    worktree: str  # the top of the folder's own
    main: str  # the checkout that it belongs to
    remote: str | None


def checkout_around(folder: str) -> Checkout | None:
    """Git is not run, since a checkout's settings can make it run other programs."""
    if not os.path.isabs(folder) or folder[:2] in ("//", "\\\\"):  # a share is on the network
        return None
    try:
        if not os.path.isdir(folder):
            return None
        # A home that is a repository of dotfiles holds every project, and is none of them.
        above = (each for each in (Path(folder), *Path(folder).parents) if each != Path.home())
        top = next((each for each in above if (each / ".git").exists()), None)
        return _checkout(top) if top else None
    except (OSError, ValueError):
        return None


def _checkout(top: Path) -> Checkout:
    git = top / ".git"
    if git.is_file():
        git = top / git.read_text("utf-8").removeprefix("gitdir:").strip()
    main = top
    if git.parent.name == "worktrees":
        git = Path(os.path.normpath(git.parent.parent))
        main = git.parent if git.name == ".git" else git
    config = git / "config"
    origin = _ORIGIN.search(config.read_text("utf-8", "replace")) if config.is_file() else None
    return Checkout(str(top), str(main), remote_name(origin and origin[1]))
