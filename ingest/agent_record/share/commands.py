"""Keeps a command from leaving below `--text full` inside some other text."""

import re
from bisect import bisect
from functools import lru_cache
from itertools import pairwise

from agent_record.facts import Call, Gate, Prompt, Result, Spawn, Thread
from agent_record.share.levels import first_line
from agent_record.text.capping import CUT

WITHHELD = "[withheld]"
NEARBY_CALLS = 12  # a call that is cancelled, or a gate, may quote any of a batch
OPENING = 48
CLOCK_SLACK_MS = 2000  # a hook can log its decision before the client writes the call

_WORD = re.compile(r"""[^\s"'`;,:|&()<>=\\…]+""")
_EVERYDAY = re.compile(r"[^\W\d_]{1,9}\.?|.{1,3}")  # alone, it does not show a quotation
_EXIT_STATUS = re.compile(r"[\w ]{0,30}(?:code|status):? -?\d+\.?")

Words = tuple[str, ...]


def withhold_commands(thread: Thread) -> None:
    """Cuts each error's first line where it begins to quote a call."""
    calls = sorted((fact for fact in thread.facts if type(fact) is Call), key=lambda call: call.at)
    by_id: dict[str, list[Call]] = {}
    for call in calls:
        by_id.setdefault(call.id, []).append(call)

    def cut(error: str, at: int, own: list[Call]) -> str:
        last = bisect(calls, at + CLOCK_SLACK_MS, key=lambda call: call.at)
        nearby = [call.detail or "" for call in calls[max(last - NEARBY_CALLS, 0) : last]]
        if own:  # a result names another call by its start, and the rest may be everyday prose
            nearby = [command[:OPENING] for command in nearby]
        return _unquoted(first_line(error), [*nearby, *(call.detail or "" for call in own)])

    for fact in thread.facts:
        if type(fact) is Result and fact.error:
            own = by_id.get(fact.call, [])[-NEARBY_CALLS:]
            is_unknown = fact.outcome == "refused" and any(map(_is_not_kept_whole, own))
            fact.error = cut(fact.error, fact.at, own)
            if is_unknown and not fact.error.endswith(WITHHELD):
                fact.error = None
        elif type(fact) is Spawn and fact.error:
            fact.error = cut(fact.error, fact.at, [])
        elif type(fact) is Gate and fact.reason:
            fact.reason = cut(fact.reason, fact.at, [])
        elif type(fact) is Prompt and fact.origin == "local" and (fact.text or "")[:1] != "/":
            fact.text = None  # a shell escape, which can open a task


def _is_not_kept_whole(call: Call) -> bool:
    return call.shell and (call.detail is None or CUT in call.detail)


def _unquoted(line: str, commands: list[str]) -> str:
    """A quotation is two words running of a command, or one that is not an everyday word."""
    if _EXIT_STATUS.fullmatch(line):
        return line
    quotable = list(map(_quotable, commands))
    found = list(_WORD.finditer(line[:4096]))
    words = [word[0].rstrip(".") for word in found]
    for place, word in enumerate(words):
        pair = tuple(words[place : place + 2])
        if any((word,) in each or pair in each for each in quotable):
            return line[: found[place].start()].rstrip("\"'`(\\") + WITHHELD
    return line


@lru_cache(maxsize=256)
def _quotable(command: str) -> frozenset[Words]:
    words = [word.rstrip(".") for word in _WORD.findall(command)]
    telling = [(word,) for word in words if len(words) == 1 or not _EVERYDAY.fullmatch(word)]
    return frozenset([*telling, *pairwise(words)])
