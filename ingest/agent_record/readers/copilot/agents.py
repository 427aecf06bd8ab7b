"""What one agent of a session is doing. A response's usage and message are on separate lines."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from agent_record.facts import Response
from agent_record.readers.copilot.shapes import Data, Usage
from agent_record.readers.usage import set_tokens


class AgentState(Struct, gc=False):
    model: str | None = None
    requested_at: int | None = None
    response: Response | None = None  # the latest, which may come in chunks
    unanswered: Response | None = None  # usage whose message is still to come
    is_working: bool = False
    skill_call: str | None = None

    def pay(self, usage: Usage, key: str, at: int) -> Iterator[Response]:
        if self.response and self.response.input is None:
            yield replace(with_usage(self.response, usage))
        else:
            yield from self.close()
            self.unanswered = with_usage(Response(key, self._began(at), at), usage)

    def respond(self, message: Data, key: str, at: int) -> Response:
        if self.response is None or not message.chunk_index:
            self.response = self.unanswered or Response(key, self._began(at), at, self.model)
            self.response.key, self.unanswered = key, None
        response = self.response
        response.ended = max(response.ended, at)
        if response.input is None and message.output_tokens is not None:
            response.output = message.output_tokens
        return response

    def close(self) -> Iterator[Response]:
        """A request that failed or was cancelled has usage, but no message."""
        if self.unanswered:
            yield self.unanswered
        self.response = self.unanswered = None

    def _began(self, at: int) -> int:
        began, self.requested_at = self.requested_at, None
        return min(began or at, at)


def with_usage(response: Response, usage: Usage) -> Response:
    response.model = usage.model or response.model
    return set_tokens(
        response,
        prompt=usage.input_tokens,
        cache_read=usage.cache_read_tokens,
        cache_write=usage.cache_write_tokens,
        output=usage.output_tokens,
    )
