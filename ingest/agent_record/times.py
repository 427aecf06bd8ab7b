"""Facts count milliseconds since 1970. Transcripts and the record's tables write ISO 8601."""

import time
from datetime import UTC, datetime, timedelta
from functools import lru_cache

_MILLISECONDS = [f"{ms:03}Z" for ms in range(1000)]
_SECONDS = [f"{second:02}." for second in range(60)]
_EPOCH, _MILLISECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(milliseconds=1)
LATEST = 32_503_680_000_000  # the year 3000: later times are damage


def to_ms(moment: datetime) -> int:
    """A time with no offset is taken as UTC. One before 1970 or after LATEST overflows."""
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=UTC)
    ms = (moment - _EPOCH) // _MILLISECOND
    if not 0 <= ms <= LATEST:
        raise OverflowError("its time is out of range")
    return ms


def from_iso(text: str) -> int:
    return to_ms(datetime.fromisoformat(text))


def to_iso(ms: int) -> str:
    """As 2026-10-11T10:55:10.791Z."""
    return f"{_minute(ms // 60_000)}{_SECONDS[ms // 1000 % 60]}{_MILLISECONDS[ms % 1000]}"


@lru_cache(maxsize=4096)
def _minute(minutes: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:", time.gmtime(minutes * 60))
