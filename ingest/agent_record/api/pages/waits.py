"""Stretches in which nothing starts or ends, and that are long enough to fold up."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from agent_record.api.pages.waterfall import MESSAGE, Row

LONG_MS = 5 * 60_000
LONG_FOR_OWNER_MS = 20_000


def long_waits(rows: Sequence[Row], responses: Iterable[int]) -> list[tuple[int, int]]:
    """A wait that ends in the owner's message folds sooner: no work is hidden by it."""
    messages = {row.start for row in rows if row.step == MESSAGE}
    moments = {*responses, *(row.start for row in rows)}
    moments.update(row.start + row.ms for row in rows if row.ms)
    return [
        (start, end)
        for start, end in pairwise(sorted(moments))
        if end - start >= (LONG_FOR_OWNER_MS if end in messages else LONG_MS)
    ]
