"""What a team's server needs of logging in, and neither Datasette nor its auth plugins give.

A login leads back to the link that asked for it, and ends when its account does.
"""

from collections.abc import Awaitable
from contextlib import suppress
from hashlib import sha256
from typing import Any

from datasette.utils import await_me_maybe
from datasette.utils.asgi import Request, Response
from itsdangerous import BadSignature

from datasette_agent_record.versions import Actor, Datasette, Message, Send, configuration

PASSWORDS = "datasette-auth-passwords"
_STAMP = "account_stamp"
_RETURN = "agent_record_return"


def stamp_accounts(datasette: Datasette) -> None:
    """Have each login's cookie say which password made it."""
    for actor, name in _accounts(datasette):
        configuration(datasette)["plugins"][PASSWORDS].setdefault("actors", {})[name] = actor


def _accounts(datasette: Datasette) -> list[tuple[dict[str, Any], str]]:
    config = datasette.plugin_config(PASSWORDS) or {}
    actors = config.get("actors") or {}
    stamps = {
        key.removesuffix("_password_hash"): sha256(str(hashed).encode()).hexdigest()[:16]
        for key, hashed in config.items()
        if key.endswith("_password_hash")
    }
    return [
        ((actors.get(name) or {"id": name}) | {_STAMP: stamp}, name)
        for name, stamp in stamps.items()
    ]


async def unless_removed(datasette: Datasette, request: Request, found: object) -> Actor:
    """Datasette trusts a signed cookie or token for ever, whatever became of the account."""
    actor: Actor = await await_me_maybe(found)
    if not actor or datasette.plugin_config(PASSWORDS) is None:
        return actor
    members = [member for member, _ in _accounts(datasette)]
    if _STAMP in actor:
        return actor if actor in members else None
    # Any other shape of actor is another auth plugin's.
    if actor.get("token") == "dstok" or (actor.keys() == {"id"} and "ds_actor" in request.cookies):
        return actor if actor["id"] in ("root", *(member.get("id") for member in members)) else None
    return actor


def login_form(datasette: Datasette, request: Request) -> Awaitable[Response] | None:
    """In place of a bare "Forbidden", for someone who has not logged in."""

    async def form() -> Response:
        html = await datasette.render_template("password_login.html", {}, request=request)
        return Response.html(html, status=403)

    can_log_in = not request.actor and datasette.plugin_config(PASSWORDS)
    return form() if can_log_in and _is_page(request) else None


def returning(datasette: Datasette, request: Request, send: Send) -> Send:
    """Remember a page that was forbidden, and send the next login there."""

    async def send_on(message: Message) -> None:
        if message["type"] == "http.response.start":
            message = message | {"headers": _headers(datasette, request, message)}
        await send(message)

    return send_on


def _headers(datasette: Datasette, request: Request, response: Message) -> list[Any]:
    headers = list(response["headers"])
    if response["status"] == 403 and _is_page(request):
        return [*headers, _return_cookie(datasette.sign(request.full_path, _RETURN), seconds=900)]
    cookies = [value for name, value in headers if name.lower() == b"set-cookie"]
    if response["status"] == 302 and any(map(_logs_in, cookies)):
        with suppress(BadSignature):
            page = datasette.unsign(request.cookies.get(_RETURN, ""), _RETURN)
            # Two slashes would begin the name of another host.
            location = b"/" + page.lstrip("/\\").encode("latin-1")
            others = [header for header in headers if header[0].lower() != b"location"]
            return [*others, (b"location", location), _return_cookie("", seconds=0)]
    return headers


def _logs_in(cookie: bytes) -> bool:
    return cookie.startswith(b"ds_actor=") and not cookie.startswith(b'ds_actor=""')


def _return_cookie(value: str, seconds: int) -> tuple[bytes, bytes]:
    cookie = f"{_RETURN}={value}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax"
    return b"set-cookie", cookie.encode()


def _is_page(request: Request) -> bool:
    """Datasette spells a name's dot as ~2E, so a dot begins a format or a file's suffix."""
    return request.method == "GET" and "." not in request.path.rpartition("/")[2]
