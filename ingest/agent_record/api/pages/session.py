"""The session page: one session and its tasks."""

import sqlite3

from msgspec import Struct

from agent_record.api.gaps import GapSummary, gaps_of
from agent_record.api.pages.resume import resume_command
from agent_record.api.pages.summaries import TaskSummary, Totals, add_up, session_summaries
from agent_record.api.rows import fetch


class Session(Struct):
    id: str
    title: str | None
    client: str | None
    version: str | None
    project: str | None
    repository: str | None
    branch: str | None
    host: str | None
    at: str | None
    continues: str | None
    continues_is_recorded: int


class SessionPage(Struct):
    session: Session
    totals: Totals
    tasks: list[TaskSummary]
    gaps: list[GapSummary]
    resume: str | None


def describe_session(db: sqlite3.Connection, session: str) -> Session:
    sql = """select id, title, client, version, project, repository, branch, host, at,
      continues, exists (
        select 1 from sessions as earlier where earlier.id = sessions.continues
      ) as continues_is_recorded from sessions where id = :id"""
    return fetch(db, Session, sql, {"id": session})[0]


def session_page(db: sqlite3.Connection, session: str) -> SessionPage:
    tasks = session_summaries(db, session)
    about = describe_session(db, session)
    resume = resume_command(about.client, session, about.project)
    return SessionPage(about, add_up(tasks), tasks, gaps_of(db, session), resume)
