"""What leaves a record for a snapshot: each chosen session's facts and content, scrubbed."""

import sqlite3
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import closing, nullcontext
from pathlib import Path
from typing import NamedTuple

from agent_record.api.content import reading_content
from agent_record.api.filters import Filter
from agent_record.content import Chunk, pack_chunks
from agent_record.facts import Thread, content_id
from agent_record.share.levels import Texts
from agent_record.share.options import LEVELS, Sharing
from agent_record.share.scrub import Scrubber
from agent_record.share.selection import select
from agent_record.share.threads import shared_threads
from agent_record.store.content import ContentStore
from agent_record.store.families import Families
from agent_record.store.files import open_unchanged, setting
from agent_record.store.forgotten import Forgotten
from agent_record.store.identities import identities
from agent_record.store.parts import Part, Provenance, pack
from agent_record.store.threads import DamagedThread
from agent_record.text import masking
from agent_record.text.content import masked_again, with_text
from agent_record.text.figures import counted
from agent_record.text.homes import Homes
from agent_record.text.terminal import tell


class SessionFacts(NamedTuple):
    parts: list[tuple[Part, Provenance]]


def shared_pieces(
    db: Path, sharing: Sharing, host: str | None, earlier: Collection[str] | None
) -> Generator[SessionFacts | Chunk, None, None]:
    """All from the record as it was at one moment."""
    with closing(open_unchanged(db)) as record:
        record.execute("begin")
        known = identities(record)
        homes = Homes(known.homes, known.users)
        selection = select(record, sharing, homes, may_be_empty=_withdraws(record, earlier))
        for session, count in sorted(selection.elsewhere.items()):
            tasks = counted(count, "task")
            tell(f"Left out {tasks} of {session}, which worked in another project.")
        scrub = Scrubber(record, known, homes, selection.tasks).scrub
        texts, families = Texts(sharing.text, scrub), Families(record)
        sessions = set(selection.tasks)
        if sharing.chosen == Filter():  # damaged lines that belong to no session that was read
            sessions.update(each or "" for (each,) in record.execute("select session from gaps"))

        with reading_content(record) if sharing.content else nullcontext() as content:
            if sharing.content and not content:
                tell("The record holds no content, so none is shared.")
            for session in sorted(sessions):
                try:
                    threads = shared_threads(families.session(session), families, selection, texts)
                except DamagedThread as error:
                    tell(f"Left out {session}. {error.cause}")
                    continue
                yield SessionFacts([_part(record, each, sharing, host) for each in threads])
                for thread in threads:
                    yield from _chunks(content, thread, scrub) if content else ()
            if content and content.met_damage:
                tell("Some of the record's content is damaged, and is left out.")


def _withdraws(record: sqlite3.Connection, earlier: Collection[str] | None) -> bool:
    forgotten = Forgotten(record)
    return earlier is not None and (
        not earlier or any(forgotten.has("thread", session) for session in earlier)
    )


def _part(
    record: sqlite3.Connection, thread: Thread, sharing: Sharing, host: str | None
) -> tuple[Part, Provenance]:
    """A snapshot of a snapshot has no more text than the first had."""
    sql = "select ifnull(min(provenance), 0) from _parts where thread = ?"
    (held,) = record.execute(sql, [thread.id]).fetchone()
    at_best = Provenance.SHARED_NONE - LEVELS.index(sharing.text)
    thread.host = host if thread.client else None
    return pack(thread), Provenance(max(at_best, held))


def _chunks(content: ContentStore, thread: Thread, scrub: Callable[[str], str]) -> Iterator[Chunk]:
    """Only of the facts that go."""
    items = content.items(thread.id, {content_id(thread.id, fact) for fact in thread.facts})
    is_masked = setting(content.db, "masking") == masking.VERSION
    masked = items if is_masked else map(masked_again, items)
    return pack_chunks(thread.id, (with_text(item, scrub) for item in masked))
