"""Takes content off the facts: measures and judges it for link, then masks and caps it."""

import re
from collections.abc import Iterable

import msgspec
from xxhash import xxh3_64_hexdigest, xxh32_intdigest

from agent_record.facts import AnyFact, Call, Prompt, Result, Say, Thinking

_encode = msgspec.json.Encoder().encode
_SKILL_NOISE = re.compile(
    r"^ *\d+[\t→]|\ABase directory for this skill:.*|^ARGUMENTS: (?s:.*)|<system-reminder>(?s:.*)",
    re.MULTILINE,
)
_FRONT_MATTER = re.compile(r"\A\s*---\r?\n.*?\n---", re.DOTALL)


def binary(media_type: str | None, size: int) -> str:
    """What stands in an output for an image or other binary of `size` bytes."""
    return f"[{media_type or 'binary'}, {size:,} bytes]"


def skill_hash(body: str) -> str:
    """The same whether the client injected a skill, or a tool read its file."""
    words = _FRONT_MATTER.sub("", _SKILL_NOISE.sub("", body)).split()
    return xxh3_64_hexdigest(" ".join(words).encode())[:8]


def take_content(facts: Iterable[AnyFact]) -> None:
    for fact in facts:
        if type(fact) is Result:
            if fact.size is None and (output := fact.output or fact.error) is not None:
                fact.size = text_size(output)
            fact.output = fact.diff = None
        elif type(fact) is Call:
            if fact.input is not None:
                given = _encode(fact.input)
                fact.size, fact.input_hash = len(given), xxh32_intdigest(given)
            fact.input = fact.diff = None
        elif isinstance(fact, Say | Thinking | Prompt) and fact.text:
            fact.size = fact.size or text_size(fact.text)
            if type(fact) is Thinking:
                fact.text = None


def text_size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())
