"""What the writers of each client's transcripts share."""

import json
import random
import uuid
from datetime import UTC, datetime

PROJECT = "/home/dev/code/shop"
USAGE = (10, 100, 0, 5)  # input, cache read, cache write, output


class Clock:
    """Time and ids for the files of one home."""

    def __init__(self, seed=1):
        self.random = random.Random(seed)
        self.now = 1_796_000_000_000

    def tick(self, ms=1000):
        self.now += ms
        return (
            datetime.fromtimestamp(self.now / 1000, UTC).isoformat("T", "milliseconds")[:-6] + "Z"
        )

    def uuid7(self):
        return str(uuid.UUID(int=self.now << 80 | 7 << 76 | self.random.getrandbits(76)))

    def token(self, prefix):
        return f"{prefix}_{self.random.getrandbits(96):024x}"


class Transcript:
    def __init__(self, home, clock):
        self.home, self.clock = home, clock or Clock()
        self.started = self.clock.tick()
        self.id = self.clock.uuid7()
        self.lines = []

    def save(self):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        lines = (json.dumps(line, ensure_ascii=False, separators=(",", ":")) for line in self.lines)
        self.path.write_bytes("".join(f"{line}\n" for line in lines).encode())
        return self.path
