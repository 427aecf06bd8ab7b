"""Reads a git repository. It writes, fetches and runs nothing, and takes no name as an option."""

import os
import re
import subprocess
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from agent_record.errors import UserError
from agent_record.text.figures import counted
from agent_record.text.git_output import remote_name
from agent_record.text.paths import NO_FILE

# A repository's own settings can name programs for these to run.
_SAFELY = (
    *("--no-optional-locks", "--literal-pathspecs", "--no-pager"),
    *("-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "-c", "protocol.allow=never"),
)
_PLAIN_PATCH = """-p -U500 -M -m --first-parent --root --src-prefix=a/ --dst-prefix=b/ --no-color
--no-ext-diff --no-textconv"""
_ELSEWHERE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_FILE = re.compile(r'^--- "?(?:a/)?(.+?)"?\t?\n\+\+\+ "?(?:b/)?(.+?)"?\t?\n(?=@@)', re.M)


class Commit(NamedTuple):
    hash: str
    authored: int  # milliseconds. A rebase keeps it
    committed: int
    subject: str
    diffs: dict[str, str]  # each file's hunks, with wide context, by its path


class Blame(NamedTuple):
    commit: str | None  # None when the line is not committed yet
    path: str  # as it was then
    text: str


class Repository:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        top = self._run("rev-parse", "--show-toplevel")
        self.top = Path(top.removesuffix("\n")) if top else None  # a bare one has none
        self._folder = self.top or folder
        self.exists = bool(top or self._run("rev-parse", "--git-dir"))

    def _run(self, *words: str) -> str | None:
        # A hook's variables would point git at another repository.
        environment = {name: each for name, each in os.environ.items() if name not in _ELSEWHERE}
        try:
            done = subprocess.run(
                ["git", *_SAFELY, *words],
                cwd=self._folder,
                env=environment | {"GIT_NO_LAZY_FETCH": "1"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
            )
        except FileNotFoundError:
            raise UserError("no_git", "There is no git on the PATH.", "Install git.") from None
        return None if done.returncode else done.stdout.decode(errors="replace")

    def commit(self, name: str) -> Commit | None:
        found = self._run("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}")
        if not (found and re.fullmatch(r"[0-9a-f]+\n", found)):
            return None
        log = ("log", "-1", "--no-show-signature", "--no-notes", "--encoding=utf-8", found.strip())
        heading = self._run(*log, "--format=%at %ct %s", "--") or "0 0 "
        authored, committed, subject = heading.removesuffix("\n").split(" ", 2)
        # A partial clone may lack the files, and the other evidence still holds.
        patch = self._run(*log, "--format=", *_PLAIN_PATCH.split(), "--") or ""
        parts = _FILE.split(patch)[1:]
        diffs = {
            old if new == NO_FILE else new: hunks
            for old, new, hunks in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
        }
        return Commit(found.strip(), int(authored) * 1000, int(committed) * 1000, subject, diffs)

    def blame(self, path: str, number: int) -> Blame:
        """Of the file as it is now. Git is asked only about HEAD, since it would run a filter on
        the working copy."""
        held = _lines(self._run("cat-file", "blob", f"HEAD:{path}") or "")
        file = self.top and self.top / path
        now = held
        if file and file.is_file():
            now = _lines(file.read_bytes().decode(errors="replace"))
        elif path not in self.files:
            fix = "Give its path from this folder, or from the top of the repository."
            raise UserError("no_such_line", f"There is no file {path}.", fix)
        if not 0 < number <= len(now):
            cause = f"{path} has no line {number}."
            raise UserError("no_such_line", cause, f"It has {counted(len(now), 'line')}.")
        blocks = (
            [(0, 0, len(now))]
            if now == held
            else SequenceMatcher(None, held, now).get_matching_blocks()
        )
        for start_held, start, size in blocks:
            if start < number <= start + size:
                line = start_held + number - start
                options = ("--porcelain", "--no-textconv", "-w", f"-L{line},{line}")
                shown = self._run("blame", *options, "HEAD", "--", path) or ""
                if found := re.match(r'(\w+) (?s:.*?)\nfilename "?(.+?)"?\n', shown):
                    return Blame(found[1], found[2], now[number - 1])
        return Blame(None, path, now[number - 1])

    @cached_property
    def files(self) -> frozenset[str]:
        return frozenset((self._run("ls-tree", "-rz", "--name-only", "HEAD") or "").split("\0"))

    @cached_property
    def remotes(self) -> frozenset[str]:
        urls = self._run("config", "--get-regexp", r"^remote\..*\.url$") or ""
        return frozenset(filter(None, (remote_name(each) for each in urls.split()[1::2])))


def _lines(text: str) -> list[str]:
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if text else []
