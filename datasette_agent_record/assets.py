"""Serves our scripts and styles from memory.

A page asks for some 35 of them, and Datasette takes several threaded calls to read each.
"""

import re
from functools import cache

from datasette.utils.asgi import Request, Response

from datasette_agent_record.responses import respond
from datasette_agent_record.shell import STATIC

PATH = "/-/static-plugins/datasette_agent_record"
_TYPES = {".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8"}


def pattern() -> str:
    """Matches only files that exist. Datasette answers for the rest."""
    files = (path for path in STATIC.rglob("*") if path.suffix in _TYPES)
    names = "|".join(re.escape(path.relative_to(STATIC).as_posix()) for path in files)
    return f"^{PATH}/(?P<name>{names})$"


async def view(request: Request) -> Response:
    return respond(request, *_read(request.url_vars["name"]))


@cache
def _read(name: str) -> tuple[bytes, str]:
    return (STATIC / name).read_bytes(), _TYPES[(STATIC / name).suffix]
