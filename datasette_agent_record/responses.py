"""The responses that our routes give."""

import gzip
import re

import msgspec
from datasette.utils.asgi import Request, Response

from agent_record.api.prefixes import PrefixError
from agent_record.errors import UserError

JSON = "application/json; charset=utf-8"
TEXT = "text/plain; charset=utf-8"
_HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "Vary": "Accept-Encoding",
    "X-Content-Type-Options": "nosniff",
}
_WORTH_COMPRESSING = 1024
_ACCEPTS_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))")


def respond(request: Request, body: str | bytes, content_type: str, status: int = 200) -> Response:
    headers = dict(_HEADERS)
    data = body.encode() if isinstance(body, str) else body
    accepted = request.headers.get("accept-encoding", "")
    if len(data) > _WORTH_COMPRESSING and _ACCEPTS_GZIP.search(accepted):
        data = gzip.compress(data, compresslevel=3)
        headers["Content-Encoding"] = "gzip"
    headers["Content-Length"] = str(len(data))
    return Response(data, status=status, headers=headers, content_type=content_type)


def refuse(request: Request, error: UserError) -> Response:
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
    return respond(request, msgspec.json.encode(body), JSON, 400)
