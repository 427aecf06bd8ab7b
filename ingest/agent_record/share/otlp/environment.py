"""OpenTelemetry's standard environment variables."""

import os
from typing import TYPE_CHECKING
from urllib.parse import unquote

from agent_record.errors import UserError

if TYPE_CHECKING:
    from ssl import SSLContext


def exporter_variable(setting: str) -> str:
    """The one for traces, if it is set, or else the one for every signal."""
    specific = f"OTEL_EXPORTER_OTLP_TRACES_{setting}"
    return specific if os.environ.get(specific) else f"OTEL_EXPORTER_OTLP_{setting}"


def pairs(variable: str) -> dict[str, str]:
    found = {}
    for item in filter(str.strip, os.environ.get(variable, "").split(",")):
        name, has_value, value = item.partition("=")
        if not (has_value and name.strip() and item.isprintable()):
            # Not quoted, since it may hold a credential.
            cause = f"{variable} has an item that is not NAME=VALUE."
            raise UserError(
                "bad_setting", cause, "Write name=value,name=value, with %2C for a comma."
            )
        found[name.strip()] = unquote(value.strip())
    return found


def tls_context() -> "SSLContext":
    """Whom to trust, and the certificate to show a receiver that asks for one."""
    import ssl

    variables = [exporter_variable(f"{each}CERTIFICATE") for each in ("", "CLIENT_")]
    variables.append(exporter_variable("CLIENT_KEY"))
    trusted, certificate, key = (_file(variable) for variable in variables)
    try:
        context = ssl.create_default_context(cafile=trusted)
    except OSError:
        cause = f"{variables[0]} names a file with no certificate that can be read."
        raise UserError("bad_setting", cause, "Give the authority's certificate as PEM.") from None
    try:
        if certificate or key:  # either file may hold both
            context.load_cert_chain(certificate or key or "", key, password="")
    except OSError:
        cause = f"{variables[1]} and {variables[2]} do not name a certificate and its key."
        fix = "Give both as PEM files. The key must have no passphrase."
        raise UserError("bad_setting", cause, fix) from None
    return context


def _file(variable: str) -> str | None:
    path = os.path.expanduser(os.environ.get(variable, ""))
    if path and not os.path.exists(path):
        # Not quoted, since it may be the key itself.
        raise UserError("bad_setting", f"{variable} names no file.", "Give a PEM file's path.")
    return path or None
