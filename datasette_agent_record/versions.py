"""One way to ask Datasette 0.65 and 1.0 the same thing."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

from datasette.utils import actor_matches_allow
from datasette.utils.asgi import Forbidden, Request
from datasette.version import __version__

# Datasette has no types, and importing datasette.app would load this plugin while it is loading.
Datasette: TypeAlias = Any
Database: TypeAlias = Any
Actor = dict[str, Any] | None
Metadata = dict[str, Any]
Message = dict[str, Any]  # of ASGI, or its scope
Send = Callable[[Message], Awaitable[None]]

IS_1 = not __version__.startswith("0.")


async def allowed(
    datasette: Datasette, actor: Actor, action: str, database: str, name: str | None = None
) -> bool:
    """Whether an actor may view-database, or view-table or view-query on `name`."""
    if IS_1:
        resource = datasette.resource_for_action(action, database, name)
        return bool(await datasette.allowed(action=action, resource=resource, actor=actor))
    own = [(action, (database, name))] if name else []
    cascade = [*own, ("view-database", database), "view-instance"]
    try:
        await datasette.ensure_permissions(actor, cascade)
    except Forbidden:
        return False
    return True


def logout_url(datasette: Datasette, request: Request) -> str | None:
    return datasette.urls.logout() if request.actor and "ds_actor" in request.cookies else None


def configuration(datasette: Datasette) -> Metadata:
    """The user's own settings, which may be added to."""
    settings: Metadata = datasette.config if IS_1 else datasette._metadata_local
    return settings


async def granted(
    datasette: Datasette, actor: Actor, action: str, database: str, *, default: bool
) -> bool:
    """An action of our own. 1.0 reads who has it from `permissions`, and so we do for 0.65."""
    if IS_1:
        return default or await allowed(datasette, actor, action, database)
    blocks = (datasette.metadata("permissions", database=name) or {} for name in (database, None))
    rule = next((block[action] for block in blocks if action in block), None)
    default = default or (rule is not None and actor_matches_allow(actor, rule))
    return bool(await datasette.permission_allowed(actor, action, database, default=default))


def configured_queries(datasette: Datasette, database: str) -> Metadata:
    if IS_1:
        queries = datasette.config.get("databases", {}).get(database, {}).get("queries")
    else:
        queries = datasette.metadata("queries", database=database, fallback=False)
    return queries or {}


def configured_sql(datasette: Datasette, database: str, name: str) -> str | None:
    """The SQL that the instance's configuration gives a canned query."""
    query = configured_queries(datasette, database).get(name)
    sql: str | None = query.get("sql") if isinstance(query, dict) else query
    return sql
