"""session-store.db, which in some versions is the only place with each response's tokens."""

import re
import sqlite3
from collections.abc import Iterator
from typing import Any

import msgspec

from agent_record.facts import Response
from agent_record.readers.base import Listed, Reader, Reading
from agent_record.readers.copilot.agents import with_usage
from agent_record.readers.copilot.shapes import UsageRow
from agent_record.times import to_ms

_TABLE = "assistant_usage_events"


class UsageReader(Reader[UsageRow]):
    line_type = UsageRow
    tables = frozenset({_TABLE})

    @staticmethod
    def recognises(line: dict[str, Any]) -> bool:
        tables = line.get("tables")
        return isinstance(tables, list) and "turns" in tables and "session_refs" in tables

    @staticmethod
    def sessions(db: sqlite3.Connection) -> Iterator[Listed]:
        if db.execute("select 1 from sqlite_master where name = ?", [_TABLE]).fetchone():
            for session, last, count, second in db.execute(
                "select session_id, max(id), count(*), cast(strftime('%s', created_at) as int)"
                f" from {_TABLE} group by session_id"
            ):
                yield Listed(str(session), f"{count}:{last}", (second or 0) * 1000)

    @staticmethod
    def session_rows(db: sqlite3.Connection, session: str) -> Iterator[tuple[str, bytes]]:
        rows = db.execute(f"select * from {_TABLE} where session_id = ? order by id", [session])
        names = [re.sub("_(.)", lambda at: at[1].upper(), name) for name, *_ in rows.description]
        for values in rows:
            row = dict(zip(names, values, strict=True))
            yield str(row.get("id")), msgspec.json.encode(row)

    def read(self, row: UsageRow, out: Reading) -> None:
        out.thread.id = row.session_id
        if row.initiator != "compaction":  # the transcript has those
            at = to_ms(row.created_at)
            response = Response(f"{row.session_id}/{row.id}@{at}", at, at, is_apart=True)
            thread = out.other(f"{row.agent_id}@{row.session_id}") if row.agent_id else out.thread
            thread.facts.append(with_usage(response, row))
