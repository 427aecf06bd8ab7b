"""Finds a model's rates in genai-prices. See `sync.prices` for when this is imported."""

import math
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from decimal import Decimal

from genai_prices import data, types
from genai_prices.data_snapshot import find_provider_by_id

from agent_record.link.prices import DAY, Rate
from agent_record.times import to_ms

# What may follow a model's name without making it another model. The list matches by prefix,
# which alone would price claude-opus-4-10 as claude-opus-4-1.
_SNAPSHOT = r"(?:[-@]?(?:\d{2,8}+|latest|preview|exp|thinking|v\d(?::\d)?))*"
_RELEASE = r"[-@](\d{8}|\d{4}-\d\d-\d\d)(-v\d(:\d)?)?$|-v\d(:\d)?$|-build$"
_BEDROCK = r"(?:[a-z-]+\.)?(?:anthropic|openai|amazon|meta|mistral|deepseek|qwen)\.([a-z].*)"
# Behind an unknown prefix, any other maker's model may be running on the user's own machine.
_ONLY_HOSTED = r"claude|gemini|grok|gpt-\d|o\d|codex"
_PROVIDERS = {provider.id: provider for provider in data.providers}
# For variants that the list lacks. The discounts are the largest known, and so give a floor.
_EXACT_FACTORS = {"inference_geo=us": 1.1}
_FACTORS = _EXACT_FACTORS | {"service_tier=flex": 0.5, "processing=batch": 0.5}
_KINDS = ("input", "cache_read", "cache_write", "cache_write_1h", "output")


def listed_rates(written: str, variant: str | None = None) -> list[Rate]:
    """None at all for a model that is not listed."""
    for seller, name in _sellers(re.sub(r"\[\w+\]$", "", written.lower())):
        others = map(_PROVIDERS.get, seller.fallback_model_providers or ())
        for provider in (seller, *filter(None, others)):
            for model in provider.models:
                if _names(model.match, name):
                    return list(_rates(model, (variant or "").split()))
    return []


def _sellers(name: str) -> Iterator[tuple[types.Provider, str]]:
    """Who may have sold a model of this name, and as what: the likeliest first."""
    prefix, slash, rest = name.partition("/")
    if slash and (seller := find_provider_by_id(data.providers, prefix)):
        yield seller, rest
    bare = name.rpartition("/")[2]
    if on_bedrock := re.fullmatch(_BEDROCK, bare):
        yield _PROVIDERS["aws"], bare
        bare = on_bedrock[1]
    elif "@" in bare:
        yield _PROVIDERS["google"], bare
    if slash and not re.match(_ONLY_HOSTED, bare):
        bare = name
    makers = (one for one in data.providers if one.model_match and one.model_match.is_match(bare))
    if maker := next(makers, None):
        yield maker, bare
        yield maker, re.sub(_RELEASE, "", bare)
    if slash:
        yield _PROVIDERS["openrouter"], name


def _names(clause: types.MatchLogic, name: str) -> bool:
    match clause:
        case types.ClauseOr(clauses):
            return any(_names(each, name) for each in clauses)
        case types.ClauseAnd(clauses):
            return all(_names(each, name) for each in clauses)
        case types.ClauseStartsWith(part) | types.ClauseContains(part) if clause.is_match(name):
            return bool(re.fullmatch(_SNAPSHOT, name.partition(part.lower())[2]))
    return clause.is_match(name)


def _rates(model: types.ModelInfo, variant: list[str]) -> Iterator[Rate]:
    """Asks for the price at each moment that it may change, the latest first."""
    periods = model.prices if isinstance(model.prices, list) else []
    days, times = {0}, {0}
    for constraint in [each.constraint for each in (*periods, *(model.price_variants or ()))]:
        match constraint:
            case types.StartDateConstraint(day):
                days.add(to_ms(datetime.combine(day, time())))
            case types.TimeOfDateConstraint(start, end):
                times |= {to_ms(datetime.combine(date.today(), at)) % DAY for at in (start, end)}
    for since in sorted(days, reverse=True):
        for time_of_day in sorted(times, reverse=True):
            moment = datetime.fromtimestamp((since + time_of_day) / 1000, UTC)
            price, factor, is_floor = _price_as_served(model, variant, moment)
            for above, rates in _tiers(price, factor):
                yield Rate(
                    since=since,
                    from_time_of_day=time_of_day,
                    above_context=above,
                    request=_in_tier(price.requests_kcount, above, 1e-3) or 0.0,
                    search=_in_tier(price.web_searches_kcount, above, 1e-3),
                    is_floor=is_floor,
                    **rates,
                )


def _price_as_served(
    model: types.ModelInfo, variant: list[str], moment: datetime
) -> tuple[types.ModelPrice, float, bool]:
    """A price, what to multiply it by, and whether that gives only a floor."""
    context = {key: value for key, _, value in (each.partition("=") for each in variant)}
    listed = [each for each in model.price_variants or () if each.when.items() <= context.items()]
    unlisted = set(variant) - {f"{key}={context[key]}" for each in listed for key in each.when}
    factor = math.prod([_FACTORS.get(each, 1.0) for each in unlisted])
    # A variant is dated from when the list took it up. It also served before, at the same markup.
    days = [getattr(each.constraint, "start_date", date.min) for each in listed]
    if (first := datetime.combine(min(days, default=date.min), moment.timetz())) > moment:
        served, standard = (
            _in_tier(model.get_prices(first, each).output_mtok, -1, 1) for each in (context, None)
        )
        factor *= served / standard if served and standard else 1
    return model.get_prices(moment, context), factor, not unlisted <= _EXACT_FACTORS.keys()


def _tiers(price: types.ModelPrice, factor: float) -> Iterator[tuple[int, dict[str, float]]]:
    if price.input_mtok is None and price.output_mtok is None:
        return
    by_kind = [getattr(price, f"{kind}_mtok") for kind in _KINDS]
    starts = {tier.start for each in by_kind for tier in getattr(each, "tiers", ())}
    for above in [*sorted(starts, reverse=True), -1]:
        fresh, read, write, hour, output = (_in_tier(one, above, factor / 1e6) for one in by_kind)
        fresh = fresh or 0.0
        write = fresh if write is None else write
        yield (
            above,
            {
                "input": fresh,
                "cache_read": fresh if read is None else read,
                "cache_write": write,
                "cache_write_hour": write if hour is None else hour,
                "output": output or 0.0,
            },
        )


def _in_tier(price: Decimal | types.TieredPrices | None, above: int, factor: float) -> float | None:
    if isinstance(price, types.TieredPrices):
        price = [price.base, *(tier.price for tier in price.tiers if tier.start <= above)][-1]
    return None if price is None else float(price * Decimal(str(factor)))
