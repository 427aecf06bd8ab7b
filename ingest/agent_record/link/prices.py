"""What a response costs, given its model's rates."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from agent_record.facts import Response

DAY = 86_400_000


class Rate(Struct, array_like=True, gc=False, kw_only=True):
    """When it applies, and then US dollars a token."""

    since: int
    from_time_of_day: int
    above_context: int
    input: float
    cache_read: float
    cache_write: float
    cache_write_hour: float
    output: float
    request: float
    search: float | None
    is_floor: bool  # it stands in for a variant whose price is unknown


class Price(Struct, gc=False):
    """US dollars."""

    total: float
    is_floor: bool = False
    output: float = 0.0
    uncached: float = 0.0  # for the input and the cache write
    read_rate: float = 0.0


Rates = Callable[[Response], Sequence[Rate]]  # in the order to try them


def price(response: Response, rates: Rates) -> Price | None:
    """None when the model is unknown or no tokens were written."""
    fresh, read, written = response.input, response.cache_read, response.cache_write
    if fresh is None and read is None and written is None and response.output is None:
        return None
    fresh, read, written = fresh or 0, read or 0, written or 0
    # A sum of requests does not tell that any one was long.
    at, context = response.at, 0 if response.several_requests else fresh + read + written
    for rate in rates(response):
        if context > rate.above_context and at >= rate.since and at % DAY >= rate.from_time_of_day:
            break
    else:
        return Price(response.stated_cost) if response.stated_cost else None
    for_an_hour = response.cache_write_hour if response.cache_write_hour < written else written
    output = (response.output or 0) * rate.output
    uncached = (
        fresh * rate.input
        + (written - for_an_hour) * rate.cache_write
        + for_an_hour * rate.cache_write_hour
    )
    fees = rate.request + response.searches * (rate.search or 0)
    lacks_fee = rate.search is None and response.searches > 0
    return Price(
        total=output + uncached + read * rate.cache_read + fees,
        is_floor=rate.is_floor or lacks_fee or response.input is None,
        output=output,
        uncached=uncached,
        read_rate=rate.cache_read,
    )
