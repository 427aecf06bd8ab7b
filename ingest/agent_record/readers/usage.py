"""A response's tokens and service tier, for the clients that report them as OpenAI does."""

from agent_record.facts import Response


def set_tokens(
    response: Response,
    *,
    prompt: int | None,
    cache_read: int | None,
    cache_write: int | None = None,
    output: int | None,
) -> Response:
    """`prompt` counts all of the input, cached or not. A response's counts are disjoint."""
    response.cache_read, response.cache_write, response.output = cache_read, cache_write, output
    if prompt is not None:
        response.input = max(prompt - (cache_read or 0) - (cache_write or 0), 0)
    return response


def tier_variant(tier: str | None) -> str | None:
    """The service tier, as `Response.variant` has it."""
    return None if tier in (None, "", "default", "auto") else f"service_tier={tier}"
