"""Putting a site into a folder that may hold an older one, and other people's files.

A manifest lists each file written, with the digest of its content. A file is ours only while it
is listed and unchanged, and no other is ever replaced or removed.
"""

import os
import re
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import msgspec

from agent_record.errors import UserError

MANIFEST = ".agent-record-site.json"
_STAGING = ".agent-record-staging"
_STAGED = re.compile(rf"\d+(\.old)?|{re.escape(MANIFEST)}")


class Manifest(msgspec.Struct):
    """A path has two digests while a run is replacing it, so that a killed run can be mended."""

    files: dict[str, list[str]]


@dataclass(frozen=True)
class Outcome:
    removed: int
    left_alone: list[str]


def put_site(folder: Path, site: Mapping[str, bytes], optional: Collection[str]) -> Outcome:
    """Files go in in the order given. Any of `optional` that is someone else's stays theirs."""
    listed = _read_manifest(folder)
    found = {path: digest for path in {*listed, *site} if (digest := _digest_at(folder, path))}
    ours = {path: digest for path, digest in found.items() if digest in listed.get(path, ())}
    theirs = found.keys() - ours.keys()
    # A changed file of the old site counts too: to leave it could leave what is no longer chosen.
    if in_the_way := sorted(theirs.difference(optional)):
        raise _not_ours(folder, in_the_way)
    wanted = {path: _digest(content) for path, content in site.items() if path not in theirs}
    changed = {path: site[path] for path, digest in wanted.items() if ours.get(path) != digest}
    stale = ours.keys() - wanted.keys()

    staging = folder / _STAGING
    left = sorted(path.name for path in staging.glob("*"))  # by a run that was killed, if ours
    if strangers := [name for name in left if not _STAGED.fullmatch(name)]:
        raise _not_ours(folder, [f"{_STAGING}/{name}" for name in strangers])
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    try:
        for number, content in enumerate(changed.values()):
            (staging / str(number)).write_bytes(content)
        _write_manifest(folder, ours, wanted)
        _move_in(folder, list(changed), ours)
        _remove(folder, stale)
        _write_manifest(folder, wanted)
    finally:
        shutil.rmtree(staging)
    return Outcome(
        len(stale), sorted(path for path in theirs if found[path] != _digest(site[path]))
    )


def _move_in(folder: Path, paths: list[str], old: Mapping[str, str]) -> None:
    """If a move fails, the files already replaced are put back."""
    staging = folder / _STAGING
    moved = []
    try:
        for number, path in enumerate(paths):
            if path in old:
                shutil.copyfile(folder / path, staging / f"{number}.old")
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            os.replace(staging / str(number), folder / path)
            moved.append(path)
    except BaseException:
        for number, path in enumerate(moved):
            if path in old:
                os.replace(staging / f"{number}.old", folder / path)
        _remove(folder, (path for path in moved if path not in old))
        _write_manifest(folder, old)
        raise


def _remove(folder: Path, paths: Iterable[str]) -> None:
    for path in paths:
        (folder / path).unlink()
        with suppress(OSError):
            for parent in Path(path).parents[:-1]:
                (folder / parent).rmdir()


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:32]


def _digest_at(folder: Path, path: str) -> str | None:
    """None when nothing is there. A folder or a link matches no content, so it is never ours."""
    file = folder.resolve() / path
    if file.resolve() != file or not file.is_relative_to(folder.resolve()) or file.is_dir():
        return "not a plain file"
    return _digest(file.read_bytes()) if file.exists() else None


def _read_manifest(folder: Path) -> dict[str, list[str]]:
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest).files
    except FileNotFoundError:
        return {}
    except msgspec.DecodeError:
        cause = (
            f"{folder / MANIFEST} is damaged, so the old site's files cannot be told from others."
        )
        raise UserError(
            "bad_manifest", cause, "Delete the old site, or name another folder."
        ) from None


def _write_manifest(folder: Path, *versions: Mapping[str, str]) -> None:
    files: dict[str, list[str]] = {}
    for digests in versions:
        for path, digest in digests.items():
            files.setdefault(path, []).append(digest)
    staged = folder / _STAGING / MANIFEST
    staged.write_bytes(msgspec.json.encode(Manifest(files), order="sorted"))
    os.replace(staged, folder / MANIFEST)


def _not_ours(folder: Path, paths: list[str]) -> UserError:
    more = f" and {len(paths) - 3:,} more" if len(paths) > 3 else ""
    cause = (
        f"{folder} holds files in the site's places that this command did not write, or that were "
        f"changed since: {', '.join(paths[:3])}{more}. Nothing was changed."
    )
    return UserError("not_our_file", cause, "Move them away, or name another folder with -o.")
