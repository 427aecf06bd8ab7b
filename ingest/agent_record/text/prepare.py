"""The one pass that sees whole text: it judges prompts, finds git, masks and caps."""

import re
from functools import cache
from typing import Literal

from agent_record.facts import AnyFact, Call, Prompt, Say, Thread, declared
from agent_record.text.capping import Masked
from agent_record.text.checkouts import checkout_around
from agent_record.text.git import git_subcommands
from agent_record.text.paths import checkout_of

QUESTION_WINDOW = 300
GO_AHEAD_LENGTH = 80

_CORRECTION = re.compile(
    r"(no|don['\u2019]?t|do\s+not|stop|wait|actually|instead|why|not|wrong|undo|revert|but"
    r"|isn['\u2019]?t|shouldn['\u2019]?t)\b",
    re.IGNORECASE,
)
_GO_AHEAD = re.compile(
    r"(yes|yep|yeah|ok|okay|sure|go\s+ahead|proceed|continue|approved?|lgtm|do\s+it|ship\s+it"
    r"|push|commit)\b",
    re.IGNORECASE,
)


def prepare_facts(facts: list[AnyFact], masked: Masked) -> None:
    for fact in facts:
        if type(fact) is Call:
            if fact.shell and fact.detail:
                is_powershell = fact.name.lower() == "powershell"
                fact.git, fact.git_nested = git_subcommands(fact.detail, is_powershell)
        elif type(fact) is Say:
            if not fact.text:
                continue
            fact.asks = "?" in fact.text.rstrip()[-QUESTION_WINDOW:]
        elif type(fact) is Prompt and fact.text:
            fact.opens_as = _opening(fact.text.strip())
        protect(fact, masked)


def prepare_header(thread: Thread, masked: Masked) -> None:
    if thread.project:
        thread.project = checkout_of(thread.project)
        if not thread.checkout and (found := checkout_around(thread.project)):
            thread.worktree, thread.checkout = found.worktree, found.main
            thread.remote = thread.remote or found.remote
    protect(thread, masked)


def protect_thread(thread: Thread) -> None:
    """Apply today's patterns to what was stored under older ones."""
    masked = Masked()
    protect(thread, masked)
    for fact in thread.facts:
        protect(fact, masked)


def protect(holder: AnyFact | Thread, masked: Masked) -> None:
    for name, limit in _capped(type(holder)):
        if text := getattr(holder, name):
            if type(text) is str:
                setattr(holder, name, masked.capped(text, limit))
            else:
                setattr(holder, name, tuple([masked.capped(each, limit) for each in text]))


@cache
def _capped(holder: type[AnyFact | Thread]) -> list[tuple[str, int]]:
    return [(field.name, field.cap) for field in declared(holder) if field.cap]


def _opening(text: str) -> Literal["correction", "go_ahead"] | None:
    if _CORRECTION.match(text):
        return "correction"
    if len(text) < GO_AHEAD_LENGTH and _GO_AHEAD.match(text):
        return "go_ahead"
    return None
