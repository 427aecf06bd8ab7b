"""Every field of a task's steps. A page asks for these only to show one, or to search them."""

import sqlite3

from msgspec import Struct

from agent_record.api.pages.waterfall import follow_ups
from agent_record.text.markdown import Node, tree


class Detail(Struct, omit_defaults=True):
    """What a waterfall row does not carry."""

    call: str | None = None
    code: str | None = None
    target: str | None = None
    git: str | None = None
    git_nested: str | None = None
    how: str | None = None
    repo: str | None = None
    verdict: str | None = None
    model: str | None = None
    input_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    output_tokens: int | None = None
    output_is_floor: int | None = None
    start_order: int | None = None
    end_order: int | None = None
    detail: str | None = None
    error: str | None = None
    brief: str | None = None
    report: str | None = None
    added_tokens: int | None = None
    carried_for: int | None = None
    text: str | None = None
    brief_tree: list[Node] | None = None
    report_tree: list[Node] | None = None

    def __post_init__(self) -> None:
        self.brief_tree = tree(self.brief) if self.brief else None
        self.report_tree = tree(self.report) if self.report else None


# The id, and then Detail's fields in their order.
_DETAILS = """
select steps.id, steps.call, code, target, git, git_nested, how, repo, verdict, model,
  input_tokens, cache_read_tokens, cache_write_tokens, output_tokens, output_is_floor,
  start_order, end_order, detail, error, brief, report, added_tokens, carried_for
from steps left join sessions on step = 'agent' and sessions.id = subagent
where session = :session and steps.task = :task and helper is null"""


def step_details(
    db: sqlite3.Connection, session: str, task: str, only: str | None = None
) -> dict[str, Detail]:
    """By row id: all of the task's, or `only` one."""
    parameters = {"session": session, "task": task, "start": "now", "id": only or ""}
    sql = f"{_DETAILS} and steps.id = :id" if only else _DETAILS
    details = {id_: Detail(*row) for id_, *row in db.execute(sql, parameters)}
    for id_, (_, text, _) in follow_ups(db, parameters).items():
        if only in (None, id_):
            details[id_] = Detail(text=text)
    return details
