"""Makes `base_url` work whether or not a proxy strips it from the path.

Datasette's router takes either. But a table's links put the prefix before the request's path, even
when that has it, and its redirects do not, even when it lacks it.
"""

import re

from datasette.utils import tilde_decode
from datasette.utils.asgi import Request

from datasette_agent_record.versions import Datasette, Message, Send

_UNDER_A_DATABASE = re.compile(r"-/(agent-record|query)\b")


def prefixed(datasette: Datasette, path: str) -> str:
    """The path as a browser has it. The prefix may be a database's name too, as in /record/."""
    base: str = datasette.setting("base_url")
    routes = {database.route for database in datasette.databases.values()}

    def is_route(rest: str) -> bool:
        first = tilde_decode(re.split("[/.?]", rest)[0])
        return first in {*routes, "", "-", "favicon"} and not _UNDER_A_DATABASE.match(rest)

    has_it = path.startswith(base) and (is_route(path[len(base) :]) or not is_route(base[1:]))
    return path if has_it else base + path[1:]


def hide_prefix(request: Request) -> None:
    """For the views, once the request has been routed."""
    if path := request.scope.get("route_path"):
        request.scope["raw_path"] = path.encode()


def prefixing_redirects(datasette: Datasette, send: Send) -> Send:
    def located(name: bytes, value: bytes) -> tuple[bytes, bytes]:
        if name.lower() == b"location" and re.match(rb"/(?![/\\])", value):
            return name, prefixed(datasette, value.decode("latin-1")).encode("latin-1")
        return name, value

    async def send_on(message: Message) -> None:
        if message["type"] == "http.response.start":
            message = message | {"headers": [located(*header) for header in message["headers"]]}
        await send(message)

    return send_on
