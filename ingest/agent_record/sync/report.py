"""What an ingest did, and what the record holds afterwards."""

import sqlite3
from collections import Counter
from typing import NamedTuple

from agent_record.store.files import path_of
from agent_record.sync import prices
from agent_record.sync.discover import Problem

# 6 is `Provenance.DAMAGED`, whose module an ingest with nothing to read does not import.
_DAMAGED_SESSIONS = """select distinct coalesce(root, thread)
from _parts left join _threads on _threads.id = thread where provenance = 6"""
_DAMAGED = (
    "what it holds of session {session} is damaged. Its rows are kept, but cannot change or be"
    " shared. Merge a backup to mend it, or run `agent-record forget {session}`"
)


class GapTotal(NamedTuple):
    kind: str
    total: int
    missing: str
    changes_figures: bool


class Report:
    def __init__(self, places: list[str], files_found: int, problems: list[Problem]) -> None:
        self.places = places
        self.files_found = files_found
        self.problems = problems
        self.notes: list[str] = []  # what is said only once
        self.files_read: Counter[str] = Counter()  # by client, or else by format
        self.bytes_read = 0
        self.files_deleted = 0
        self.is_partial = False  # only the newest files were read
        self.unknown_types: Counter[tuple[str, str]] = Counter()  # by the same, and type
        self.sessions = self.subagents = self.tasks = self.steps = 0
        self.gaps: list[GapTotal] = []
        self.latest_session: str | None = None

    def count_record(self, db: sqlite3.Connection) -> None:
        self.sessions, agents, self.tasks, self.steps, self.latest_session = db.execute(
            "select (select count(distinct root) from sessions), (select count(*) from sessions),"
            " (select count(*) from tasks), (select count(*) from steps),"
            " (select session from tasks order by at desc limit 1)"
        ).fetchone()
        self.subagents = agents - self.sessions
        self.problems += [
            Problem(str(path_of(db)), _DAMAGED.format(session=session))
            for (session,) in db.execute(_DAMAGED_SESSIONS)
        ]
        if problem := prices.problem(db):
            self.problems.append(Problem("genai-prices", problem))
        gaps = db.execute(
            "select kind, total, missing, changes_figures"
            " from (select kind, sum(count) total from gaps group by 1)"
            " join gap_kinds using (kind) order by changes_figures desc, kind"
        )
        self.gaps = [GapTotal(*row) for row in gaps]
