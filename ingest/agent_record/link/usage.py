"""Adds up tokens and cost. A count that nobody wrote stays None."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypedDict

from msgspec.structs import replace

from agent_record.facts import TOKEN_COUNTS, Response
from agent_record.link.agents import Agent
from agent_record.link.rows import CostRow, DailyUsageRow, ResponseRow
from agent_record.link.tasks import Work
from agent_record.times import to_iso

DECIMALS = 10  # of a dollar. Rounded costs give the same sum in any order


class Usage(TypedDict):
    input_tokens: int | None
    cache_read_tokens: int | None
    cache_write_tokens: int | None
    output_tokens: int | None
    output_is_floor: int
    cost: float | None
    cost_is_floor: int


def response_rows(work: Work, task: str) -> list[ResponseRow]:
    rows = []
    for request in work.requests:
        response, price = request.response, request.price
        at = to_iso(response.at)
        row = ResponseRow(work.agent.root, work.agent.name, task, at)
        row.began = to_iso(request.began)
        row.ended = to_iso(response.ended) if response.ended > response.at else at
        row.model, row.critical = response.model, int(request.is_critical)
        row.several_requests, row.aside = int(response.several_requests), int(response.aside)
        row.input_tokens, row.cache_read_tokens = response.input, response.cache_read
        row.cache_write_tokens, row.output_tokens = response.cache_write, response.output
        row.output_is_floor = int(response.floor)
        row.cost = round(price.total, DECIMALS) if price else None
        row.cost_is_floor = int(price is None or price.is_floor or response.floor)
        row.missed_tokens, row.miss_cost = request.missed_tokens, request.miss_cost
        if layers := request.layers:
            row.base_layer, row.summary_layer = layers["base"], layers["summary"]
            row.history_layer, row.output_layer = layers["history"], layers["output"]
            row.result_layer, row.message_layer = layers["result"], layers["message"]
            row.other_layer = layers["other"]
        rows.append(row)
    # A session can have a million of these, and only a work's last is asked for again.
    for request in [each for each in work.requests if each.layers][:-1]:
        request.layers = None
    return rows


def cost_rows(work: Work, task: str) -> list[CostRow]:
    layers = next((each.layers for each in reversed(work.requests) if each.layers), {})
    return [
        CostRow(
            session=work.agent.root,
            subagent=work.agent.name,
            task=task,
            cause=cause,
            cost=dollars,
            tokens=layers.get(cause),
        )
        for cause, cost in work.costs.items()
        if (dollars := round(cost, 12))
    ]


def total(rows: Sequence[ResponseRow | DailyUsageRow]) -> Usage:
    outputs = [row.output_tokens for row in rows]
    costs = [row.cost for row in rows]
    output = _sum(outputs)
    priced = [cost for cost in costs if cost is not None]
    floor = any(row.output_is_floor for row in rows) or (output is not None and None in outputs)
    return Usage(
        input_tokens=_sum([row.input_tokens for row in rows]),
        cache_read_tokens=_sum([row.cache_read_tokens for row in rows]),
        cache_write_tokens=_sum([row.cache_write_tokens for row in rows]),
        output_tokens=output,
        output_is_floor=int(floor),
        cost=round(sum(priced), DECIMALS) if priced else None,
        cost_is_floor=int(floor or any(row.cost_is_floor for row in rows)),
    )


def _sum(counts: list[int | None]) -> int | None:
    return sum(filter(None, counts)) if counts.count(None) < len(counts) else None


def by_day(
    session: str, rows: Iterable[ResponseRow], earlier: list[DailyUsageRow]
) -> list[DailyUsageRow]:
    groups: defaultdict[tuple[str, str | None], list[ResponseRow]] = defaultdict(list)
    for row in rows:
        groups[row.at[:10], row.model].append(row)
    days = {(day.day, day.model): day for day in earlier}
    for (day, model), group in groups.items():
        before = [days[day, model]] if (day, model) in days else []
        count = len(group) + sum(each.responses for each in before)
        days[day, model] = DailyUsageRow(
            session=session, day=day, model=model, responses=count, **total([*before, *group])
        )
    return list(days.values())


def subtract_included(agents: list[Agent]) -> None:
    """Leave each agent only its own share of a response that also counts its subagents."""
    written = {agent.thread.id: list(agent.responses) for agent in agents}
    for agent in agents:
        for index, (place, response) in enumerate(agent.responses):
            if response.includes:
                included = [
                    each
                    for thread in response.includes
                    for _, each in written.get(thread, ())
                    if each.model == response.model and response.at <= each.ended <= response.ended
                ]
                agent.responses[index] = place, _less(response, included)


def _less(response: Response, included: list[Response]) -> Response:
    counts = {
        name: max(0, count - sum(getattr(each, name) or 0 for each in included))
        for name in TOKEN_COUNTS
        if (count := getattr(response, name)) is not None
    }
    if stated := response.stated_cost:
        stated = max(stated - sum(each.stated_cost or 0 for each in included), 0)
    return replace(response, stated_cost=stated, **counts)
