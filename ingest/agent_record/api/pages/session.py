"""The session page: one session and its tasks."""

import re
import shlex
import sqlite3

from msgspec import Struct

from agent_record.api.gaps import GapSummary, gaps_of
from agent_record.api.pages.summaries import TaskSummary, Totals, add_up, session_summaries
from agent_record.api.rows import fetch
from agent_record.readers.plugins import formats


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


def resume_command(client: str | None, session: str, project: str | None) -> str | None:
    """It takes the session up again in its client.

    An id or a folder comes from a transcript, so none may become an option or a command.
    """
    resume = formats()[client].resume if client in formats() else None
    if not resume or not re.fullmatch(r"(?a)\w[\w.:-]*", session):
        return None
    command = f"{resume}{session}"
    if not project or not project.isprintable():
        return command
    if re.match(r"[A-Za-z]:[\\/]|\\\\", project):
        # For PowerShell, which ends a string at a curly quote too.
        quoted = re.sub("(['\u2018-\u201b])", r"\1\1", project)
        return f"Set-Location -LiteralPath '{quoted}'; {command}"
    home, folder = ("~/", project[2:]) if project.startswith("~/") else ("", project)
    # A backslash, which fish reads even within single quotes, could end them early.
    is_safe = (home or folder.startswith("/")) and "\\" not in folder
    return f"cd {home}{shlex.quote(folder)} && {command}" if is_safe else command
