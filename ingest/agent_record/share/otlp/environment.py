"""OpenTelemetry's standard environment variables."""

import os
from urllib.parse import unquote

from agent_record.errors import UserError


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
