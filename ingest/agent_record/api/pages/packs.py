"""The site's data files: gzipped JSON, each named by its content.

A new name for new content means that no cache can mix two publications, and that the old site
stays whole until the one file that names the others is replaced.
"""

import gzip
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import msgspec

from agent_record.store.files import open_unchanged, path_of
from agent_record.sync.pool import ending, worker_pool

PACK_BYTES = 128 * 1024
STEPS_FOR_A_WORKER = 2000  # fewer are packed sooner than a worker starts
MAX_WORKERS = 8
T = TypeVar("T")


class Packs:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}

    def add(self, value: object) -> str:
        """Give one value a file, and return the file's name."""
        content = msgspec.json.encode(value)
        name = f"{sha256(content).hexdigest()[:16]}.json.gz"
        self.files[name] = gzip.compress(content, compresslevel=4, mtime=0)
        return name

    def add_many(self, values: Iterable[tuple[str, object]]) -> dict[str, str]:
        """Put neighbours in one file, by key, and return each key's file.

        A page then loads little besides its own data, and small sessions do not use up a host's
        allowance of files.
        """
        names: dict[str, str] = {}
        pack: dict[str, msgspec.Raw] = {}
        size = 0
        for key, value in values:
            encoded = msgspec.json.encode(value)
            if pack and size + len(encoded) > PACK_BYTES:
                names |= dict.fromkeys(pack, self.add(pack))
                pack, size = {}, 0
            pack[key] = msgspec.Raw(encoded)
            size += len(encoded)
        if pack:
            names |= dict.fromkeys(pack, self.add(pack))
        return names


class Packers:
    """Runs jobs at once. Each takes a connection and packs of its own, then its arguments."""

    def __init__(self, executor: Executor, path: Path, packs: Packs) -> None:
        self._executor, self._path, self._packs = executor, path, packs

    def start(self, job: Callable[..., T], *arguments: object) -> Callable[[], T]:
        """Returns a function that waits for the job's result, and takes in its files."""
        future = self._executor.submit(_run, self._path, job, *arguments)

        def result() -> T:
            value, files = future.result()
            self._packs.files |= files
            return value

        return result


@contextmanager
def packers(db: sqlite3.Connection, packs: Packs) -> Iterator[Packers]:
    """`db` has committed all that they are to read."""
    (steps,) = db.execute("select count(*) from steps").fetchone()
    workers = min(os.cpu_count() or 1, MAX_WORKERS, steps // STEPS_FOR_A_WORKER)
    with ending(worker_pool(workers) if workers > 1 else ThreadPoolExecutor(1)) as executor:
        yield Packers(executor, path_of(db), packs)


def _run(path: Path, job: Callable[..., T], *arguments: object) -> tuple[T, dict[str, bytes]]:
    packs = Packs()
    with closing(open_unchanged(path)) as db:
        return job(db, packs, *arguments), packs.files
