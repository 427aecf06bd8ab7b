"""The kinds of rule. A cue is a Hyperscan pattern that ignores case; the rest are Python's."""

import re
from typing import NamedTuple

from agent_record.text.masking.randomness import WORD_START
from agent_record.text.masking.scan import Find, Span, compiled
from agent_record.text.masking.values import Claim, is_secret, secret_at


class Rule(NamedTuple):
    cue: str
    find: Find


def keys(prefixes: str, body: str) -> list[Rule]:
    """Providers' keys: one of the prefixes at the start of a word, then the body."""

    def key(prefix: str) -> Rule:
        def find(text: str, at: int) -> Span | None:
            start = at - len(prefix)
            rest = compiled(WORD_START).match(text, start) and compiled(body).match(text, at)
            return (start, rest.end()) if rest else None

        return Rule(f"(?-i){re.escape(prefix)}", find)

    return [key(prefix) for prefix in prefixes.split()]


def around(cue: str, pattern: str) -> Rule:
    """A secret that is known by its middle or its end: the first group of `pattern`."""

    def find(text: str, at: int) -> Span | None:
        for match in compiled(pattern).finditer(text, max(0, at - 300), at + 200):
            if match.start() < at <= match.end() and is_secret(match[1], Claim.CERTAIN):
                return match.span(1)
        return None

    return Rule(cue, find)


def after(cue: str, lead: str, claim: Claim = Claim.CERTAIN) -> Rule:
    """The value that follows the cue and `lead`, or the group `secret` if `lead` has one."""

    def find(text: str, at: int) -> Span | None:
        if not (match := compiled(lead, re.IGNORECASE).match(text, at)):
            return None
        if "secret" not in match.re.groupindex:
            return secret_at(text, match.end(), claim)
        return match.span("secret") if is_secret(match["secret"][:200], claim) else None

    return Rule(cue, find)


def option(programs: str, lead: str) -> Rule:
    """The value after `lead`, further on in a program's command. A port or an option is none."""
    rest_of_command = r"(?:[^\n|;&]|(?<=\\)\n){0,300}?(?<!\S)"
    no_value = r"""["']?\[masked|-|[\d:]{2,11}(?!\S)"""
    return after(programs, rf"{rest_of_command}(?-i:{lead})(?!{no_value})")


_KEY_EDGE = r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{0,5}"
# It reads the same backwards.
_KEY_LINES = r"""(?xs)
    (?: .{0,120}?[A-Za-z0-9+/=]{40,}+  # the first line of base64, past the block's headers
      | (?:\s|\\[rn]){1,20}+(?=[a-z]{0,9}[A-Z0-9]{2})[A-Za-z0-9+/=]{4,}+ )
    (?: [\W\drn_]{1,24}?[A-Za-z0-9+/=]{20,}+ )*+  # past escapes, diff marks or line numbers
    (?: [\W\drn_]{1,24}?[A-Za-z0-9+/]{1,20}=++ | (?:\r?\n|\\n)[\ \t]*+[A-Za-z0-9+/]++(?!\ \w) )?
"""


def private_key(text: str, at: int) -> Span | None:
    """A whole block, or what is left of one that lacks its first or its last line."""
    if not (edge := compiled(_KEY_EDGE).search(text, max(0, at - 52), at + 12)):
        return None
    if edge[1] == "END":
        backwards = text[max(0, edge.start() - 8000) : edge.start()].rpartition(" KEY")[2][::-1]
        lines = compiled(_KEY_LINES).match(backwards)
        return (edge.start() - lines.end(), edge.end()) if lines else None
    if not (lines := compiled(_KEY_LINES).match(text, edge.end())):
        return None
    last = compiled(_KEY_EDGE).search(text, lines.end(), lines.end() + 140)
    return edge.start(), last.end() if last and last[1] == "END" else lines.end()
