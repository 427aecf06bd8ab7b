"""Sets each response beside its price, its start, and what the model was given for it."""

from typing import Literal

from msgspec import Struct

from agent_record.facts import Call, Compaction, Injection, Prompt, Response, Result, Say, Thinking
from agent_record.link.agents import Agent, Use
from agent_record.link.prices import Price, Rates, price

# No model is silent for longer than this, besides the time that its output takes.
LONGEST_SILENCE_MS = 600_000
SLOWEST_TOKEN_MS = 100

Cause = Literal["base", "summary", "history", "output", "result", "message", "cache_miss", "other"]


class Arrival(Struct, gc=False):
    """Text that joined the context. A compaction arrives as a `summary`."""

    cause: Cause
    place: int
    size: int | None  # in bytes; records from before sizes were kept have none
    use: Use | None = None


class Request(Struct, gc=False):
    response: Response
    place: int
    began: int
    price: Price | None
    arrivals: list[Arrival]  # since the previous response
    written_before: int  # the bytes of the previous response
    is_critical: bool = False
    # Set by link.context.
    layers: dict[Cause, int] | None = None
    missed_tokens: int | None = None
    miss_cost: float | None = None
    pause_ms: int = 0
    cache_ms: int = 0  # how long the cache lasted
    previous_model: str | None = None


def requests_of(agent: Agent, rates: Rates) -> dict[int, Request]:
    """By the response's place."""
    uses = {id(use.result): use for use in agent.uses}
    responses = dict(agent.responses)
    requests: dict[int, Request] = {}
    arrivals: list[Arrival] = []
    latest = written = 0
    for place, fact in enumerate(agent.thread.facts):
        if type(fact) is Response:
            response = responses[place]
            began = fact.at if fact.aside else _began(response, latest)
            cost = price(response, rates)
            requests[place] = Request(response, place, began, cost, arrivals, written)
            arrivals, written, latest = [], 0, fact.ended
        elif type(fact) is Result:
            use = uses.get(id(fact))
            if not (use and use.call.script):  # only the script sees what its commands print
                arrivals.append(Arrival("result", place, fact.size, use))
            latest = fact.at if fact.at > latest else latest
        elif (
            (type(fact) is Call and not fact.script) or type(fact) is Say or type(fact) is Thinking
        ):
            written += fact.size or 0
        elif type(fact) is Prompt:
            size = len(fact.text) if fact.size is None and fact.text else fact.size
            arrivals.append(Arrival("message", place, size))
            # A message that is typed during a response does not delay it.
            if not fact.queued or fact.at > latest + LONGEST_SILENCE_MS:
                latest = max(latest, fact.at)
        elif type(fact) is Injection:
            if use := _bringer(fact, arrivals):
                use.skill_hash = fact.skill_hash
            arrivals.append(Arrival("result" if use else "message", place, fact.size, use))
        elif type(fact) is Compaction:
            arrivals.append(Arrival("summary", place, None))
    return requests


def _began(response: Response, latest: int) -> int:
    """When it was asked for: as soon as the agent had all that it needed, if that is credible."""
    earliest = response.ended - LONGEST_SILENCE_MS - (response.output or 0) * SLOWEST_TOKEN_MS
    if earliest <= latest <= response.at and latest:
        return latest
    return response.at if response.at >= earliest else response.ended


def _bringer(injection: Injection, arrivals: list[Arrival]) -> Use | None:
    uses = (each.use for each in reversed(arrivals)) if injection.call else ()
    return next((use for use in uses if use and use.call.id == injection.call), None)
