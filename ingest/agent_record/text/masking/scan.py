"""One Hyperscan pass finds the cues of all the rules.

A rule then reads only where its cue stands, and only a bounded way unless it masks what it reads.
That keeps the time linear.
"""

import re
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hyperscan import Database

Span = tuple[int, int]
Find = Callable[[str, int], Span | None]  # given the text, and where a cue ends in it

# Most texts need few patterns or none, so each is compiled at its first use.
compiled = cache(re.compile)
_per_thread = threading.local()  # a Hyperscan database serves one scan at a time


def secrets_in(text: str) -> list[Span]:
    try:
        database, finders = _per_thread.scanner
    except AttributeError:
        database, finders = _per_thread.scanner = _scanner()
    hits: list[tuple[Find, int]] = []
    database.scan(
        f"{text}\n".encode("ascii", "replace"),  # one byte a character, so that places agree
        lambda cue, _start, end, _flags, _context: hits.append((finders[cue], end)),
    )
    if not hits:
        return []
    spans = []
    masked_to: dict[Find, int] = {}
    for find, at in hits:
        if at > masked_to.get(find, 0) and (span := find(text, at)):
            spans.append(span)
            masked_to[find] = span[1]
    return spans


def _scanner() -> tuple["Database", list[Find]]:
    """Built at first use, so that a command that masks nothing pays nothing."""
    from agent_record.text.masking.rules import RULES

    return _cue_database([rule.cue.encode() for rule in RULES]), [rule.find for rule in RULES]


def _cue_database(cues: list[bytes]) -> "Database":
    """Compiling takes as long as a small ingest, so the result is kept with Python's bytecode."""
    import hyperscan
    from xxhash import xxh3_64_hexdigest

    path = Path(cache_from_source(__file__)).with_name(f"{xxh3_64_hexdigest(b' '.join(cues))}.hs")
    try:
        database = hyperscan.loadb(path.read_bytes(), hyperscan.HS_MODE_BLOCK)
        database.scratch = hyperscan.Scratch(database)
    except (OSError, hyperscan.error):  # none yet, damaged, or for another version or processor
        database = hyperscan.Database()
        database.compile(cues, ids=list(range(len(cues))), flags=hyperscan.HS_FLAG_CASELESS)
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(hyperscan.dumpb(database))
    return database
