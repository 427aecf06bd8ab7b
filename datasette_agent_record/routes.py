"""The URLs of our own that we answer for a record: its pages, their data and their assets."""

import gzip
import re
import sqlite3
from collections.abc import Awaitable, Callable, Iterator
from functools import cache, partial
from hashlib import sha256

import msgspec
from datasette.utils import add_cors_headers, tilde_encode
from datasette.utils.asgi import Forbidden, Request, Response

from agent_record.api import Given, resolve
from agent_record.api.pages import DATA, PAGES, Build, Data, Page
from agent_record.api.pages.reports import REPORTS, page_of, report, report_links
from agent_record.api.pages.shell import POLICY, STATIC, live_shell
from agent_record.api.prefixes import PrefixError
from agent_record.errors import UserError
from agent_record.store.files import path_of, setting
from datasette_agent_record.access import CONTENT_IS_CLOSED, may_view, may_view_content
from datasette_agent_record.records import Record, is_ours, read
from datasette_agent_record.versions import Datasette, logout_url

Answerer = Callable[[Request, sqlite3.Connection], Response]
Route = tuple[str, Callable[..., Awaitable[Response]]]

OURS = "-/agent-record"
_JSON = "application/json; charset=utf-8"
_HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Vary": "Accept-Encoding",
    "X-Content-Type-Options": "nosniff",
}
_ASSET_TYPES = {
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".svg": "image/svg+xml",
}
_WORTH_COMPRESSING = 1024
_ACCEPTS_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))")
# A page with no prefix is a fair request: it is where the database's list of queries leads.
_PAGE_STATUS = {"no_prefix": 200, "unknown_prefix": 404, "unknown_task": 404, "no_tasks": 404}


def page_routes(datasette: Datasette, record: Record) -> Iterator[Route]:
    for name, page in PAGES.items():
        yield route(record, name, page, partial(_page, datasette, record, name, page.query))
    for name, data in DATA.items():
        build = partial(_with_warning, data.build) if name == "overview" else data.build
        yield route(record, f"{OURS}/{name}.json", data, partial(_data, build))
    # Datasette's page stays at the query's own address, where compat/middleware.py chooses.
    reports = [name for name in REPORTS if is_report(datasette, record, name)]
    for name in reports:
        needs = Page(record.queries[name].tables, name)
        path = f"{OURS}/reports/{name}"
        yield route(record, path, needs, partial(_page, datasette, record, page_of(name), name))
        yield route(record, f"{path}.json", needs, partial(_data, partial(report, name)))
    listing = partial(_data, lambda _db, _given: report_links(reports))
    yield route(record, f"{OURS}/reports.json", Page((), None), listing)


def assets_route() -> Route:
    """Datasette would take several threaded calls to read each, and a page asks for fifty."""

    async def view(request: Request) -> Response:
        response = respond(request, *_assets()[request.url_vars["name"]])
        response.headers["Cache-Control"] = "max-age=31536000, immutable"
        return response

    return f"^{_assets_path()}/(?P<name>{'|'.join(map(re.escape, _assets()))})$", view


@cache
def _assets() -> dict[str, tuple[bytes, str]]:
    return {
        path.relative_to(STATIC).as_posix(): (path.read_bytes(), _ASSET_TYPES[path.suffix])
        for path in sorted(STATIC.rglob("*"))
        if path.suffix in _ASSET_TYPES
    }


@cache
def _assets_path() -> str:
    """It changes with any of them, so a browser may keep them for good."""
    digest = sha256(msgspec.json.encode(_assets())).hexdigest()
    return f"/-/static-plugins/datasette_agent_record/{digest[:12]}"


def is_report(datasette: Datasette, record: Record, name: str) -> bool:
    """Not when the user has given the name to a table or a query of their own."""
    return name in REPORTS and name in record.queries and is_ours(datasette, record, name)


def route(record: Record, path: str, needs: Page, answer: Answerer) -> Route:
    async def view(datasette: Datasette, request: Request) -> Response:
        if not await may_view(datasette, request.actor, record, needs.tables, needs.query):
            raise Forbidden("You do not have permission to view this page")
        if request.method not in ("GET", "HEAD"):
            return Response.text("Method not allowed", status=405, headers={"Allow": "GET, HEAD"})
        is_content = isinstance(needs, Data) and needs.is_content
        if is_content and not await may_view_content(datasette, request.actor, record):
            # Not a 403: the page is still drawn, and says this where the content would be.
            return respond(request, msgspec.json.encode({"absent": CONTENT_IS_CLOSED}))
        try:
            response = await read(datasette, record, partial(answer, request))
        except UserError as error:
            response = _error(request, error)
        if datasette.cors:
            add_cors_headers(response.headers)
        return response

    pattern = re.escape(f"/{tilde_encode(record.route)}/{path}")
    return f"^{pattern}$", view


def arguments(request: Request) -> Given:
    return {name: request.args.getlist(name) for name in request.args}


def _page(
    datasette: Datasette,
    record: Record,
    name: str,
    query: str | None,
    request: Request,
    db: sqlite3.Connection,
) -> Response:
    """A bad prefix still gets the page, which draws the chooser or the error."""
    status = 200
    if query:
        try:
            resolve(db, query, arguments(request))
        except UserError as error:
            status = _PAGE_STATUS.get(error.code, 400)
    html = live_shell(
        name,
        arguments(request),
        database=record.name,
        base=datasette.urls.database(record.name),
        assets=datasette.urls.path(_assets_path()),
        revision=setting(db, "revision") or 0,
        logout=logout_url(datasette, request),
    )
    return respond(request, html, "text/html; charset=utf-8", status)


def _with_warning(build: Build, db: sqlite3.Connection, given: Given) -> object:
    """Whether history is being saved is a fact of this machine, and so no part of a site."""
    from agent_record.setup.doctor import warning

    data = build(db, given)
    line = warning(path_of(db))
    return {**msgspec.to_builtins(data), "warning": line} if line else data


def _data(build: Build, request: Request, db: sqlite3.Connection) -> Response:
    return respond(request, msgspec.json.encode(build(db, arguments(request))))


def respond(
    request: Request, body: str | bytes, content_type: str = _JSON, status: int = 200
) -> Response:
    headers = dict(_HEADERS)
    data = body.encode() if isinstance(body, str) else body
    accepted = request.headers.get("accept-encoding", "")
    if len(data) > _WORTH_COMPRESSING and _ACCEPTS_GZIP.search(accepted):
        data = gzip.compress(data, compresslevel=1)
        headers["Content-Encoding"] = "gzip"
    headers["Content-Length"] = str(len(data))
    return Response(data, status=status, headers=headers, content_type=content_type)


def _error(request: Request, error: UserError) -> Response:
    """`error` is where clients of Datasette's own JSON look."""
    prefix = error if isinstance(error, PrefixError) else None
    body = {
        "ok": False,
        "code": error.code,
        "cause": error.cause,
        "fix": error.fix.partition("\n")[0],
        "error": str(error),
        "candidates": prefix.candidates if prefix else [],
        "choices": [choice._asdict() for choice in prefix.choices] if prefix else [],
    }
    return respond(request, msgspec.json.encode(body), status=400)
