"""Claude Code writes a line for each block of a response, and repeats the usage on each."""

from functools import cache

from agent_record.facts import Response
from agent_record.readers.claude.shapes import Usage

_STANDARD = (None, "", "standard", "global", "not_available")
_ROUNDS = ("message", "advisor_message", "compaction")


def add_usage(response: Response, usage: Usage, final: bool) -> None:
    """Keep the largest figure: the output count grows as the response streams."""
    output = usage.output_tokens
    first = response.output is None
    if first or (output or 0) >= (response.output or 0):
        response.input = usage.input_tokens
        response.cache_read = usage.cache_read_input_tokens
        response.cache_write = usage.cache_creation_input_tokens
        response.output = output
        if usage.cache_creation:
            response.cache_write_hour = usage.cache_creation.ephemeral_1h_input_tokens or 0
        if usage.server_tool_use:
            response.searches = usage.server_tool_use.web_search_requests or 0
        response.variant = _variant(usage.speed, usage.service_tier, usage.inference_geo)
    response.floor = not final and (first or response.floor)


@cache
def _variant(speed: str | None, tier: str | None, region: str | None) -> str | None:
    served = {
        "speed": speed,
        "processing" if tier == "batch" else "service_tier": tier,
        "inference_geo": region,
    }
    unusual = [f"{key}={value}" for key, value in served.items() if value not in _STANDARD]
    return " ".join(unusual) or None


def aside_responses(response: Response, usage: Usage) -> list[Response]:
    """The rounds in `iterations` that the response's own usage leaves out.

    Those are an advisor's, a compaction's, and a model's that then handed over to another.
    """
    rounds = usage.iterations or []
    handed_over = any(each.type == "fallback_message" for each in rounds)
    own = "fallback_message" if handed_over else "message"
    asides = []
    for number, each in enumerate(rounds):
        if each.type != own and each.type in _ROUNDS:
            key, model = f"{response.key}#{number}", each.model or response.model
            asides.append(Response(key, response.at, response.at, model, aside=True))
            add_usage(asides[-1], each, final=True)
    response.several_requests = len(rounds) - len(asides) > 1
    return asides
