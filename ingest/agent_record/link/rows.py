"""One type for each derived table, with its columns in the schema's names.

Steps and responses are made with their place, and then filled in: msgspec takes ten times as long
over a keyword as over an assignment.
"""

from collections.abc import Iterable

from msgspec import Struct


class Row(Struct, gc=False):
    """`SessionRows` says which table each type is for."""


class SessionRow(Row, gc=False):
    id: str
    root: str
    client: str | None
    version: str | None
    agent_type: str | None
    title: str | None
    project: str | None
    branch: str | None
    host: str | None
    at: str | None
    ended: str | None
    continues: str | None = None
    parent: str | None = None
    call: str | None = None
    task: str | None = None
    brief: str | None = None
    report: str | None = None
    remote: str | None = None
    checkout: str | None = None


class TaskRow(Row, gc=False):
    session: str
    task: str
    number: int
    at: str
    ended: str
    ms: int
    client: str | None
    project: str | None
    host: str | None
    calls: int
    failed_calls: int
    refused_calls: int
    subagents: int
    input_tokens: int | None
    cache_read_tokens: int | None
    cache_write_tokens: int | None
    output_tokens: int | None
    output_is_floor: int
    cost: float | None
    cost_is_floor: int
    model_ms: int
    tool_ms: int
    subagent_ms: int
    waiting_ms: int
    prompt: str | None
    reply: str | None
    approval_ms: int | None
    invalid_calls: int
    corrections: int
    branch: str | None
    model: str | None


class StepRow(Row, gc=False):
    id: str
    session: str
    subagent: str | None
    task: str
    step: str
    at: str
    start_order: int = 0
    helper: int | None = None
    name: str | None = None
    call: str | None = None
    target: str | None = None
    detail: str | None = None
    git: str | None = None
    git_nested: str | None = None
    ended: str | None = None
    end_order: int | None = None
    ms: int | None = None
    outcome: str | None = None
    code: str | None = None
    error: str | None = None
    gate: str | None = None
    caused_by: str | None = None
    how: str | None = None
    repo: str | None = None
    verdict: str | None = None
    agent_type: str | None = None
    model: str | None = None
    input_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    output_tokens: int | None = None
    output_is_floor: int | None = None
    cost: float | None = None
    cost_is_floor: int | None = None
    added_tokens: int | None = None
    carried_for: int | None = None
    carried_cost: float | None = None
    approval_ms: int | None = None
    critical: int | None = None
    skill_hash: str | None = None


class PromptRow(Row, gc=False):
    session: str
    task: str | None
    at: str
    kind: str
    text: str | None


class ResponseRow(Row, gc=False):
    session: str
    subagent: str | None
    task: str
    at: str
    model: str | None = None
    input_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    output_tokens: int | None = None
    output_is_floor: int = 0
    cost: float | None = None
    cost_is_floor: int = 0
    began: str = ""
    ended: str = ""
    several_requests: int = 0
    aside: int = 0
    critical: int = 0
    missed_tokens: int | None = None
    miss_cost: float | None = None
    base_layer: int | None = None
    summary_layer: int | None = None
    history_layer: int | None = None
    output_layer: int | None = None
    result_layer: int | None = None
    message_layer: int | None = None
    other_layer: int | None = None


class CostRow(Row, gc=False):
    session: str
    subagent: str | None
    task: str
    cause: str
    cost: float
    tokens: int | None


class ApprovalRow(Row, gc=False):
    session: str
    subagent: str | None
    task: str
    step: str
    name: str
    at: str
    ms: int
    is_probable: int
    rule: str | None


class FindingRow(Row, gc=False):
    session: str
    task: str
    kind: str
    at: str
    subject: str | None
    detail: str
    subagent: str | None = None
    step: str | None = None
    cost: float | None = None
    ms: int | None = None
    tokens: int | None = None


class GapRow(Row, gc=False):
    session: str | None
    subagent: str | None
    task: str | None
    kind: str
    count: int = 1
    detail: str | None = None


class DailyUsageRow(Row, gc=False):
    session: str
    day: str
    model: str | None
    responses: int
    input_tokens: int | None
    cache_read_tokens: int | None
    cache_write_tokens: int | None
    output_tokens: int | None
    output_is_floor: int
    cost: float | None
    cost_is_floor: int


class ToolTotalRow(Row, gc=False):
    session: str
    name: str
    calls: int = 0
    failed_calls: int = 0
    refused_calls: int = 0
    unfinished_calls: int = 0
    ms: int = 0
    invalid_calls: int = 0


class CodeRow(Row, gc=False):
    session: str
    subagent: str | None
    task: str
    step: str | None
    at: str


class ChangeRow(CodeRow, gc=False):
    path: str


class CommitRow(CodeRow, gc=False):
    hash: str | None


class PullRequestRow(CodeRow, gc=False):
    url: str


class TaskContentRow(Row, gc=False):
    session: str
    subagent: str | None
    task: str
    thread: str
    first: int
    last: int
    said: bytes
    results: bytes


class SessionRows(Struct):
    """All that is derived for one top-level session."""

    sessions: list[SessionRow] = []
    tasks: list[TaskRow] = []
    steps: Iterable[StepRow] = ()  # made as they are written, since a session can have a million
    prompts: list[PromptRow] = []
    responses: list[ResponseRow] = []
    costs: list[CostRow] = []
    approvals: list[ApprovalRow] = []
    findings: list[FindingRow] = []
    changes: list[ChangeRow] = []
    commits: list[CommitRow] = []
    pull_requests: list[PullRequestRow] = []
    gaps: list[GapRow] = []
    daily_usage: list[DailyUsageRow] = []
    tool_totals: list[ToolTotalRow] = []
    _task_content: Iterable[TaskContentRow] = ()

    def keep_tasks(self, tasks: set[str]) -> None:
        """Leave the rows of these tasks, the session's own row, and its totals."""
        session, totals = self.sessions[0], ("daily_usage", "tool_totals")
        for table in SessionRows.__struct_fields__:
            if table not in totals:
                rows = getattr(self, table)
                setattr(self, table, [row for row in rows if row.task in tasks or row is session])
