"""All that differs between Datasette 0.65 and 1.0, or leans on their internals."""

import json
from typing import Any, TypeAlias

from datasette import renderer
from datasette.utils.asgi import Forbidden, Request, Response
from datasette.version import __version__
from markupsafe import Markup, escape

from agent_record.api import Row

# Datasette has no types, and importing datasette.app would load this plugin while it is loading.
Datasette: TypeAlias = Any
Database: TypeAlias = Any
Actor = dict[str, Any] | None
Metadata = dict[str, Any]

IS_1 = not __version__.startswith("0.")


def stop_rich_tracebacks() -> None:
    """Installing this package installs rich, which Datasette then uses on every error.

    It would print each 404 with all local variables, cookies and transcript text among them, and
    crash on a URL that has no route. Real faults still get a plain traceback.
    """
    from datasette import handle_exception

    handle_exception.rich = None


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


def _configured_queries(datasette: Datasette, database: str) -> Metadata:
    if IS_1:
        queries = datasette.config.get("databases", {}).get(database, {}).get("queries")
    else:
        queries = datasette.metadata("queries", database=database, fallback=False)
    return queries or {}


def configured_sql(datasette: Datasette, database: str, name: str) -> str | None:
    """The SQL that the instance's configuration gives a canned query."""
    query = _configured_queries(datasette, database).get(name)
    sql: str | None = query.get("sql") if isinstance(query, dict) else query
    return sql


def render_json(request: Request, columns: list[str], rows: list[Row], more: bool) -> Response:
    """As Datasette would, in whatever `_shape` is asked for."""
    data = {"ok": True, "columns": columns, "rows": rows, "truncated": more}
    if not IS_1:
        return renderer.json_renderer(request.args, data, None)
    data["rows"] = [dict(zip(columns, row, strict=True)) for row in rows]
    return renderer.json_renderer(request, request.args, data, None)


def behind_configured_queries(datasette: Datasette, database: str, ours: Metadata) -> Metadata:
    """Datasette 0.65 would let a plugin's query replace the user's, `allow` block and all."""
    theirs = _configured_queries(datasette, database) if ours else {}
    return {
        name: query | theirs.get(name, {})
        for name, query in ours.items()
        if configured_sql(datasette, database, name) is None
    }


def with_description(datasette: Datasette, database: str | None, html: Markup) -> Metadata:
    """The 0.65 metadata of the instance or of a database, with `html` after its description."""
    own: Metadata = datasette.metadata(database=database, fallback=False)
    datasette.update_with_inherited_metadata(own)
    description = Markup(own.get("description_html") or escape(own.get("description") or ""))
    return own | {"description_html": description + html}


async def describe_tables(datasette: Datasette, database: str, tables: Metadata) -> None:
    """Datasette 1.0 has no hook for metadata, so write it in, behind whatever the user set."""
    databases = datasette.config.setdefault("databases", {})
    configured = databases.setdefault(database, {}).setdefault("tables", {})
    for table, ours in tables.items():
        settings = {key: ours[key] for key in ours.keys() - {"description", "columns"}}
        configured[table] = settings | configured.get(table, {})
        theirs = await datasette.get_resource_metadata(database, table)
        if (text := ours.get("description")) and "description" not in theirs:
            await datasette.set_resource_metadata(database, table, "description", text)
        for column, text in ours.get("columns", {}).items():
            if not await datasette.get_column_metadata(database, table, column):
                await datasette.set_column_metadata(database, table, column, "description", text)


async def add_queries(datasette: Datasette, database: str, queries: Metadata) -> None:
    """Store each query in Datasette 1.0, unless the user has one of that name."""
    for name, query in queries.items():
        existing = await datasette.get_query(database, name)
        if existing is None or existing.source == "plugin":
            await datasette.add_query(
                database,
                name,
                query["sql"],
                title=query["title"],
                description=query["description"],
                hide_sql=query["hide_sql"],
                parameters=query["params"],
                is_trusted=True,
            )


def deny(queries: list[tuple[str, str]]) -> object:
    """A Datasette 1.0 rule against each (database, query)."""
    from datasette.permissions import PermissionSQL

    return PermissionSQL(
        sql="""select json_extract(value, '$[0]') as parent, json_extract(value, '$[1]') as child,
            0 as allow, 'it reads a table that is closed' as reason
            from json_each(:agent_record_withheld)""",
        params={"agent_record_withheld": json.dumps(queries)},
    )
