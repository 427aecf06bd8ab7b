"""What the transcripts behind a trace lack."""

import sqlite3
from collections.abc import Collection
from typing import NamedTuple


class Gap(NamedTuple):
    kind: str
    times: int
    missing: str
    shown_instead: str
    example: str | None
    agents: tuple[str, ...] = ()


_GAPS = """
select subagent, parent, gaps.task, kind, count, missing, shown_instead, detail
from gaps join gap_kinds using (kind) left join sessions on id = subagent
where session = :root and coalesce(gaps.task, sessions.task, :task) = :task
order by changes_figures desc, kind, detail"""


def gaps_of_trace(
    db: sqlite3.Connection, root: str, task: str, agents: Collection[object]
) -> list[Gap]:
    """Each kind that concerns the traced agents or their whole session, weightiest first."""
    gaps: dict[str, Gap] = {}
    rows = db.execute(_GAPS, {"root": root, "task": task})
    for subagent, parent, own_task, kind, count, missing, instead, detail in rows:
        whole_session = subagent is None and own_task is None
        if root in agents or whole_session or subagent in agents or parent in agents:
            gap = gaps.get(kind, Gap(kind, 0, missing, instead, detail))
            gaps[kind] = gap._replace(
                times=gap.times + count, agents=(*gap.agents, subagent or root)
            )
    return list(gaps.values())
