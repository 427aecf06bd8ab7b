"""Every patch to Datasette's own pages, routes and errors. This file has those to its set-up.

They lean on its internals, so pyproject.toml accepts only the versions that .ci/run tries.
"""

import json

from datasette_agent_record.versions import Datasette, Metadata, configured_queries, configured_sql


def stop_rich_tracebacks() -> None:
    """Installing this package installs rich, which Datasette then uses on every error.

    It would print each 404 with all local variables, cookies and transcript text among them, and
    crash on a URL that has no route. Real faults still get a plain traceback.
    """
    from datasette import handle_exception

    handle_exception.rich = None


def behind_configured_queries(datasette: Datasette, database: str, ours: Metadata) -> Metadata:
    """Datasette 0.65 would let a plugin's query replace the user's, `allow` block and all."""
    theirs = configured_queries(datasette, database) if ours else {}
    return {
        name: query | theirs.get(name, {})
        for name, query in ours.items()
        if configured_sql(datasette, database, name) is None
    }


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


def deny(resources: list[tuple[str, str | None]]) -> object:
    """A Datasette 1.0 rule against each (database, query), or (database, None)."""
    from datasette.permissions import PermissionSQL

    return PermissionSQL(
        sql="""select json_extract(value, '$[0]') as parent, json_extract(value, '$[1]') as child,
            0 as allow, 'it reads a table that is closed' as reason
            from json_each(:agent_record_withheld)""",
        params={"agent_record_withheld": json.dumps(resources)},
    )
