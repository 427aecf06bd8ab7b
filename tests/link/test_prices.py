from datetime import UTC, datetime, timedelta

import pytest
from genai_prices import Usage, calc_price
from genai_prices.data import providers

from agent_record.facts import Response
from agent_record.link import prices
from agent_record.sync.price_list import listed_rates
from agent_record.times import to_ms

NOW = datetime(2026, 12, 1, 12, tzinfo=UTC)
SHORT = (1_100, 20_000, 3_000, 700)


def price(response):
    return prices.price(response, lambda _: listed_rates(response.model or "", response.variant))


def cost(response):
    return (found := price(response)) and found.total


def response(model, tokens=SHORT, at=NOW, **served):
    hour = (tokens[2] or 0) // 3
    return Response("key", to_ms(at), 0, model, *tokens, cache_write_hour=hour, **served)


def listed(provider, model, tokens=SHORT, at=NOW, context=None):
    fresh, read, written, output = tokens
    usage = Usage(
        input_tokens=fresh + read + written,
        cache_read_tokens=read,
        cache_write_tokens=written,
        cache_write_1h_tokens=written // 3,
        output_tokens=output,
    )
    return calc_price(
        usage, model, provider_id=provider, genai_request_timestamp=at, price_context=context
    )


def edges(model):
    """Tokens and times on both sides of each point where the model's price changes."""
    periods = model.prices if isinstance(model.prices, list) else []
    moments, starts = {NOW}, set()
    for constraint in filter(None, (period.constraint for period in periods)):
        if hasattr(constraint, "start_date"):
            moments.add(datetime.combine(constraint.start_date, datetime.min.time(), UTC))
        else:
            for day in (NOW, datetime(2025, 6, 1)):
                for moment in (constraint.start_time, constraint.end_time):
                    moments.add(datetime.combine(day, moment))
    for price in [period.prices for period in periods] or [model.prices]:
        for rate in vars(price).values():
            starts.update(tier.start for tier in getattr(rate, "tiers", ()))
    sizes = [SHORT] + [(start - 900 + more, 600, 300, 50) for start in starts for more in (0, 1)]
    times = [*moments, *(moment - timedelta(milliseconds=1) for moment in moments - {NOW})]
    return [(tokens, at) for tokens in sizes for at in times]


def spelling(clause):
    """A name that the clause gives outright."""
    ((kind, value),) = vars(clause).items()
    if kind in ("or_", "and_"):
        return next(filter(None, map(spelling, value)), None)
    return None if kind == "regex" else value


@pytest.mark.parametrize("provider", providers, ids=lambda provider: provider.id)
def test_every_listed_model_costs_what_the_package_says(provider):
    for model in provider.models:
        name = spelling(model.match) or model.id
        assert provider.find_model(name) is model
        for tokens, at in edges(model):
            expected = listed(provider.id, name, tokens, at)
            found = cost(response(f"{provider.id}/{name}", tokens, at))
            if expected.model_price.input_mtok is expected.model_price.output_mtok is None:
                assert found is None, (name, at)
            else:
                assert found == pytest.approx(float(expected.total_price)), (name, tokens, at)


@pytest.mark.parametrize(
    ("written", "provider", "model"),
    [
        ("claude-sonnet-4-20250514", "anthropic", "claude-sonnet-4"),
        ("claude-opus-4-1-20250805", "anthropic", "claude-opus-4-1"),
        ("claude-opus-5-5[1m]", "anthropic", "claude-opus-5-5"),
        ("Claude-Haiku-4-5-20251001", "anthropic", "claude-haiku-4-5"),
        ("anthropic/claude-sonnet-4.5", "anthropic", "claude-sonnet-4-5"),
        ("my-proxy/claude-opus-4-6", "anthropic", "claude-opus-4-6"),
        ("claude-opus-4-5@20251101", "google", "claude-opus-4-5"),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "aws", "claude-sonnet-4-5-20250929"),
        ("global.anthropic.claude-sonnet-4-6[1m]", "aws", "global.anthropic.claude-sonnet-4-6"),
        ("arn:aws:bedrock:::profile/eu.anthropic.claude-sonnet-4-6", "aws", "claude-sonnet-4-6"),
        ("gpt-5.2-codex", "openai", "gpt-5.2-codex"),
        ("gpt-5.2-20251211", "openai", "gpt-5.2"),
        ("openai-codex/gpt-5.5", "openai", "gpt-5.5"),
        ("openrouter/openai/gpt-5", "openrouter", "openai/gpt-5"),
        ("grok-4.6", "x-ai", "grok-4.6"),
        ("grok-4.6-build", "x-ai", "grok-4.6"),
        ("xai/grok-4.6", "x-ai", "grok-4.6"),
        ("gemini-2.5-pro", "google", "gemini-2.5-pro"),
        ("deepseek-chat", "deepseek", "deepseek-chat"),
        ("qwen/qwen3-coder", "openrouter", "qwen/qwen3-coder"),
    ],
)
def test_names_as_clients_write_them(written, provider, model):
    expected = float(listed(provider, model).total_price)
    assert cost(response(written)) == pytest.approx(expected)


@pytest.mark.parametrize(
    "model",
    [
        *(None, "", "<synthetic>", "sonnet", "grok-mock", "mock/mock-1", "aide-gpt-5"),
        *("claude-opus-4-10", "claude-opus-4-6-fast", "claude-opus-99", "gpt-5-nano-turbo"),
        *("deepseek-r1:14b", "ollama/deepseek-r1", "lmstudio/gpt-oss-20b"),
    ],
)
def test_an_unknown_model_has_no_cost(model):
    assert cost(response(model)) is None


def test_no_tokens_is_no_cost_and_some_are_priced():
    assert cost(response("claude-opus-4-5", (None, None, None, None))) is None
    assert cost(response("claude-opus-4-5", (None, None, None, 1_000_000))) == 25


def test_a_sum_of_many_requests_is_not_a_long_context():
    turn = response("grok-4.6", tuple(count * 100 for count in SHORT))
    assert cost(turn) > 150 * cost(response("grok-4.6"))
    turn.several_requests = True
    assert cost(turn) == pytest.approx(100 * cost(response("grok-4.6")))


@pytest.mark.parametrize("provider", ["anthropic", "google", "openai"])
def test_every_listed_variant_costs_what_the_package_says(provider):
    at = NOW + timedelta(days=365)
    (models,) = (each.models for each in providers if each.id == provider)
    for model in (each for each in models if cost(response(f"{provider}/{each.id}"))):
        for variant in model.price_variants or ():
            served = " ".join(f"{key}={value}" for key, value in variant.when.items())
            found = price(response(f"{provider}/{model.id}", at=at, variant=served))
            expected = listed(provider, model.id, at=at, context=variant.when).total_price
            assert found.total == pytest.approx(float(expected)), (model.id, served)
            assert not found.is_floor


@pytest.mark.parametrize(
    ("model", "variant", "times", "is_floor"),
    [
        ("gpt-5.5", "service_tier=priority", 2.5, False),  # before the list took it up
        ("gpt-5.6-sol", "service_tier=priority", 2, False),  # and its price has changed since
        ("claude-opus-4-8", "speed=fast inference_geo=us", 2.2, False),
        ("claude-opus-4-8", "speed=ludicrous", 1, True),
        ("claude-opus-4-8", "service_tier=flex", 0.5, True),
    ],
)
def test_a_variant_has_its_price_or_a_floor(model, variant, times, is_floor):
    at = datetime(2026, 9, 14, tzinfo=UTC)
    found = price(response(model, at=at, variant=variant))
    assert found.total == pytest.approx(times * cost(response(model, at=at)))
    assert found.is_floor == is_floor


def test_searches_cost_their_fee_or_make_a_floor():
    found = price(response("claude-opus-4-8", searches=3))
    assert found.total == pytest.approx(cost(response("claude-opus-4-8")) + 0.03)
    assert not found.is_floor
    assert price(response("deepseek-chat", searches=3)).is_floor


def test_the_clients_figure_serves_only_where_the_list_has_none():
    assert cost(response("mock-1", stated_cost=0.5)) == 0.5
    assert cost(response("grok-4.6", stated_cost=0.5)) == cost(response("grok-4.6"))
