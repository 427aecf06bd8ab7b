"""Who may see what. Datasette checks nothing on a plugin's routes."""

import re
from collections.abc import Iterable

from agent_record.store.descriptions import TABLES
from datasette_agent_record.records import Record, is_ours
from datasette_agent_record.versions import Actor, Datasette, allowed, configuration, granted

VIEW_CONTENT = "view-agent-content"
CONTENT_IS_CLOSED = (
    "Tools' output, diffs and what agents said are shown only to those who are signed in. Open the"
    " first address that `agent-record serve` prints; on a team's server, ask for the"
    f" {VIEW_CONTENT} permission."
)
_LABELLED_BY_SESSIONS = {name for name, table in TABLES.items() if "session" in table.columns}
_ABOUT_STEPS = [name for name, table in TABLES.items() if "step" in table.columns]


def close_with_steps(datasette: Datasette, record: Record) -> None:
    """Findings and the like repeat a step's command or path, so `steps` lends them its rules."""
    tables = configuration(datasette)
    for key in ("databases", record.name, "tables"):
        tables = tables.get(key) or {}
    for kind, rule in (tables.get("steps") or {}).items():
        for name in _ABOUT_STEPS if kind in ("allow", "permissions") else ():
            tables.setdefault(name, {}).setdefault(kind, rule)


async def may_view(
    datasette: Datasette,
    actor: Actor,
    record: Record,
    tables: Iterable[str] = (),
    query: str | None = None,
) -> bool:
    """The database, every table that is read, and the query that is stood for."""
    checks: list[tuple[str, str | None]] = [("view-database", None)]
    checks += [("view-table", table) for table in tables]
    checks += [("view-query", query)] if query in record.queries else []
    for action, name in checks:
        if not await allowed(datasette, actor, action, record.name, name):
            return False
    return True


async def may_view_content(datasette: Datasette, actor: Actor, record: Record) -> bool:
    """By default only root may, and the browser that `agent-record serve` signed in."""
    who = actor or {}
    is_owner = who.get("id") == "root" or who.get("agent_record_owner") is True
    default = is_owner and "_r" not in who  # which marks a token with restrictions
    return await granted(datasette, actor, VIEW_CONTENT, record.name, default=default)


async def shows_closed_table(
    datasette: Datasette, actor: Actor, record: Record, table: str
) -> bool:
    """Datasette 0.65 checks neither a search index's table, nor the one that labels come from."""
    if index := re.fullmatch(r"(prompts|tasks|steps)_fts(_\w+)?", table):
        shown = index[1]
    elif table in _LABELLED_BY_SESSIONS:
        shown = "sessions"
    else:
        return False
    return not await allowed(datasette, actor, "view-table", record.name, shown)


async def has_closed_table(datasette: Datasette, actor: Actor, record: Record) -> bool:
    """Datasette would let such an actor download the file, if it is immutable."""
    return not await may_view(datasette, actor, record, TABLES)


async def withheld_queries(
    datasette: Datasette, actor: Actor, record: Record, only: str | None = None
) -> list[str]:
    """Our queries that read a table which the actor may not see.

    Datasette lets a canned query read any table, trusting whoever wrote it into the configuration.
    Nobody wrote ours there, so they must not reopen a table that was closed.
    """
    reads = {
        name: set(query.tables)
        for name, query in record.queries.items()
        if only in (None, name) and is_ours(datasette, record, name)
    }
    closed = {
        table
        for table in set().union(*reads.values())
        if not await allowed(datasette, actor, "view-table", record.name, table)
    }
    return [name for name, tables in reads.items() if tables & closed]
