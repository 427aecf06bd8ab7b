"""Leaves of each field what its type declares."""

import re
from functools import cache

from xxhash import xxh3_64_hexdigest

from agent_record import facts
from agent_record.share.levels import Kind, Texts


def restrict(holder: facts.AnyFact | facts.Thread, texts: Texts) -> None:
    """Leave only what the level allows. A field that is not listed goes back to its default."""
    if type(holder) is facts.Damage:
        holder.detail = texts.shown(Kind.DAMAGE, holder.detail)
    for name, kind, default in _restricted(type(holder)):
        value = getattr(holder, name)
        if kind is Kind.PRIVATE:
            setattr(holder, name, default)
        elif type(value) is tuple:
            setattr(holder, name, tuple(texts.shown(kind, each) for each in value))
        elif value is not None:
            setattr(holder, name, texts.shown(kind, value))
    if isinstance(holder, facts.Spawn | facts.Thread) and holder.name:
        holder.name = _as_id(holder.name)


@cache
def _restricted(holder: type) -> list[tuple[str, Kind, object]]:
    return [
        (field.name, Kind[field.shared.name if field.shared else "PRIVATE"], field.default)
        for field in facts.declared(holder)
        if field.shared is not facts.Shared.STRUCTURE
    ]


def _as_id(nickname: str) -> str:
    """Link only compares a subagent's nickname, so a digest serves as well."""
    is_digest = re.fullmatch("[0-9a-f]{16}", nickname)
    return nickname if is_digest else xxh3_64_hexdigest(nickname.encode())
