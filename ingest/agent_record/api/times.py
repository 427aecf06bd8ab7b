"""Dates and zones as people give them, and as SQL takes them."""

import json
import re
from bisect import bisect_left
from calendar import monthrange
from datetime import UTC, datetime, time, timedelta, tzinfo
from itertools import pairwise

from agent_record.errors import UserError

_OFFSET = r"Z|[-+][\d:]+"
_ISO_8601 = (
    r"(?a)(\d{4})(?:-?(\d\d)(?:-?(\d\d)"
    rf"(?:[Tt ](\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?({_OFFSET})?)?)?)?"
)
_WEEK = 7 * 86_400


def bad_parameter(name: str, text: str, wanted: str) -> UserError:
    return UserError("bad_parameter", f"'{text}' is not a value for {name}.", f"Give {wanted}.")


def zone_named(name: str) -> tzinfo:
    if not name:
        return UTC
    from zoneinfo import ZoneInfo

    try:
        fixed = time.fromisoformat(f"00{name}").tzinfo if re.fullmatch(_OFFSET, name) else None
        return fixed or ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise bad_parameter("tz", name, "a time zone, such as Europe/Berlin or +02:00") from None


def moment(name: str, text: str, zone: tzinfo) -> str:
    """The first moment of the year, day or minute that is named. For `until`, the last."""
    is_end = name == "until"
    try:
        if not (written := re.fullmatch(_ISO_8601, text)):
            raise ValueError(text)
        *parts, fraction, offset = written.groups("")
        known = [int(part) for part in parts if part]
        ends = (0, 12, 0, 23, 59, 59) if is_end else (0, 1, 1, 0, 0, 0)
        year, month, day, hour, minute, second = (*known, *ends[len(known) :])
        day = monthrange(year, month)[1] if is_end and len(known) < 3 else day
        micro = int(fraction[:6].ljust(6, "9" if is_end else "0"))
        zone = time.fromisoformat(f"00{offset}").tzinfo or zone
        # Where a clock is set back, a range takes in both of the hours that read alike.
        local = datetime(year, month, day, hour, minute, second, micro, zone, fold=is_end)
        return _as_recorded(local)
    except (ValueError, OverflowError):
        wanted = "a date or time, such as 2026-10-11 or 2026-10-11T09:30+02:00"
        raise bad_parameter(name, text, wanted) from None


def offsets(zone: tzinfo, first: str, last: str) -> str:
    """For sql/parts/local.sql: from each moment on, latest first, how far the zone is from UTC."""

    def shift(seconds: int) -> str:
        offset = datetime.fromtimestamp(seconds, zone).utcoffset() or timedelta()
        return f"{offset // timedelta(minutes=1):+} minutes"

    start, end = (int(datetime.fromisoformat(each).timestamp()) for each in (first, last))
    changes = [("", shift(start))]
    for before, after in pairwise(range(start, end + _WEEK, _WEEK)):
        if (new := shift(after)) != shift(before):
            at = before + bisect_left(range(before, after), True, key=lambda it: shift(it) == new)
            changes.append((_as_recorded(datetime.fromtimestamp(at, UTC)), new))
    return json.dumps(dict(reversed(changes)))


def _as_recorded(when: datetime) -> str:
    return when.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
