"""Finds the files that may be transcripts. Their content decides which are."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from operator import call
from pathlib import Path
from typing import NamedTuple

from agent_record.errors import UserError
from agent_record.readers.plugins import Format, formats
from agent_record.readers.sources import LINE_SUFFIXES


class Problem(NamedTuple):
    path: str
    cause: str


class Unread(Problem):
    """None of the file could be read."""


class Found(NamedTuple):
    files: dict[str, os.stat_result]
    places: list[str]  # where it looked, whether or not they exist
    problems: list[Problem]


def discover(paths: Sequence[Path] = (), most: float = math.inf) -> Found:
    """A path is a home, a client's folder, any folder or a file. None means the usual folders."""
    walk = _Walk(list(formats().values()), most)
    for path in paths:
        if not path.exists():
            raise UserError(
                "no_such_path",
                f"There is nothing at {path}.",
                "Name a home, a client's folder or a transcript; name none for the usual folders.",
            )
        walk.named(os.path.realpath(path))
    if not paths:
        walk.places(usual_places(Path.home(), walk.formats, os.environ))
    return walk.found


def usual_places(home: Path, known: Iterable[Format], environ: Mapping[str, str]) -> Iterable[Path]:
    for each in known:
        moved = environ.get(each.variable or "")
        if moved:
            yield from (Path(os.path.expanduser(moved), place) for place in each.places)
        elif each.folder:
            yield from (home / each.folder / place for place in each.places)
        if each.moved_places:
            yield from each.moved_places(home, environ)


class _Walk:
    def __init__(self, known: list[Format], most: float) -> None:
        self.formats = known
        self._most = most
        self.found = Found({}, [], [])
        self._ignores = [each.ignores for each in known if each.ignores]
        self._finds = [each.finds for each in known if each.finds]
        self._seen: set[str] = set()
        self._client_folders = {Path(each.folder).parts[0] for each in known if each.folder}

    def named(self, path: str) -> None:
        in_home = self._home_places(path)
        is_home = any(map(os.path.exists, in_home))
        self.places(self._client_places(path) or (in_home if is_home else [Path(path)]))

    def places(self, places: Iterable[Path]) -> None:
        for place in map(os.path.realpath, places):
            if place not in self.found.places:
                self.found.places.append(place)
                self._visit(place)

    def _home_places(self, home: str) -> list[Path]:
        return list(usual_places(Path(home), self.formats, {}))

    def _client_places(self, folder: str) -> list[Path]:
        """A client's folder holds much besides transcripts, so only its known places are read."""
        parent, name = os.path.split(folder)
        if name not in self._client_folders:
            return []
        places = [each for each in self._home_places(parent) if each.is_relative_to(folder)]
        return places if any(map(os.path.exists, places)) else []

    def _visit(self, top: str) -> None:
        if not os.path.isdir(top):
            self._add(top)
            return
        folders = [top]
        while folders:
            folder = folders.pop()
            if folder in self._seen:
                continue
            self._seen.add(folder)
            try:
                entries = list(os.scandir(folder))
            except OSError as error:
                self._report(folder, error)
                continue
            for entry in entries:
                if len(self.found.files) >= self._most:
                    return
                name, path = entry.name, entry.path
                if name.endswith(LINE_SUFFIXES):
                    if not any(map(call, self._ignores, repeat(path))):
                        self._add(path)
                elif name in self._client_folders and (places := self._client_places(path)):
                    self.places(places)
                elif entry.is_dir(follow_symlinks=False):
                    folders.append(path)
                elif entry.is_symlink() and os.path.isdir(path):
                    folders.append(os.path.realpath(path))
                elif any(map(call, self._finds, repeat(path))):
                    self._add(path)

    def _add(self, path: str) -> None:
        try:
            self.found.files[path] = os.stat(path)
        except FileNotFoundError:
            pass
        except OSError as error:
            self._report(path, error)

    def _report(self, path: str, error: OSError) -> None:
        self.found.problems.append(Unread(path, f"it cannot be read: {error.strerror}"))
