"""Leaves of each field what its type, in facts.py, allows at one level of --text."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Literal

from msgspec import NODEFAULT
from xxhash import xxh3_64_hexdigest

from agent_record.facts import AnyFact, Damage, Shared, Spawn, Thread, declared
from agent_record.share.options import LEVELS, Level

HEAD_CHARACTERS = 200
Form = Literal["whole", "head", "first line"] | None
FORMS: dict[Shared, tuple[Form, Form, Form]] = {  # at none, brief and full
    Shared.NAME: ("whole", "whole", "whole"),
    Shared.PLACE: (None, "whole", "whole"),
    Shared.HEADING: (None, "head", "whole"),
    Shared.ERROR: (None, "first line", "whole"),
    Shared.BODY: (None, None, "whole"),
}
_WITHOUT_FILE = re.compile(r"(?:.*, )?(line \d+: .*)", re.DOTALL)


class Texts:
    def __init__(self, level: Level, scrub: Callable[[str], str]) -> None:
        self.level = level
        self._forms = {shared: forms[LEVELS.index(level)] for shared, forms in FORMS.items()}
        self._scrub = scrub
        self._in_form = lru_cache(maxsize=16384)(self._put_in_form)
        self._fields = cache(self._restricted)

    def shown(self, shared: Shared, text: str | None) -> str | None:
        form = self._forms[shared]
        return None if text is None or form is None else self._in_form(form, text)

    def restrict(self, holder: AnyFact | Thread) -> None:
        """A field that is private, or declares nothing, goes back to its default."""
        if type(holder) is Damage:
            line = _WITHOUT_FILE.match(holder.detail or "")
            holder.detail = line[1] if line else None
        for name, form, default in self._fields(type(holder)):
            if (value := getattr(holder, name)) == default:
                continue
            if form is None:
                setattr(holder, name, default)
            elif type(value) is tuple:
                setattr(holder, name, tuple(self._in_form(form, each) for each in value))
            elif value is not None:
                setattr(holder, name, self._in_form(form, value))
        if isinstance(holder, Spawn | Thread) and holder.name:
            holder.name = _as_id(holder.name)

    def _put_in_form(self, form: Form, text: str) -> str:
        if form == "first line":
            text = first_line(text)
        text = self._scrub(text)  # before it is cut, since half a home folder fits no pattern
        is_cut = form != "whole" and len(text) > HEAD_CHARACTERS
        return f"{text[:HEAD_CHARACTERS]}…" if is_cut else text

    def _restricted(self, holder: type[AnyFact | Thread]) -> list[tuple[str, Form, object]]:
        """Text with no default is None when it is withheld."""
        return [
            (name, shared and self._forms.get(shared), None if default is NODEFAULT else default)
            for name, shared, _, default in declared(holder)
            if shared is not Shared.STRUCTURE
        ]


def first_line(text: str) -> str:
    return re.split(r"[\r\n]", text.lstrip(), maxsplit=1)[0]


def _as_id(nickname: str) -> str:
    """Link only compares a subagent's nickname, so a digest serves as well."""
    is_digest = re.fullmatch("[0-9a-f]{16}", nickname)
    return nickname if is_digest else xxh3_64_hexdigest(nickname.encode())
