"""The .sql files, as objects."""

import re
from functools import cached_property

from agent_record.api.filters import QUERY_OPTIONS
from agent_record.api.rows import FOLDER, expand

# In the order of listing. Datasette cannot serve a query under the name of a table.
TOPICS = {
    "Sessions": ("session_tasks", "trace", "recent_sessions", "search"),
    "What to change": (
        *("changes_worth_making", "top_findings", "dearest_results", "starting_context"),
        *("approval_waits", "compare"),
    ),
    "Cost": (
        *("cost_by_cause", "usage_by_day", "costliest_tasks", "cost_by_branch"),
        "cost_by_pull_request",
    ),
    "Code": ("commits_made", "git_activity", "files_changed", "file_history", "files_touched"),
    "Tools and agents": (
        *("slowest_steps", "failures_by_tool", "subagents_by_type", "gates_by_reason", "skills"),
        "gaps_by_version",
    ),
}
# In the order of a form's fields.
PARAMETERS = (
    *("q", "subcommand", "path", "kind", "subject", "by", "date", "skill"),
    *QUERY_OPTIONS,
    *("task", "limit", "offset", "offsets"),
)
GROUPINGS = ("week", "model", "client", "version", "project", "skill", "date")  # compare's `by`
DEFAULT_LIMIT = 100  # as in parts/limit.sql


class Query:
    """One question. Its file is read when first needed."""

    def __init__(self, name: str, topic: str) -> None:
        self.name = name
        self.topic = topic
        self.needs_session = name in ("session_tasks", "trace")

    @cached_property
    def _parts(self) -> list[str]:
        text = (FOLDER / f"{self.name}.sql").read_text("utf-8")
        return re.split(r"\A-- (.*)\n((?:-- .*\n)+)", text)[1:]

    @property
    def title(self) -> str:
        return self._parts[0]

    @property
    def description(self) -> str:
        return " ".join(line[3:] for line in self._parts[1].splitlines())

    @property
    def sql(self) -> str:
        return expand(self._parts[2].strip())

    @cached_property
    def parameters(self) -> dict[str, str]:
        """Names and defaults. Datasette passes an absent parameter as '', so each default is."""
        used = set(re.findall(r":(\w+)", self.sql))
        return {name: "" for name in PARAMETERS if name in used}

    @cached_property
    def takes(self) -> list[str]:
        """What a user gives. The SQL gets a zone as times in UTC, and as `offsets`."""
        taken = [name for name in self.parameters if name != "offsets"]
        return [*taken, "tz"] if "since" in taken else taken

    @cached_property
    def tables(self) -> tuple[str, ...]:
        """The tables that it reads."""
        code = re.sub(r"--.*", "", self.sql)
        read = set(re.findall(r"\b(?:from|join)\s+(\w+)\b(?!\()", code))
        own = set(re.findall(r"(\w+)(?: \([\w\s,]+\))? as \(", code))
        return tuple(sorted(read - own))


QUERIES = {name: Query(name, topic) for topic, names in TOPICS.items() for name in names}
