"""Responses. A rollout writes their output and their usage on separate lines, with no link."""

from msgspec import Struct

from agent_record.facts import Response
from agent_record.readers.base import Reading
from agent_record.readers.codex.history import History
from agent_record.readers.codex.shapes import Counters, Payload, Usage
from agent_record.readers.usage import set_tokens, tier_variant


class Responses(Struct):
    model: str | None = None
    tier: str | None = None
    open: Response | None = None  # has output, and awaits its usage
    lines_up: bool = True  # the open one has the key that its original has
    answered: bool = False  # a tool has since answered the open one
    unpaid_key: str | None = None  # of the first response since the last usage
    usage_came_first: bool = False  # as in early versions: the output that follows is counted
    total: tuple[int | None, ...] | None = None
    has_records: bool = False
    last_record: str | None = None

    def output(self, at: int, mark: str, history: History, out: Reading) -> None:
        """Note a line that the model wrote. `mark` tells it from what another branch wrote."""
        if self.usage_came_first:
            return
        if self.answered:
            self._give_up(out)
        if self.open is not None:
            self.open.ended = max(at, self.open.ended)
            return
        if self.unpaid_key is None:
            key = self.unpaid_key = history.key("response", "" if history.scope_is_turn else mark)
        else:
            key = history.key("unpaid")
        self.open = Response(key, at, at, self.model)
        # A subagent's copy may leave out usage. Then only a turn's first response keeps its key.
        self.lines_up = not history.copying or key == self.unpaid_key
        self._add_open(out)

    def close(self, out: Reading) -> None:
        """End a run of responses: no usage can follow for any of them."""
        self._give_up(out)
        self.unpaid_key = None
        self.usage_came_first = False

    def usage_in_record(self, record: Payload) -> Usage | None:
        repeated = self.open is None and record.response_id == (self.last_record or "")
        self.has_records = True
        self.last_record = record.response_id
        self.model = record.model or self.model
        return None if repeated else record.usage

    def usage_in_counters(self, counters: Counters | None, follows_others: bool) -> Usage | None:
        """Counters are sent again unchanged, and say nothing new once records are written."""
        if self.has_records or counters is None or counters.last_token_usage is None:
            return None
        last = counters.last_token_usage
        now = counters.total_token_usage or last
        before = self.total
        self.total = (now.input_tokens, now.cached_input_tokens, now.output_tokens)
        if before == self.total or not (last.input_tokens or last.output_tokens):
            return None
        counted_before = follows_others and before is None and self.open is None and now != last
        return None if counted_before else last

    def pay(self, usage: Usage, at: int, working: bool, history: History, out: Reading) -> None:
        response = self.open
        self.usage_came_first = response is None
        if response is None:
            mark = "" if history.scope_is_turn else str(self.total)
            response = Response(history.key("response", mark), at, at, aside=not working)
        elif self.unpaid_key and response.key != self.unpaid_key:
            # A copy may lack the responses in between, so usage goes to the first that has none.
            self._add_open(out)
            response = Response(self.unpaid_key, at, at)
        response.model, response.variant = self.model, tier_variant(self.tier)
        set_tokens(
            response,
            prompt=usage.input_tokens,
            cache_read=usage.cached_input_tokens,
            cache_write=usage.cache_write_input_tokens,
            output=usage.output_tokens,
        )
        out.add(response)
        self.open = self.unpaid_key = None
        self.answered = False

    def _give_up(self, out: Reading) -> None:
        self._add_open(out)
        self.open = None
        self.answered = False

    def _add_open(self, out: Reading) -> None:
        if self.open is not None and self.lines_up:
            out.add(self.open)
