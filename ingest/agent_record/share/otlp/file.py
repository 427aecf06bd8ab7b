"""OTLP's file format: JSON lines, each a whole TracesData message."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import starmap

import msgspec

from agent_record import __version__
from agent_record.share.otlp.batches import SCOPE, by_resource
from agent_record.share.otlp.spans import Span, Value

START = '{"resourceSpans":'
INTERNAL = 1  # SpanKind
ERROR = 2  # StatusCode
# In UTF-8, what would command a terminal or end a line. Apart, each is found by its first byte.
_UNSAFE = re.compile(rb"\xc2[\x80-\x9f]"), re.compile(rb"\xe2\x80[\xa8\xa9]")
_FIELDS = {str: "stringValue", bool: "boolValue", int: "intValue", float: "doubleValue"}


def json_line(batch: list[Span]) -> bytes:
    scope = {"name": SCOPE, "version": __version__}
    resources = [
        {
            "resource": {"attributes": _attributes(resource)},
            "scopeSpans": [{"scope": scope, "spans": list(map(_span, spans))}],
        }
        for resource, spans in by_resource(batch)
    ]
    line = msgspec.json.encode({"resourceSpans": resources})
    for pattern in () if line.isascii() else _UNSAFE:
        line = pattern.sub(lambda match: b"\\u%04x" % ord(match[0].decode()), line)
    return line + b"\n"


def _span(span: Span) -> dict[str, object]:
    """Unlike protobuf's own JSON, OTLP's has hexadecimal ids and numbers for enums."""
    return {
        "traceId": span.trace_id,
        "spanId": span.id,
        **({"parentSpanId": span.parent} if span.parent else {}),
        "name": span.name,
        "kind": INTERNAL,
        "startTimeUnixNano": str(span.start),
        "endTimeUnixNano": str(span.end),
        "attributes": _attributes(span.attributes),
        **({} if span.error is None else {"status": {"code": ERROR, "message": span.error}}),
    }


def _attributes(attributes: Mapping[str, Value]) -> list[msgspec.Raw]:
    return list(starmap(_attribute, attributes.items()))


@lru_cache(maxsize=1024, typed=True)  # most are the same from span to span
def _attribute(key: str, value: Value) -> msgspec.Raw:
    typed = {_FIELDS[type(value)]: str(value) if type(value) is int else value}
    return msgspec.Raw(msgspec.json.encode({"key": key, "value": typed}))
