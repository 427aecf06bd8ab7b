"""What the transcripts behind a session, a task or a subagent lack."""

import sqlite3
from dataclasses import dataclass

from agent_record.api.rows import fetch


@dataclass
class GapSummary:
    kind: str
    count: int
    missing: str
    shown_instead: str
    example: str | None
    changes_figures: int


# A gap that names neither a subagent nor a task is the whole session's, and so everyone's.
_CONCERNED = """
with recursive below (id) as (
  select :subagent union select sessions.id from below join sessions on parent = below.id
  where root = :session
),
concerned as (
  select gaps.* from gaps left join sessions on id = subagent
  where session = :session and (:task is null or coalesce(gaps.task, sessions.task, :task) = :task)
    and (:subagent is null or subagent in below or coalesce(subagent, gaps.task) is null)
)"""
_GAPS = f"""{_CONCERNED}
select kind, sum(count) as count, missing, shown_instead, min(detail) as example, changes_figures
from concerned join gap_kinds using (kind) group by kind order by changes_figures desc, kind"""
_FLOORS = f"""{_CONCERNED}
select distinct coalesce(subagent, session) from concerned where kind = 'output_floor' order by 1"""


def gaps_of(
    db: sqlite3.Connection, session: str, task: str | None = None, subagent: str | None = None
) -> list[GapSummary]:
    """Each kind, weightiest first. A subagent stands for itself and all below it."""
    return fetch(db, GapSummary, _GAPS, {"session": session, "task": task, "subagent": subagent})


def gaps_by_subagent(
    db: sqlite3.Connection, session: str, task: str
) -> dict[str, list[GapSummary]]:
    subagents = db.execute("select id from sessions where root = ? and task = ?", [session, task])
    return {name: gaps_of(db, session, task, name) for (name,) in subagents}


def floors_of(db: sqlite3.Connection, session: str, task: str, subagent: str | None) -> list[str]:
    """The agents whose output is a floor, for which a trace has no column."""
    parameters = {"session": session, "task": task, "subagent": subagent}
    return [agent for (agent,) in db.execute(_FLOORS, parameters)]
