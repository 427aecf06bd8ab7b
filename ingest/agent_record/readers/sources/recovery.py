"""Recovers what it can from a line that did not decode. Every reader's damage is handled here."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from agent_record.readers.base import Reader

MAX_FALSE_STARTS = 200  # each costs up to a pass over the line
MAX_ODD_FIELDS = 50
TOO_DEEP = "it is nested too deeply"

_decode_prefix = json.JSONDecoder(strict=False, parse_constant=lambda _: None).raw_decode
_PADDING = re.compile(r"[\s\x00\ufeff]*")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Recovery:
    """The whole records in one line, and what was wrong with it, if anything."""

    def __init__(self, line: bytes, keys: frozenset[str] = frozenset()) -> None:
        self.damage: str | None = None
        try:
            text = line.decode()
        except UnicodeDecodeError:
            text = line.decode(errors="replace")
            self.damage = "it is not UTF-8"
        if "\x00" in text:
            self.damage = "it holds NUL bytes"
        self.records: list[dict[str, Any]] = []
        try:
            stop = self._take_whole_records(text, 0, self.records)
            # A last line without its ending is still being written, and whatever it ends in
            # may only be an object nested in it.
            if stop < len(text) and line.endswith(b"\n"):
                self.damage = self.damage or "it is cut off, or is not a JSON object"
                self._take_spliced_records(text, stop, keys)
        except RecursionError:
            self.damage = TOO_DEEP

    def _take_whole_records(self, text: str, start: int, records: list[dict[str, Any]]) -> int:
        while True:
            padding = _PADDING.match(text, start)
            start = padding.end() if padding else start
            if not text.startswith("{", start):
                return start
            try:
                record, start = _decode_prefix(text, start)
            except ValueError:
                return start
            records.append(record)

    def _take_spliced_records(self, text: str, start: int, keys: frozenset[str]) -> None:
        """Find the records that follow a cut-off one and run to the end of the line."""
        false_starts = 0
        while false_starts < MAX_FALSE_STARTS and (start := text.find('{"', start + 1)) >= 0:
            found: list[dict[str, Any]] = []
            stop = self._take_whole_records(text, start, found)
            if not found:
                false_starts += 1
            elif stop == len(text) or text.startswith("{", stop):
                self.records += [record for record in found if keys <= record.keys()]
            start = max(start, stop - 1)

    def lines(self, reader: type[Reader[Any]], decoder: msgspec.json.Decoder[Any]) -> Iterator[Any]:
        """Each record in the reader's own type, less any field that does not fit it."""
        for record in self.records:
            for _ in range(MAX_ODD_FIELDS):
                try:
                    line = decoder.decode(as_json(record))
                except msgspec.DecodeError as error:
                    if not self._drop_odd_field(record, str(error), reader.known_types):
                        break
                except RecursionError:
                    self.damage = TOO_DEEP
                    break
                else:
                    yield line
                    break
            else:
                self.damage = "too many of its fields have the wrong type"

    def _drop_odd_field(self, record: dict[str, Any], error: str, known: frozenset[str]) -> bool:
        path = error.rpartition("`$")[2].removesuffix("`") if "`$" in error else ""
        steps = list(_follow(record, path))
        holders = [record, *(holder for holder, _ in steps)]
        types = (holder.get("type") for holder in holders if isinstance(holder, dict))
        if not any(isinstance(name, str) and name not in known for name in types):
            cause = f"its field {path[1:]} has the wrong type" if path else "it lacks a field"
            self.damage = self.damage or cause
        for holder, key in steps[-1:]:
            del holder[key]
        return bool(steps)


def as_json(record: object) -> str:
    """Without lone surrogates, which msgspec refuses."""
    return _SURROGATE.sub("\ufffd", json.dumps(record, ensure_ascii=False))


def _follow(value: Any, path: str) -> Iterator[tuple[Any, str | int]]:
    """Each holder and key along one of msgspec's paths, as `.message.content[2]`."""
    while path and isinstance(value, dict | list):
        if isinstance(value, dict):  # a key may have dots of its own
            spelled: dict[str, str | int] = {f".{key}": key for key in value}
        else:
            spelled = {f"[{index}]": index for index in range(len(value))}
        step = max(filter(path.startswith, spelled), key=len, default=None)
        if step is None:
            return
        key: Any = spelled[step]
        yield value, key
        value, path = value[key], path.removeprefix(step)
