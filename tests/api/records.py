"""Records whose rows are written directly, for what is easier to state than to transcribe."""

import sqlite3

from agent_record.api.metadata import SCHEMA

T0 = "2026-10-11T10:00:00.000Z"
_NUMBERS = (
    "ms calls failed_calls refused_calls subagents output_is_floor cost_is_floor "
    "model_ms tool_ms subagent_ms waiting_ms"
)


def at(seconds):
    return f"2026-10-11T10:00:{seconds:06.3f}Z"


class Rows:
    def __init__(self):
        self.db = sqlite3.connect(":memory:")
        self.db.executescript(SCHEMA)
        self.written = 0

    def add(self, table, **row):
        marks = ", ".join("?" * len(row))
        self.db.execute(f"insert into {table} ({', '.join(row)}) values ({marks})", [*row.values()])

    def session(self, id, tasks=("t",), **row):
        self.add("sessions", id=id, root=id, at=T0, **row)
        for number, task in enumerate(tasks, 1):
            self.task(id, task, number)

    def task(self, session, task, number, **row):
        usual = dict.fromkeys(_NUMBERS.split(), 0) | {"at": T0, "ended": T0}
        self.add("tasks", **usual | row, session=session, task=task, number=number)

    def subagent(self, id, parent=None, task="t"):
        root = id.rpartition("@")[2]
        self.add("sessions", id=id, root=root, parent=parent or root, task=task, at=T0)

    def step(self, step, start, end, **row):
        """Unless told otherwise, each step was written whole after the one before."""
        self.written += 2
        usual = {"id": f"s{self.written}", "session": "s", "task": "t", "outcome": "ok"}
        usual |= {"start_order": self.written, "end_order": self.written + 1}
        ended = None if end is None else at(end)
        self.add("steps", **usual | row, step=step, at=at(start), ended=ended)
