"""Hides a user's or a host's name where it stands for one."""

import re
from collections.abc import Callable
from functools import cache, cached_property
from typing import TYPE_CHECKING, Literal

from agent_record.text.homes import clue, spelt

if TYPE_CHECKING:
    from spellchecker import SpellChecker

Role = Literal["user", "host"]

SHORTEST_NAME = 4  # a shorter one could be any abbreviation
# Accounts and machines that name nobody.
_GENERIC = frozenset(
    """admin administrator agent build claude code codespace codex coder data debian default desktop
    developer docker grok guest home host laptop linux local localhost main node public record root
    runner sandbox server shared snapshot team test ubuntu user vagrant vscode work workspace
    """.split()  # noqa: SIM905
)
_IS = r"""(?:\\?["'`]?\s?[=:]\s?\\?["'`]?|\s\\?["'`])"""  # between a key and its value
_ENDS = r"(?=[,.;:)\]]?(?:$|\n)|[,.;:)\]]\s)"  # so "the user will see" stays
_OPTIONS = r"(?:\s-\w+(?:\s[^\s-]\S*)??){0,6}"
_LISTING = r"[-dl][-rwxsStT]{9}\S?\s+\d+\s+"  # a line of ls -l, up to the owner
# What comes before and after a name that is also a word, where it is a name.
_CONTEXTS: dict[Role, list[tuple[str, str]]] = {
    "user": [
        ("", r"(?=@|%40)"),
        (r"(?<![\w~])~", ""),
        (rf"(?:user(?:_?name)?|logname|login|owner|author|account){_IS}", ""),
        (r"(?:user(?:name)?|account|owned by|(?:logged in|running|run) as)\s", _ENDS),
        (r"(?:--user|\s-u|\bsu\s-|\bchown(?:\s-\w+)?)\s(?:\w+:)?", ""),
        (r"\b[ug]id=\d+\(|pytest-of-|git(?:hub|lab)\.com[:/]", ""),
        (rf"{_LISTING}(?:\S+\s+)??", r"(?=\s)"),
        ("://", "(?=:)"),
    ],
    "host": [
        (r"(?<=[\w\]])(?:@|%40)|://|(?<![\w:.\\])\\{2,4}", ""),
        (r"(?<![\w/.-])", r"(?=\.(?:local|lan|home|internal|localdomain)\b(?!\.\w)|:[/~]|:\d{2})"),
        (rf"(?:host(?:_?name)?|machine|computer(?:name)?|server){_IS}", ""),
        (r"(?:host(?:name)?|machine|server|connect(?:ed|ing)? to)\s", rf"(?:{_ENDS}|(?= port))"),
        (rf"\b(?:ssh|mosh|sftp|ping|telnet){_OPTIONS}\s|--host\s", ""),
        (r"\b(?:Linux|Darwin)\s", r"(?=\s\d)"),
    ],
}
_START = r"(?:(?<![^\W_])|(?<=\\[nrt])|(?<=%[0-9a-f]{2}))"


class Name:
    """One that means nothing else is hidden everywhere, and a word only in those contexts."""

    def __init__(self, name: str, role: Role, is_term: Callable[[str], bool]) -> None:
        self._name, self._role, self._is_term = name, role, is_term
        self.clue = clue(name)

    def hide(self, text: str) -> str:
        if self._name in _GENERIC or not self._anywhere.search(text):
            return text
        hidden = text
        for pattern in self._in_context:
            hidden = pattern.sub(rf"\1[{self._role}]", hidden)
        if self._anywhere.search(hidden) and not self._is_word:  # the dictionary is slow to load
            return self._anywhere.sub(f"[{self._role}]", hidden)
        return hidden

    @cached_property
    def _anywhere(self) -> re.Pattern[str]:
        return re.compile(rf"{_START}{spelt(self._name)}(?![^\W_])", re.IGNORECASE)

    @cached_property
    def _in_context(self) -> list[re.Pattern[str]]:
        return [
            re.compile(rf"({before}){_START}{spelt(self._name)}(?![\w-]){after}", re.IGNORECASE)
            for before, after in _CONTEXTS[self._role]
        ]

    @cached_property
    def _is_word(self) -> bool:
        name = self._name
        if len(name) < SHORTEST_NAME or self._is_term(name):
            return True
        return name.isalpha() and name in _dictionary()


@cache
def _dictionary() -> "SpellChecker":
    from spellchecker import SpellChecker

    return SpellChecker()
