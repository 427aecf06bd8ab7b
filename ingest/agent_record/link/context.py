"""Where the money went. Each response pays for its whole context, which is a stack of layers.

A pass forwards finds the layers that each response adds, and what they cost at first. A pass
backwards adds what it cost to carry them through the rest of the task.
"""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from agent_record.facts import AnyFact, Compaction, EarlierContext, Response
from agent_record.link.agents import Agent, Use
from agent_record.link.prices import Price
from agent_record.link.requests import Arrival, Cause, Request

BYTES_IN_A_TOKEN = 4  # roughly; it weighs only text whose size is unknown
CACHE_MS, LONG_CACHE_MS = 300_000, 3_600_000
_NO_LAYERS: dict[Cause, int] = dict.fromkeys(
    ("base", "summary", "history", "output", "result", "message", "other"), 0
)
_UNPRICED = Price(0.0)


class Layer(Struct, gc=False):
    cause: Cause
    tokens: int
    use: Use | None = None
    cost: float = 0.0  # in the response that first held it


class Growth(Struct, gc=False):
    """What one response did to the layers above `base`."""

    kept: float  # the part of the older layers that stayed
    added: list[Layer]
    price: Price


class Context:
    """One agent's. Give it that agent's tasks in order."""

    def __init__(self, agent: Agent) -> None:
        self._last = EarlierContext()
        self._is_followed = True  # unless it began with responses that tell no context
        # A merge may have brought back the responses that `earlier` stands for.
        earlier = agent.thread.earlier
        if earlier and all(first.at > earlier.at for _, first in agent.responses[:1]):
            self._last, self._is_followed = replace(earlier), earlier.base > 0
        self._model: str | None = None
        self._last_place = -1
        self._is_output_whole = True
        self._arrivals: list[Arrival] = []
        self._layers = dict(_NO_LAYERS)

    def divide_cost(self, requests: list[Request], opened: int) -> dict[Cause, float]:
        """One task's cost by cause. What arrived before the place `opened` is history."""
        history = max(self._last.total - self._last.base, 0)
        self._layers = _NO_LAYERS | {"base": self._last.base, "history": history}
        costs: dict[Cause, float] = dict.fromkeys((*_NO_LAYERS, "cache_miss"), 0.0)
        growths = []
        for request in requests:
            response = request.response
            self._arrivals += request.arrivals
            request.arrivals.clear()
            if request.written_before and not self._is_output_whole:
                self._arrivals.append(Arrival("output", self._last_place, request.written_before))
            if (tokens := context_of(response)) and self._is_followed:
                growths.append(self._take(request, tokens, opened, costs))
            else:
                costs["other"] += request.price.total if request.price else 0.0
                self._pass_over(request)

        rate, responses = 0.0, 0  # what a token costs from here on, and in how many responses
        for growth in reversed(growths):
            responses += 1
            for layer in growth.added:
                cost = layer.cost + (0 if layer.cause == "base" else layer.tokens * rate)
                costs[layer.cause] += cost
                if use := layer.use:
                    is_own = layer.cause == "result"
                    use.added_tokens = (use.added_tokens or 0) + layer.tokens
                    use.carried_for = responses if is_own else 0
                    if growth.price is not _UNPRICED:
                        use.carried_cost = (use.carried_cost or 0.0) + (cost if is_own else 0.0)
            rate = growth.kept * (growth.price.read_rate + rate)
            responses = responses if growth.kept else 0
        costs["history"] += history * rate
        return costs

    def _pass_over(self, request: Request) -> None:
        if not request.response.aside:
            self._is_output_whole, self._last_place = False, request.place
            self._last.at = request.response.ended
            if request.response.several_requests and not self._last.base:
                self._is_followed = False

    def _take(
        self, request: Request, tokens: int, opened: int, costs: dict[Cause, float]
    ) -> Growth:
        response, last, layers = request.response, self._last, self._layers
        kept, added = 1.0, []
        if not last.total or "summary" in [each.cause for each in self._arrivals]:
            kept, older = 0.0, 0
            base = min(last.base or tokens, tokens)
            added = [Layer("base", base), Layer("summary", tokens - base)]
            layers = dict(_NO_LAYERS)
        elif tokens < last.total:
            older, base = tokens, min(last.base, tokens)
            kept = (tokens - base) / max(last.total - last.base, 1)
            shares = _share_out(tokens - base, list((layers | {"base": 0}).values()))
            layers = dict(zip(layers, shares, strict=True)) | {"base": base}
        else:
            older, base = last.total, last.base
            added, layers = self._new_layers(tokens - older, opened), layers.copy()
        for layer in added:
            layers[layer.cause] += layer.tokens
        request.layers = self._layers = layers

        price = request.price or _UNPRICED
        if price.total and not (price.uncached or price.read_rate):  # the client's own figure
            costs["other"] += price.total
            price = _UNPRICED
        _charge(request, price, older, added, costs)
        if older:
            costs["base"] += base * price.read_rate
        if request.missed_tokens:
            request.pause_ms, request.previous_model = response.at - last.at, self._model
            request.cache_ms = LONG_CACHE_MS if last.lasts_an_hour else CACHE_MS

        last.base, last.total = base, tokens
        last.output, last.at = response.output or 0, response.at
        if response.cache_write:
            last.lasts_an_hour = response.cache_write_hour > 0
        self._model, self._last_place, self._arrivals = response.model, request.place, []
        self._is_output_whole = not response.floor and response.output is not None
        return Growth(kept, added, price)

    def _new_layers(self, growth: int, opened: int) -> list[Layer]:
        output = self._last.output if self._last.output < growth else growth
        layers = [Layer("output" if self._last_place >= opened else "history", output)]
        arrivals, rest = self._arrivals, growth - output
        if len(arrivals) == 1 and (only := arrivals[0]).size and only.place >= opened:  # the usual
            return [*layers, Layer(only.cause, rest, only.use)]
        sizes = [each.size or 0 for each in arrivals]
        # Text of unknown size takes what the rest cannot account for.
        if unknown := [number for number, each in enumerate(arrivals) if each.size is None]:
            size = max(rest * BYTES_IN_A_TOKEN - sum(sizes), 0) // len(unknown) or 1
            for number in unknown:
                sizes[number] = size
        if not any(sizes):
            return [*layers, Layer("other", rest)]
        for each, tokens in zip(arrivals, _share_out(rest, sizes), strict=True):
            use = None if each.size is None and len(unknown) > 1 else each.use
            layers.append(Layer(each.cause if each.place >= opened else "history", tokens, use))
        return layers


def _charge(
    request: Request, price: Price, older: int, added: list[Layer], costs: dict[Cause, float]
) -> None:
    """Divide a response's price, all but the reading of the `older` tokens below `added`."""
    response, read_rate = request.response, price.read_rate
    read = response.cache_read or 0
    uncached = (response.input or 0) + (response.cache_write or 0)
    mean_rate = price.uncached / uncached if uncached else read_rate
    missed, cached = (older - read, 0) if older > read else (0, read - older)
    if older:
        request.missed_tokens = missed
        if price is not _UNPRICED:
            request.miss_cost = missed * (mean_rate - read_rate)
            costs["cache_miss"] += request.miss_cost
    for layer in added:
        layer.cost = layer.tokens * mean_rate
        if cached > 0:
            layer.cost -= min(layer.tokens, cached) * (mean_rate - read_rate)
            cached -= layer.tokens
    costs["output"] += price.output
    costs["other"] += price.total - price.output - price.uncached - read * read_rate


def _share_out(tokens: int, sizes: list[int]) -> list[int]:
    """In proportion, and in whole numbers that add up."""
    whole, shares, reached, given = sum(sizes) or 1, [], 0, 0
    for size in sizes:
        reached += size
        shares.append(tokens * reached // whole - given)
        given += shares[-1]
    return shares


def context_of(response: Response) -> int:
    """0 when the response does not tell the size of its agent's context."""
    if response.aside or response.several_requests:
        return 0
    return (response.input or 0) + (response.cache_read or 0) + (response.cache_write or 0)


def context_after(
    facts: Iterable[AnyFact], earlier: EarlierContext | None
) -> EarlierContext | None:
    """What these facts leave in the context, for a thread that goes on without them."""
    for fact in facts if earlier is None or earlier.base else ():
        if type(fact) is Response and fact.several_requests and not (earlier or fact.aside):
            return EarlierContext(at=fact.at)  # with no base, the context cannot be followed
        if type(fact) is Response and (tokens := context_of(fact)):
            was_long = bool(earlier and earlier.lasts_an_hour)
            earlier = EarlierContext(
                base=min(earlier.base, tokens) if earlier else tokens,
                total=tokens,
                output=fact.output or 0,
                at=fact.at,
                lasts_an_hour=fact.cache_write_hour > 0 if fact.cache_write else was_long,
            )
        elif type(fact) is Compaction and earlier:
            earlier = replace(earlier, total=0)
    return earlier
