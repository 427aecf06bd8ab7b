"""Finds patterns with Hyperscan: many in one pass, in linear time, and far faster than `re`.

It tells only where each match ends, and takes no lookaround or backreference.
"""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from importlib.util import cache_from_source
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hyperscan import Database


class Cues(threading.local):  # a database serves one scan at a time
    """Any character outside ASCII is seen as `?`, and the text as ending in a newline."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = patterns

    def ends_in(self, text: str) -> list[tuple[int, int]]:
        """The number of the pattern, and the end, of each match."""
        hits: list[tuple[int, int]] = []
        self._database.scan(
            f"{text}\n".encode("ascii", "replace"),  # one byte a character, so that places agree
            lambda cue, _start, end, _flags, _context: hits.append((cue, end)),
        )
        return hits

    @cached_property
    def _database(self) -> "Database":
        """Compiling takes as long as a small ingest, so the result is kept with the bytecode."""
        import hyperscan
        from xxhash import xxh3_64_hexdigest

        patterns = [each.encode() for each in self._patterns]
        name = f"{xxh3_64_hexdigest(b' '.join(patterns))}.hs"
        path = Path(cache_from_source(__file__)).with_name(name)
        try:
            database = hyperscan.loadb(path.read_bytes(), hyperscan.HS_MODE_BLOCK)
            database.scratch = hyperscan.Scratch(database)
        except (OSError, hyperscan.error):  # none yet, damaged, or for another version or processor
            database = hyperscan.Database()
            database.compile(patterns, ids=list(range(len(patterns))))
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(hyperscan.dumpb(database))
        return database
