"""The session page: one session and its tasks."""

import sqlite3

from msgspec import Struct

from agent_record.api.pages.gaps import Gap, gaps_of
from agent_record.api.pages.summaries import TaskSummary, Totals, add_up, session_summaries


class Session(Struct):
    id: str
    title: str | None
    client: str | None
    version: str | None
    project: str | None
    branch: str | None
    host: str | None
    at: str | None
    continues: str | None
    continues_is_recorded: int


class SessionPage(Struct):
    session: Session
    totals: Totals
    tasks: list[TaskSummary]
    gaps: list[Gap]


def describe_session(db: sqlite3.Connection, session: str) -> Session:
    row = db.execute(
        """select id, title, client, version, project, branch, host, at, continues,
          exists (select 1 from sessions as earlier where earlier.id = sessions.continues)
        from sessions where id = ?""",
        [session],
    ).fetchone()
    return Session(*row)


def session_page(db: sqlite3.Connection, session: str) -> SessionPage:
    tasks = session_summaries(db, session)
    return SessionPage(describe_session(db, session), add_up(tasks), tasks, gaps_of(db, session))
