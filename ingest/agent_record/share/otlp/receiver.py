"""Sends spans to an OTLP/HTTP endpoint."""

import gzip
import os
import random
import re
import ssl
import time
from contextlib import suppress
from email.message import Message
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from itertools import count
from typing import NamedTuple
from urllib import request
from urllib.error import URLError
from urllib.parse import urlsplit

from agent_record import __version__
from agent_record.errors import UserError
from agent_record.share.otlp import protobuf
from agent_record.share.otlp.environment import exporter_variable, pairs, tls_context
from agent_record.share.otlp.spans import Span

PATH = "/v1/traces"
PROTOBUF = "application/x-protobuf"
RETRYABLE = (429, 502, 503, 504)
ATTEMPTS = 6
CONNECTION_ATTEMPTS = 3
LONGEST_WAIT = 120
_CREDENTIALS = "Give credentials in OTEL_EXPORTER_OTLP_HEADERS, as authorization=Bearer%20TOKEN."
_ADDRESS = "Check that the endpoint is the receiver's OTLP/HTTP address, usually on port 4318."
_TRUST = "If a private authority signed its certificate, set OTEL_EXPORTER_OTLP_CERTIFICATE."
_IDENTITY = (
    "If it wants a client certificate, set OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE"
    " and OTEL_EXPORTER_OTLP_CLIENT_KEY."
)
_HUNG_UP = (ssl.SSLError, ConnectionResetError, BrokenPipeError)
_FIXES = {401: _CREDENTIALS, 403: _CREDENTIALS, 404: _ADDRESS, 405: _ADDRESS, 415: _ADDRESS}
_AGAIN = "Put that right at the receiver, and run the command again: the spans keep their ids."


class HttpAnswer(NamedTuple):
    status: int
    headers: Message
    body: bytes


class Receiver:
    def __init__(self, endpoint: str, *, is_base: bool) -> None:
        self.url = _traces_url(endpoint, is_base)
        self.name = self.url.partition("?")[0]
        self.accepted = self.rejected = 0
        self.messages: dict[str, None] = {}  # what it said of spans that it rejected or took
        self._timeout = _timeout()
        self._compresses = os.environ.get(exporter_variable("COMPRESSION"), "").lower() == "gzip"
        self._headers = {"User-Agent": f"datasette-agent-record/{__version__}", **_user_headers()}
        self._headers["Content-Type"] = PROTOBUF
        if self._compresses:
            self._headers["Content-Encoding"] = "gzip"
        # With no handler for redirects, neither spans nor credentials go anywhere else.
        self._opener = request.OpenerDirector()
        self._opener.add_handler(request.ProxyHandler())
        self._opener.add_handler(request.HTTPHandler())
        self._is_secure = self.url.startswith("https:")
        self._opener.add_handler(
            request.HTTPSHandler(context=tls_context() if self._is_secure else None)
        )

    def send(self, batch: list[Span]) -> None:
        body = protobuf.encode(batch)
        answer = self._post_patiently(gzip.compress(body, 6) if self._compresses else body)
        if answer.status == 413 and len(batch) > 1:
            self.send(batch[: len(batch) // 2])
            self.send(batch[len(batch) // 2 :])
            return
        if answer.status // 100 != 2:
            fix = _ADDRESS if answer.status // 100 == 3 else _FIXES.get(answer.status, _AGAIN)
            cause = f"answered {answer.status}{_explanation(answer)}"
            raise self._error("receiver_refused", cause, fix)
        outcome = protobuf.partial_success(answer.body, answer.headers.get_content_type())
        if outcome is None:
            raise self._error("not_a_receiver", "did not answer in OTLP", _ADDRESS)
        rejected, message = outcome
        self.accepted += len(batch) - rejected
        self.rejected += rejected
        if message:
            self.messages[_excerpt(message)] = None

    def _post_patiently(self, body: bytes) -> HttpAnswer:
        attempts = count(1)
        while True:
            attempt = next(attempts)
            wait = 2 ** (attempt - 1) * random.uniform(0.25, 0.5)
            try:
                answer = self._post(body)
            except (OSError, HTTPException) as error:
                if attempt >= CONNECTION_ATTEMPTS:
                    raise self._unreachable(error) from None
            else:
                asked = _retry_after(answer.headers.get("Retry-After", ""))
                wait = wait if asked is None else asked
                if answer.status not in RETRYABLE or attempt == ATTEMPTS or wait > LONGEST_WAIT:
                    return answer
            time.sleep(wait)

    def _post(self, body: bytes) -> HttpAnswer:
        posting = request.Request(self.url, body, self._headers)
        with self._opener.open(posting, timeout=self._timeout) as response:
            return HttpAnswer(response.status, response.headers, response.read(1 << 20))

    def _unreachable(self, error: Exception) -> UserError:
        reason = error.reason if isinstance(error, URLError) else error
        fix = _ADDRESS
        if isinstance(reason, ssl.SSLCertVerificationError):
            fix = _TRUST
        elif self._is_secure and isinstance(reason, _HUNG_UP):
            fix = f"{_ADDRESS} {_IDENTITY}"
        return self._error("receiver_unreachable", f"could not be reached: {_excerpt(reason)}", fix)

    def _error(self, code: str, what: str, fix: str) -> UserError:
        so_far = f"It had accepted {self.accepted:,} spans and rejected {self.rejected:,}."
        cause = f"{self.name} {what.rstrip('.')}."
        return UserError(
            code, f"{cause} {so_far}" if self.accepted or self.rejected else cause, fix
        )


def _traces_url(endpoint: str, is_base: bool) -> str:
    with suppress(ValueError):
        url = urlsplit(endpoint)
        if url.username is not None:
            raise UserError("bad_endpoint", "The endpoint has credentials in it.", _CREDENTIALS)
        is_plain = re.fullmatch("[!-~]+", endpoint) and (url.hostname or "").encode("idna")
        if is_plain and url.scheme in ("http", "https") and url.port != 0:
            path = url.path.rstrip("/").removesuffix(PATH) + PATH if is_base else url.path or "/"
            return url._replace(path=path, fragment="").geturl()
    cause = "The endpoint is not an http or https URL."
    raise UserError("bad_endpoint", cause, "Write it as http://localhost:4318.")


def _user_headers() -> dict[str, str]:
    variable = exporter_variable("HEADERS")
    headers = pairs(variable)
    for name, value in headers.items():
        if not (re.fullmatch(r"[\w.-]+", name, re.ASCII) and re.fullmatch("[ -~]*", value)):
            cause = f"{variable} has a character that an HTTP header cannot hold."
            raise UserError("bad_setting", cause, _CREDENTIALS)
    return headers


def _timeout() -> float:
    variable = exporter_variable("TIMEOUT")
    given = os.environ.get(variable) or "10000"
    if not re.fullmatch("[0-9]{1,9}", given):
        raise UserError("bad_setting", f"{variable} is not a number.", "Give it in milliseconds.")
    return int(given) / 1000 or 3600


def _retry_after(header: str) -> float | None:
    if header.isdecimal():
        return float(header)
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(header).timestamp() - time.time())
    return None


def _explanation(answer: HttpAnswer) -> str:
    kind = answer.headers.get_content_type()
    if kind == PROTOBUF:
        said = protobuf.status_message(answer.body)
    else:
        said = "" if kind == "text/html" else answer.body.decode(errors="replace")
    return f": {_excerpt(said)}" if said.strip() else ""


def _excerpt(said: object) -> str:
    return " ".join(str(said).split())[:300]
