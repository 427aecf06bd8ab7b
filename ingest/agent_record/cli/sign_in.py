"""Lets `serve` sign a browser in, so that it alone is shown content."""

import secrets
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from datasette.utils.asgi import Request, Response

from agent_record.store.files import create_private

OWNER = {"id": "owner", "agent_record_owner": True}
YEAR_SECONDS = 365 * 86_400

App = Callable[..., Awaitable[None]]


def lasting_secret(db: Path) -> str:
    """It signs cookies. Kept in a file, a sign-in outlasts a restart, until the file is deleted."""
    path = Path(f"{db.resolve()}-key")
    create_private(path)
    if not path.stat().st_size:
        path.write_text(secrets.token_hex(32))
    return path.read_text()


def with_sign_in(datasette: Any, page: str) -> tuple[App, str]:
    """Datasette's app, and an address of the page that signs in for as long as the app runs."""
    app, token = datasette.app(), secrets.token_urlsafe(24)

    async def wrapped(scope: dict[str, Any], receive: App, send: App) -> None:
        given = Request(scope, receive).args.get("token") if scope.get("path") == page else None
        if given is None:
            await app(scope, receive, send)
            return
        response = Response.redirect(page, headers={"Cache-Control": "no-store"})
        if secrets.compare_digest(given.encode(), token.encode()):
            cookie = datasette.sign({"a": OWNER}, "actor")
            response.set_cookie("ds_actor", cookie, max_age=YEAR_SECONDS, httponly=True)
        await response.asgi_send(send)

    return wrapped, f"{page}?token={token}"
