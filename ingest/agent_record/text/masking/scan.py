"""One pass finds the cues of all the rules.

A rule then reads only where its cue stands, and only a bounded way unless it masks what it reads.
That keeps the time linear.
"""

import re
from collections.abc import Callable
from functools import cache

from agent_record.text.cues import Cues

Span = tuple[int, int]
Find = Callable[[str, int], Span | None]  # given the text, and where a cue ends in it

# Most texts need few patterns or none, so each is compiled at its first use.
compiled = cache(re.compile)


def secrets_in(text: str) -> list[Span]:
    cues, finders = _rules()
    spans = []
    masked_to: dict[Find, int] = {}
    for cue, at in cues.ends_in(text):
        find = finders[cue]
        if at > masked_to.get(find, 0) and (span := find(text, at)):
            spans.append(span)
            masked_to[find] = span[1]
    return spans


@cache
def _rules() -> tuple[Cues, list[Find]]:
    """Built at first use, so that a command that masks nothing pays nothing."""
    from agent_record.text.masking.rules import RULES

    return Cues([f"(?i){rule.cue}" for rule in RULES]), [rule.find for rule in RULES]
