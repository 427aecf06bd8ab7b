"""Files of one JSON object, which the client writes again whole at each change."""

import os
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from agent_record.readers.base import Unreadable
from agent_record.readers.sources.base import NOT_A_TRANSCRIPT, Scan, ScanRequest, reader_of
from agent_record.readers.sources.recovery import Recovery, as_json
from agent_record.readers.sources.rows import RowScan

MAX_BYTES = 1024 * 1024 * 1024
SAMPLED_FIELD_BYTES = 4096

_items = msgspec.json.Decoder(list[msgspec.Raw]).decode
_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def whole_json(path: str) -> "JsonFile | None":
    """None for a file of JSON lines under another name, or for what is not JSON at all."""
    with open(path, "rb") as file:
        first = file.readline(MAX_BYTES).removeprefix(BOM_UTF8)
        line = first.strip()
        is_array = line == b"[" or line.startswith(b"[{")
        is_one_of_many = line.endswith(b"}") and file.peek().strip()
        if not (is_array or line[:1] in (b"{", b"")) or is_one_of_many:
            return None
        if os.fstat(file.fileno()).st_size > MAX_BYTES:
            raise Unreadable("it is larger than 1 GB")
        return JsonFile(path, first + file.read())


class JsonFile:
    def __init__(self, path: str, document: bytes) -> None:
        self.path, self.document = path, document
        self.problem: str | None = NOT_A_TRANSCRIPT

    def samples(self) -> Iterator[dict[str, Any]]:
        """Its fields, with None for a long value. An array can only be named, by its first item."""
        if self.document.lstrip().startswith(b"["):
            self.problem = "it is a JSON array; a transcript has one object a line, as from jq -c"
            with suppress(ValueError, RecursionError):
                for item in _items(self.document)[:1]:
                    yield {"first_item": msgspec.json.decode(item)}
            return
        try:
            self.document.decode()
            fields = _fields(self.document)
        except (ValueError, RecursionError):
            if len(records := Recovery(self.document).records) != 1:
                raise Unreadable("it is cut off, or is not one JSON object") from None
            self.document = as_json(records[0]).encode()
            fields = _fields(self.document)
        yield {
            name: msgspec.json.decode(value) if len(value) < SAMPLED_FIELD_BYTES else None
            for name, value in fields.items()
        }

    def read(self, request: ScanRequest) -> Scan:
        rows = reader_of(request.format).rows(self.path, self.document)
        return RowScan(self.path, request).run(rows)
