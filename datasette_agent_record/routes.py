"""The URLs that we answer for a record: its pages, their data, and each query's rows."""

import re
import sqlite3
from collections.abc import Awaitable, Callable, Iterator
from functools import partial

import msgspec
from datasette.utils import add_cors_headers, tilde_encode
from datasette.utils.asgi import Forbidden, Request, Response

from agent_record.api import QUERIES, Row, resolve, run
from agent_record.api.catalogue import DEFAULT_LIMIT
from agent_record.api.pages import DATA, PAGES, Page
from agent_record.errors import UserError
from agent_record.text.spreadsheet import to_csv
from datasette_agent_record import assets, compat
from datasette_agent_record.access import may_view
from datasette_agent_record.compat import Datasette
from datasette_agent_record.records import Record, is_ours, read
from datasette_agent_record.responses import JSON, TEXT, refuse, respond
from datasette_agent_record.shell import shell

Answerer = Callable[[Request, sqlite3.Connection], Response]
View = Callable[[Datasette, Request], Awaitable[Response]]

# A page with no prefix is a fair request: it is where the database's list of queries leads.
_PAGE_STATUS = {"no_prefix": 200, "unknown_prefix": 404, "unknown_task": 404, "no_tasks": 404}


def routes_for(datasette: Datasette, record: Record) -> Iterator[tuple[str, View]]:
    def route(path: str, needs: Page, answer: Answerer) -> tuple[str, View]:
        pattern = re.escape(f"/{tilde_encode(record.route)}/{path}")
        return f"^{pattern}$", _view(record, needs, answer)

    for name, page in PAGES.items():
        yield route(name, page, partial(_page, datasette, record, name))
    for name, data in DATA.items():
        yield route(f"-/agent-record/{name}.json", data, partial(_data, name))
    for name, query in record.queries.items():
        # A query of the user's own may have taken the name of one that has no page.
        if name in PAGES or is_ours(datasette, record, name):
            yield route(f"{name}.json", Page(query.tables, name), partial(_json, name))
            yield route(f"{name}.csv", Page(query.tables, name), partial(_csv, name))


def _view(record: Record, needs: Page, answer: Answerer) -> View:
    async def view(datasette: Datasette, request: Request) -> Response:
        if not await may_view(datasette, request.actor, record, needs.tables, needs.query):
            raise Forbidden("You do not have permission to view this page")
        if request.method not in ("GET", "HEAD"):
            return Response.text("Method not allowed", status=405, headers={"Allow": "GET, HEAD"})
        try:
            response = await read(datasette, record, partial(answer, request))
        except UserError as error:
            response = refuse(request, error)
        if datasette.cors:
            add_cors_headers(response.headers)
        return response

    return view


def arguments(request: Request) -> dict[str, str]:
    return {name: request.args[name] for name in request.args}


def _page(
    datasette: Datasette, record: Record, name: str, request: Request, db: sqlite3.Connection
) -> Response:
    """A bad prefix still gets the page, which draws the chooser or the error."""
    status = 200
    if query := PAGES[name].query:
        try:
            resolve(db, query, arguments(request))
        except UserError as error:
            status = _PAGE_STATUS.get(error.code, 400)
    html = shell(
        name,
        database=record.name,
        base=datasette.urls.database(record.name),
        assets=datasette.urls.path(assets.PATH),
        live=True,
    )
    return respond(request, html, "text/html; charset=utf-8", status)


def _data(name: str, request: Request, db: sqlite3.Connection) -> Response:
    return respond(request, msgspec.json.encode(DATA[name].build(db, arguments(request))), JSON)


def _json(name: str, request: Request, db: sqlite3.Connection) -> Response:
    rendered = compat.render_json(request, *_rows(name, request, db))
    return respond(request, rendered.body, rendered.content_type, rendered.status)


def _csv(name: str, request: Request, db: sqlite3.Connection) -> Response:
    columns, rows, _ = _rows(name, request, db)
    text = to_csv(rows if request.args.get("_header") == "off" else [columns, *rows])
    if not request.args.get("_dl"):
        return respond(request, text, TEXT)
    response = respond(request, text, "text/csv; charset=utf-8")
    response.headers["Content-Disposition"] = f'attachment; filename="{name}.csv"'
    return response


def _rows(name: str, request: Request, db: sqlite3.Connection) -> tuple[list[str], list[Row], bool]:
    """The columns, the rows, and whether the query's own `limit` held some back."""
    parameters = resolve(db, name, arguments(request))
    if "limit" not in QUERIES[name].parameters:
        return *run(db, name, **parameters), False
    limit = int(parameters["limit"] or 0) or DEFAULT_LIMIT
    columns, rows = run(db, name, **parameters | {"limit": str(limit + 1)})
    return columns, rows[:limit], len(rows) > limit
