"""A call's arguments: masked value by value, so that they stay a tree, and written for reading."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import msgspec

from agent_record.text.masking import MASK, mask

DEEPEST = 32
_LONGEST_NAMED_SECRET = 1000
_mask_short = lru_cache(maxsize=256)(mask)


def mask_arguments(
    value: Any, mask_text: Callable[[str], str], name: str = "", depth: int = 0
) -> Any:
    """A name, or a neighbour in a list of words, can be all that shows a value to be a secret."""
    if type(value) is str:
        masked = mask_text(value)
        return MASK if masked == value and _is_named_secret(name, value) else masked
    if type(value) is dict and depth < DEEPEST:
        label = value.get("name") or value.get("key")
        return {
            _mask_short(key): mask_arguments(
                each, mask_text, str(label) if label and key == "value" else key, depth + 1
            )
            for key, each in value.items()
        }
    if type(value) in (list, tuple) and depth < DEEPEST:
        each_masked = [mask_arguments(each, mask_text, name, depth + 1) for each in value]
        if len(value) > 1 and all(type(each) is str for each in each_masked):
            line = " ".join(each_masked)
            return each_masked if (masked := mask(line)) == line else masked
        return each_masked
    if type(value) is int and _is_named_secret(name, str(value)):
        return MASK
    if value is None or type(value) in (bool, float) or (type(value) is int and abs(value) < 2**63):
        return value
    return mask_text(msgspec.json.encode(value).decode())


def _is_named_secret(name: str, value: str) -> bool:
    if len(value) > _LONGEST_NAMED_SECRET or not _names_a_secret(name):
        return False
    return _mask_short(pair := msgspec.json.encode({name: value}).decode()) != pair


@lru_cache(maxsize=1024)
def _names_a_secret(name: str) -> bool:
    return MASK in mask(f'{{"{name}":"hunter2hunter2"}}')


def each_text(value: Any, change: Callable[[str], str]) -> Any:
    if type(value) is dict:
        return {change(key): each_text(each, change) for key, each in value.items()}
    if type(value) is list:
        return [each_text(each, change) for each in value]
    return change(value) if type(value) is str else value


def readable(arguments: Any) -> str:
    """As `name: value` lines, in which text is not escaped as it would be in JSON."""
    if type(arguments) is not dict:
        return _text(arguments)
    lines = []
    for name, value in arguments.items():
        text = _text(value)
        lines.append(f"{name}:\n{text}" if "\n" in text else f"{name}: {text}")
    return "\n".join(lines)


def _text(value: Any) -> str:
    if type(value) is str:
        return value
    if type(value) is list and value and all(type(each) is dict for each in value):
        return "\n\n".join(map(readable, value))
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
