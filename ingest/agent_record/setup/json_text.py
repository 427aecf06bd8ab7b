"""Edits JSON as text, so that its layout and comments stay as their owner wrote them."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Key = str | int

_STRING_OR_COMMENT = re.compile(r'(?s)"(?:[^"\\]|\\.)*+"|(//[^\r\n]*|/\*.*?\*/|\A\ufeff)')
_BETWEEN = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    start: int  # of its key, in an object
    value: int
    end: int


def loads(text: str, *, has_comments: bool) -> Any:
    return json.loads(_without_comments(text) if has_comments else text.removeprefix("\ufeff"))


def appended(text: str, path: Sequence[str], item: object) -> str:
    """With `item` last in the array at `path`, which is made if it is not there."""
    plain = _without_comments(text)
    at, depth = plain.index("{"), 0
    while depth < len(path) and (member := _members(plain, at).get(path[depth])):
        at, depth = member.value, depth + 1
    unit = found[1] if (found := re.search(r'\n([ \t]+)"', plain)) else "  "
    if missing := path[depth:]:
        item = [item]
        for key in reversed(missing[1:]):
            item = {key: item}
    new = (f'"{missing[0]}": ' if missing else "") + json.dumps(item, indent=unit)
    new = f"\n{new}".replace("\n", "\n" + unit * (depth + 1))
    if members := _members(plain, at):
        at, new = max(member.end for member in members.values()), f",{new}"
    else:
        at, new = at + 1, f"{new}\n{unit * depth}"
    return text[:at] + new.replace("\n", "\r\n" if "\r\n" in text else "\n") + text[at:]


def without(text: str, path: Sequence[Key]) -> str:
    """Without what is at `path`, nor the arrays and objects that held nothing else."""
    plain = _without_comments(text)
    at = plain.index("{")
    for key in path[:-1]:
        at = _members(plain, at)[key].value
    members = _members(plain, at)
    if len(members) == 1 and len(path) > 1:
        return without(text, path[:-1])
    start, _, end = members[path[-1]]
    before, after = plain[:start].rstrip(), plain[end:].lstrip()
    kept = text[:start] if "//" in text[len(before) : start] else text[:start].rstrip()
    if before.endswith(","):
        return kept[: len(before) - 1] + kept[len(before) :] + text[end:]
    comma = len(text) - len(after)
    return kept + text[end:comma] + text[comma + after.startswith(",") :]


def _without_comments(text: str) -> str:
    """They become spaces, so that places agree."""
    return _STRING_OR_COMMENT.sub(lambda found: " " * len(found[1] or "") or found[0], text)


def _members(plain: str, at: int) -> dict[Key, _Member]:
    """Of the object or array that opens at `at`."""

    def past_punctuation(place: int) -> int:
        between = _BETWEEN.match(plain, place)
        return between.end() if between else place

    members: dict[Key, _Member] = {}
    start = past_punctuation(at + 1)
    while plain[start] not in "]}":
        key, value = _decode(plain, start) if plain[at] == "{" else (len(members), start)
        value = past_punctuation(value)
        members[key] = _Member(start, value, _decode(plain, value)[1])
        start = past_punctuation(members[key].end)
    return members
