"""session-store.db, which in some versions is the only place with each response's tokens."""

import sqlite3
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec

from agent_record.facts import Count, Response
from agent_record.readers.base import Listed, Reader, Reading
from agent_record.readers.copilot.agents import with_usage
from agent_record.readers.copilot.shapes import Usage
from agent_record.times import to_ms

_TABLE = "assistant_usage_events"


class Row(msgspec.Struct, gc=False):
    id: int
    session_id: str
    created_at: datetime
    agent_id: str | None = None
    model: str | None = None
    initiator: str | None = None
    input_tokens: Count | None = None
    cache_read_tokens: Count | None = None
    cache_write_tokens: Count | None = None
    output_tokens: Count | None = None


class UsageReader(Reader[Row]):
    line_type = Row
    tables = frozenset({_TABLE})

    @staticmethod
    def recognises(line: dict[str, Any]) -> bool:
        tables = line.get("tables")
        return isinstance(tables, list) and all(
            each in tables for each in ("turns", "session_refs")
        )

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
        names = [column[0] for column in rows.description]
        for values in rows:
            row = dict(zip(names, values, strict=True))
            yield str(row.get("id")), msgspec.json.encode(row)

    def read(self, row: Row, out: Reading) -> None:
        out.thread.id = row.session_id
        if row.initiator != "compaction":  # the transcript has those
            at = to_ms(row.created_at)
            response = Response(f"{row.session_id}/{row.id}@{at}", at, at, is_apart=True)
            usage = Usage(
                model=row.model,
                input_tokens=row.input_tokens,
                cache_read_tokens=row.cache_read_tokens,
                cache_write_tokens=row.cache_write_tokens,
                output_tokens=row.output_tokens,
            )
            thread = out.other(f"{row.agent_id}@{row.session_id}") if row.agent_id else out.thread
            thread.facts.append(with_usage(response, usage))
