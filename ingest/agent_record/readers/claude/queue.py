"""Messages typed while a turn ran. Each version records them differently, and some twice."""

from msgspec import Struct

from agent_record.readers.base import hashed_key, remember


class Queue(Struct):
    typed_at: dict[str, int] = {}
    shown: dict[str, str] = {}  # which of its two records each delivered message came from

    def enqueue(self, text: str, at: int) -> None:
        self.shown.pop(hashed_key(text), None)
        remember(self.typed_at, hashed_key(text), at)

    def take(self, text: str) -> int | None:
        """When the message was typed, if it went through the queue."""
        return self.typed_at.pop(hashed_key(text), None)

    def is_repeat(self, text: str, record: str) -> bool:
        """Whether this delivery was already seen in the other kind of record."""
        if self.shown.pop(hashed_key(text), record) != record:
            return True
        remember(self.shown, hashed_key(text), record)
        return False
