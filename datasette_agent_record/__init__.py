"""The Datasette plugin: thin hooks, each of which leaves alone a database that is not a record."""

from collections.abc import Awaitable, Callable, Generator
from functools import partial
from typing import Any

import click
from datasette.utils.asgi import Request, Response
from markupsafe import Markup
from pluggy import HookimplMarker

from agent_record.api.metadata import canned_queries_metadata, tables_metadata
from datasette_agent_record import access, compat
from datasette_agent_record.compat import base_url, cells, logins, middleware, pages
from datasette_agent_record.compat.routes import query_routes
from datasette_agent_record.publish.command import command as publish_static
from datasette_agent_record.records import record_named, records, upgrade_records
from datasette_agent_record.routes import Route, assets_route, page_routes
from datasette_agent_record.versions import IS_1, Actor, Datasette, Metadata

# The same marker as datasette.hookimpl, with its types.
hookimpl = HookimplMarker("datasette")


@hookimpl
async def startup(datasette: Datasette) -> None:
    compat.stop_rich_tracebacks()
    upgrade_records(datasette)
    if records(datasette):
        logins.stamp_accounts(datasette)
    for record in records(datasette):
        access.close_with_steps(datasette, record)
    for record in records(datasette) if IS_1 else ():
        await compat.describe_tables(datasette, record.name, tables_metadata())
        await compat.add_queries(datasette, record.name, canned_queries_metadata(record.queries))


@hookimpl
def register_routes(datasette: Datasette) -> list[Route]:
    ours = [
        route
        for record in records(datasette)
        for route in (*page_routes(datasette, record), *query_routes(datasette, record))
    ]
    return [assets_route(), *ours] if ours else []


# First, and so innermost: CSV must be made safe before another plugin compresses it.
@hookimpl(tryfirst=True)
def asgi_wrapper(datasette: Datasette) -> Callable[[middleware.App], middleware.App]:
    return partial(middleware.wrap, datasette)


@hookimpl(wrapper=True)
def actor_from_request(
    datasette: Datasette, request: Request
) -> Generator[None, list[object], list[object]]:
    found = yield
    if not records(datasette):
        return found
    base_url.hide_prefix(request)
    return [partial(logins.unless_removed, datasette, request, each) for each in found]


@hookimpl
def forbidden(datasette: Datasette, request: Request) -> Awaitable[Response] | None:
    return logins.login_form(datasette, request) if records(datasette) else None


@hookimpl
def render_cell(
    datasette: Datasette, database: str, table: str | None, column: str, row: Any, value: object
) -> Markup | None:
    if value is None or not record_named(datasette, database):
        return None
    return cells.render(datasette.urls.database(database), table, column, row)


@hookimpl
def menu_links(datasette: Datasette, actor: Actor) -> Awaitable[list[pages.Link]]:
    return pages.overview_links(datasette, actor)


@hookimpl
def extra_template_vars(
    datasette: Datasette, view_name: str, database: str | None, request: Request | None
) -> Awaitable[Metadata]:
    return pages.template_variables(datasette, view_name, database, request)


@hookimpl
def extra_body_script(datasette: Datasette, database: str | None, request: Request | None) -> str:
    record = record_named(datasette, database)
    return pages.body_script(datasette, record.name, request) if record and request else ""


@hookimpl
def publish_subcommand(publish: click.Group) -> None:
    publish.add_command(publish_static)


# Hooks that only Datasette 0.65 has.


@hookimpl(optionalhook=True)
def get_metadata(datasette: Datasette) -> Metadata:
    described = {record.name: {"tables": tables_metadata()} for record in records(datasette)}
    return {"databases": described} if described else {}


@hookimpl(optionalhook=True)
def canned_queries(datasette: Datasette, database: str) -> Metadata:
    record = record_named(datasette, database)
    ours = canned_queries_metadata(record.queries) if record else {}
    return compat.behind_configured_queries(datasette, database, ours)


@hookimpl(optionalhook=True)
async def permission_allowed(
    datasette: Datasette, actor: Actor, action: str, resource: Any
) -> bool | None:
    if action == "view-database-download" and (record := record_named(datasette, resource)):
        return False if await access.has_closed_table(datasette, actor, record) else None
    if action not in ("view-query", "view-table"):
        return None
    database, name = resource
    if not (record := record_named(datasette, database)):
        return None
    if action == "view-table":
        return False if await access.shows_closed_table(datasette, actor, record, name) else None
    return False if await access.withheld_queries(datasette, actor, record, only=name) else None


# Hooks that only Datasette 1.0 has.


@hookimpl(optionalhook=True)
def register_actions() -> list[object]:
    from datasette.permissions import Action
    from datasette.resources import DatabaseResource

    description = "View tools' input and output, diffs and what agents said"
    return [
        Action(name=access.VIEW_CONTENT, description=description, resource_class=DatabaseResource)
    ]


@hookimpl(optionalhook=True)
async def permission_resources_sql(datasette: Datasette, actor: Actor, action: str) -> object:
    withheld: list[tuple[str, str | None]] = []
    is_download = action == "view-database-download"
    for record in records(datasette):
        if action == "view-query":
            queries = await access.withheld_queries(datasette, actor, record)
            withheld += [(record.name, name) for name in queries]
        elif is_download and await access.has_closed_table(datasette, actor, record):
            withheld.append((record.name, None))
    return compat.deny(withheld) if withheld else None


@hookimpl(optionalhook=True)
def top_homepage(datasette: Datasette, request: Request) -> Awaitable[Markup]:
    return pages.overview_banner(datasette, request.actor)


@hookimpl(optionalhook=True)
def top_database(datasette: Datasette, request: Request, database: str) -> Awaitable[Markup]:
    return pages.overview_banner(datasette, request.actor, database)
