"""Figures as people read them, in a terminal's table or on a Datasette page."""

from collections.abc import Mapping

_DOLLARS = ("cost", "cost_q1", "cost_median", "cost_q3")
_FLOOR_FLAGS = {
    "cost": "cost_is_floor",
    "output_tokens": "output_is_floor",
    "outputTokens": "output_is_floor",
}


def readable(column: str, row: Mapping[str, object]) -> str | None:
    """A duration, cost or token count, with ≥ before a floor. None for any other cell."""
    value = row[column]
    if not isinstance(value, int | float) or not 0 <= value < 2**63:
        return None
    floor = "≥" if row.get(_FLOOR_FLAGS.get(column, "")) else ""
    if column == "ms" or column.endswith("_ms"):
        return duration(round(value))
    if column in _DOLLARS or column.endswith("_cost"):
        return f"{floor}${value:,.{4 if 0 < value < 0.01 else 2}f}"
    if column.lower().endswith("tokens"):
        return f"{floor}{value:,}"
    return None


def duration(ms: int) -> str:
    if ms < 1000:
        return f"{ms} ms"
    if ms < 59_950:
        return f"{ms / 1000:.1f} s"
    minutes, seconds = divmod(round(ms / 1000), 60)
    return f"{minutes} min {seconds} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
