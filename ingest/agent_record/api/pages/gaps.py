"""What the transcripts behind a page lack."""

import sqlite3

from msgspec import Struct


class Gap(Struct):
    kind: str
    missing: str
    shown_instead: str
    changes_figures: int
    count: int
    example: str | None


def gaps_of(db: sqlite3.Connection, session: str, task: str | None = None) -> list[Gap]:
    """A task has its own gaps, and those of its session that name no task."""
    rows = db.execute(
        """select kind, missing, shown_instead, changes_figures, sum(count), min(detail)
        from gaps join gap_kinds using (kind)
        where session = :session and (:task is null or task is null or task = :task)
        group by kind order by changes_figures desc, kind""",
        {"session": session, "task": task},
    )
    return [Gap(*row) for row in rows]
