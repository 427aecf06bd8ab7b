"""What we change about each request and answer: the Host guard, safe CSV, quick table pages."""

import re
from collections.abc import Awaitable, Callable

from datasette.utils import tilde_decode
from datasette.utils.asgi import Request, Response

from agent_record.api.metadata import TABLE_SETTINGS
from agent_record.text.spreadsheet import neutralise
from datasette_agent_record.compat import base_url, logins
from datasette_agent_record.compat.hosts import foreign_host
from datasette_agent_record.records import Record, records
from datasette_agent_record.routes import OURS, is_report
from datasette_agent_record.versions import Datasette, Message, Send

Receive = Callable[[], Awaitable[Message]]
App = Callable[[Message, Receive, Send], Awaitable[None]]

_PATH = re.compile(r"([^/.]*)/?(.*)")
_CELL = re.compile(r'(")((?:[^"]++|"")*+")|()([^,\r\n]+)')
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?(e[-+]\d+)?")
_NARROWING = {b"session", b"subagent", b"task", b"gate"}
_ORDERING = {b"_sort", b"_sort_desc", b"_next"}


def wrap(datasette: Datasette, app: App) -> App:
    async def wrapped(scope: Message, receive: Receive, send: Send) -> None:
        routes = {record.route: record for record in records(datasette)}
        if scope["type"] != "http" or not routes:
            return await app(scope, receive, send)
        server, _ = scope.get("server") or ("", None)
        host = dict(scope["headers"]).get(b"host", b"").decode("latin-1")
        if error := foreign_host(datasette, server, host):
            text = f"Error [{error.code}]: {error.cause}\n{error.fix}\n"
            await Response.text(text, status=421).asgi_send(send)
            return None
        path = base_url.prefixed(datasette, Request(scope, receive).path)
        scope = scope | {"raw_path": path.encode("latin-1")}
        send = logins.returning(datasette, Request(scope, receive), send)
        send = base_url.prefixing_redirects(datasette, send)
        base = datasette.setting("base_url")
        route, rest = _PATH.findall(path.removeprefix(base))[0]
        database = tilde_decode(route)
        # With --crossdb, a query on _memory reads every database.
        if rest.endswith(".csv") and (database in routes or datasette.crossdb):
            send = _neutralising(send)
        elif rest in TABLE_SETTINGS and database in routes:
            scope = _with_defaults(scope, rest)
        elif database in routes and _wants_report(datasette, routes[database], rest, scope):
            scope = scope | {"raw_path": f"{base}{route}/{OURS}/reports/{rest}".encode("latin-1")}
        return await app(scope, receive, send)

    return wrapped


def _wants_report(datasette: Datasette, record: Record, name: str, scope: Message) -> bool:
    """We draw a canned query, unless its SQL is asked for, as Datasette's own link does it."""
    return b"_show_sql=" not in scope["query_string"] and is_report(datasette, record, name)


def _with_defaults(scope: Message, table: str) -> Message:
    query = scope["query_string"]
    given = {pair.partition(b"=")[0] for pair in query.split(b"&")}
    # Suggesting facets tries every column in turn, which takes seconds on a large record.
    added = [] if b"_nosuggest" in given else [b"_nosuggest=1"]
    # All steps open latest first, but a few of them read best in time order.
    if table == "steps" and given & _NARROWING and not given & _ORDERING:
        added.append(b"_sort=at")
    return scope | {"query_string": b"&".join(filter(None, [query, *added]))}


def _neutralising(send: Send) -> Send:
    """Datasette streams its CSV a whole row to a message. Ours has a length, and is safe."""
    streamed = False

    async def neutralised(message: Message) -> None:
        nonlocal streamed
        if message["type"] == "http.response.start":
            headers = {name.lower(): value for name, value in message["headers"]}
            is_text = headers.get(b"content-type", b"").startswith((b"text/plain", b"text/csv"))
            streamed = is_text and b"content-length" not in headers
        elif streamed and message.get("body"):
            message = message | {"body": _CELL.sub(_safe_cell, message["body"].decode()).encode()}
        await send(message)

    return neutralised


def _safe_cell(cell: re.Match[str]) -> str:
    quote, text = cell.group(1, 2) if cell[1] else cell.group(3, 4)
    return cell[0] if _NEGATIVE_NUMBER.fullmatch(text) else f"{quote}{neutralise(text)}"
