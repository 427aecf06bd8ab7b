"""Takes other records' facts into this one. Link then derives what one ingest of all would."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from agent_record.content import Chunk, DamagedChunk, pack_chunks, unpack_chunk
from agent_record.errors import UserError
from agent_record.facts import Thread
from agent_record.store import content_file, files
from agent_record.store.content import ContentStore
from agent_record.store.facts import Store
from agent_record.store.parts import Provenance, pack
from agent_record.store.threads import DamagedThread, load_thread
from agent_record.sync import upkeep
from agent_record.sync.content import ContentWriter
from agent_record.sync.relink import Linker
from agent_record.sync.upgrade import temporary_copy
from agent_record.text import masking
from agent_record.text.content import masked_again
from agent_record.text.prepare import protect_thread


def check_inputs(others: Sequence[Path]) -> None:
    """Before the target is created."""
    for path in others:
        if files.format_version(path) is None:
            fix = "Name a record, or a file that `agent-record snapshot` wrote."
            raise UserError("no_record", f"There is no record at {path}.", fix)


def merge(
    db: sqlite3.Connection,
    others: Sequence[Path],
    tell: Callable[[str], None],
    *,
    with_content: bool = False,
) -> None:
    """All of them or none, in the caller's transaction."""
    upkeep.begin_upkeep(db)
    store = Store(db)
    with closing(ContentWriter(db, adds=with_content)) as content:
        for path in others:
            threads = []
            for thread, provenance in _threads_of(path):
                store.add(pack(thread), provenance)
                threads.append(thread.id)
            if with_content:
                content.add(_content_of(path, threads), store.trimmed)
        content.commit()
        if with_content and content.problem:
            cause = f"{content.path} cannot be written: {content.problem}. Nothing was merged."
            raise UserError("content_unusable", cause, "Put that right, or leave out --content.")
    Linker(db).finish()
    upkeep.scrub_if_due(db, tell)


def _damaged(path: Path, cause: str) -> UserError:
    cause = f"{path} is damaged. {cause} Nothing was merged."
    return UserError("damaged_record", cause, "Ask for a new copy of it.")


def _threads_of(path: Path) -> Iterator[tuple[Thread, Provenance]]:
    sql = "select thread, min(provenance) from _parts group by 1"
    with closing(_in_current_format(path)) as other:
        try:
            other.execute("begin")
            is_masked = files.setting(other, "masking") == masking.VERSION
            for thread_id, provenance in other.execute(sql).fetchall():
                thread = load_thread(other, thread_id)
                if not is_masked:
                    protect_thread(thread)
                if thread.client:
                    thread.host = thread.host or path.stem
                yield thread, Provenance(max(provenance, Provenance.MERGED))
        except DamagedThread as error:
            raise _damaged(path, error.cause) from None
        except sqlite3.DatabaseError as error:
            raise _damaged(path, f"It cannot be read: {error}.") from None


def _content_of(path: Path, threads: list[str]) -> Iterator[Chunk]:
    try:
        if not (other := content_file.open_to_read(path)):
            return
        with closing(other):
            other.execute("begin")
            is_masked = files.setting(other, "masking") == masking.VERSION
            for thread in threads:
                for _, chunk in ContentStore(other).chunks(thread):
                    items = unpack_chunk(chunk)  # which also shows that it is whole
                    if is_masked:
                        yield chunk
                    else:
                        yield from pack_chunks(thread, map(masked_again, items))
    except (DamagedChunk, *content_file.UNUSABLE) as error:
        raise _damaged(content_file.content_path(path), f"It cannot be read: {error}.") from None


def _in_current_format(path: Path) -> sqlite3.Connection:
    """An older record is upgraded in a copy."""
    if files.format_version(path) != files.FORMAT_VERSION:
        path = temporary_copy(path)
        with files.writing(path):
            pass
    return files.open_unchanged(path)
