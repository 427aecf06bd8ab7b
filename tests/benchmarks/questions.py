"""What is asked of a record, and how many rows each answer must have."""

from contextlib import closing
from dataclasses import dataclass

from agent_record.api import QUERIES, run
from agent_record.sync.upgrade import open_record
from tests.benchmarks.checks import count, require_equal, rows

COMMON_WORD = "error"
# Each has as many rows as the query's answer, by other SQL than the query's own.
SAME_LENGTH = {
    "session_tasks": "select 1 from tasks where session = :session",
    "trace": """select 1 from steps, (select 0 as is_end union select 1)
        where session = :session and task = :task and (ended is not null or not is_end)""",
    "recent_sessions": "select 1 from sessions where parent is null",
    "search": """select 1 from prompts_fts(:q || '*')
        union all select 1 from tasks_fts('reply:' || :q || '*')
        union all select 1 from steps_fts(:q || '*')""",
    "costliest_tasks": "select 1 from tasks",
    "slowest_steps": "select 1 from steps where step = 'tool'",
    "failures_by_tool": "select distinct name from steps where step = 'tool'",
    "subagents_by_type": "select distinct agent_type from sessions where parent is not null",
    "gates_by_reason": """select distinct gate, outcome, iif(step = 'gate', code, error),
        iif(step = 'gate', detail, null) from steps
        where step = 'gate' or gate is not null and error not like '%commit-gate%'""",
    "skills": "select distinct name from steps where step = 'skill'",
    "git_activity": "select 1 from steps where coalesce(git, git_nested) is not null",
    "files_touched": "select distinct target from steps where target > '' and name != 'Skill'",
    "usage_by_day": "select distinct substr(at, 1, 10), model from responses",
    "gaps_by_version": """select distinct version, kind from sessions left join gaps
        on id = coalesce(subagent, session) where kind is not null or version not in
        (select version from sessions join gaps on id = coalesce(subagent, session))""",
}


@dataclass
class Question:
    query: str
    parameters: dict
    length: int

    def check(self, answer, limit):
        require_equal(f"rows of {self.query}", len(answer), min(self.length, limit))


def ordinary_task(db):
    """The one with the median number of calls."""
    middle = "order by calls, at limit 1 offset (select count(*) / 2 from tasks)"
    return _task(db, middle)


def largest_task(db, session):
    return _task(db, "where session = ? order by calls desc limit 1", session)


def largest_call(db):
    """One of the calls in the largest task of all."""
    task = _task(db, "order by calls desc limit 1")
    sql = "select max(id) from steps where session = :session and task = :task and step = 'tool'"
    return task | {"only": rows(db, sql, task)[0][0]}


def _task(db, choice, *parameters):
    [(session, task)] = rows(db, f"select session, task from tasks {choice}", parameters)
    return {"session": session, "task": task}


def questions(db):
    """One for each canned query."""
    task = ordinary_task(db)
    given = {
        "session_tasks": {"session": task["session"]},
        "trace": task,
        "search": {"q": COMMON_WORD},
    }
    for name in QUERIES:
        parameters = given.get(name, {})
        yield Question(name, parameters, _length(db, name, parameters))


def _length(db, name, parameters):
    """With no second SQL for a query, this still holds each interface to the same answer."""
    if name in SAME_LENGTH:
        return count(db, f"({SAME_LENGTH[name]})", parameters)
    with closing(open_record(db)) as record:
        return len(run(record, name, **parameters, limit="1000000")[1])
