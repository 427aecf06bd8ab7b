"""The plugin hook through which every transcript format, built in or not, is registered."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pluggy

GROUP = "agent_record"
hookimpl = pluggy.HookimplMarker(GROUP)
hookspec = pluggy.HookspecMarker(GROUP)


class Format(NamedTuple):
    """Where one kind of file is found, and what reads it."""

    name: str
    reader: str  # "module:Class", imported only when a file has to be read
    version: int = 1  # raise it when the reader improves, and its files are read again
    folder: str | None = None  # the client's folder under a home, as ".claude"
    places: tuple[str, ...] = ()  # the folders or files in it that hold transcripts
    # Further places, given the home and the environment, which is empty for a home that is named.
    moved_places: Callable[[Path, Mapping[str, str]], Iterable[Path]] | None = None
    variable: str | None = None  # the environment variable that moves `folder`
    side_files: Callable[[str], Iterable[str]] | None = None  # a change in these is a change
    ignores: Callable[[str], bool] | None = None  # files that are known not to be transcripts
    finds: Callable[[str], bool] | None = None  # its files that do not end in .jsonl
    resume: str | None = None  # the command that takes a session up again, up to its id


@hookspec
def transcript_formats() -> list[Format]:
    """Return the formats that this plugin reads."""
    return []


@cache
def formats() -> dict[str, Format]:
    from agent_record.readers import builtin

    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(sys.modules[__name__])
    manager.register(builtin)
    if _any_plugin_installed():
        manager.load_setuptools_entrypoints(GROUP)
    return {each.name: each for found in manager.hook.transcript_formats() for each in found}


def _any_plugin_installed() -> bool:
    # importlib.metadata alone would take longer than an ingest with nothing to read.
    for folder in filter(os.path.isdir, sys.path):
        for name in os.listdir(folder):
            listing = f"{folder}/{name}/entry_points.txt"
            if name.endswith("-info") and os.path.isfile(listing):
                with open(listing, "rb") as file:
                    if f"[{GROUP}]".encode() in file.read():
                        return True
    return False
