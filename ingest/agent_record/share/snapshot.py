"""A record of its own that holds only what may be shared. All that is shared is made from one."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from agent_record.api.metadata import metadata_file
from agent_record.content import Chunk
from agent_record.errors import UserError
from agent_record.share.options import Sharing
from agent_record.share.output import replacing, starts_with
from agent_record.share.pieces import SessionFacts, shared_pieces
from agent_record.store import files
from agent_record.store.content import ContentStore
from agent_record.store.content_file import content_path, open_to_write
from agent_record.store.facts import Store
from agent_record.store.rows import SEARCHED
from agent_record.sync import upkeep
from agent_record.sync.pool import in_a_worker
from agent_record.sync.relink import Linker
from agent_record.sync.upgrade import current
from agent_record.text import masking

WORKER_BYTES = 8 * 1024 * 1024  # a smaller record is read sooner than a worker starts
_COUNTS = """select count(distinct root), (select count(*) from tasks), (select count(*) from steps)
from sessions"""


class Written(NamedTuple):
    metadata: Path
    sessions: int
    tasks: int
    steps: int


@contextmanager
def take_snapshot(
    db: Path, sharing: Sharing, host: str | None = None, earlier: Collection[str] | None = None
) -> Iterator[sqlite3.Connection]:
    """In a scratch folder, which is removed at the end, so nothing needs to survive a crash.

    `earlier` are the sessions in what this will replace. To withdraw one that has been forgotten
    since, the snapshot may be empty.
    """
    db = current(db)
    pieces = partial(shared_pieces, db, sharing, host, earlier)
    is_large = not sharing.chosen.session and db.stat().st_size > WORKER_BYTES
    with (
        TemporaryDirectory(prefix="agent-record-") as scratch,
        files.writing(Path(scratch, "snapshot.db")) as work,
    ):
        work.executescript("pragma journal_mode = off; pragma synchronous = off; begin")
        upkeep.begin_upkeep(work)
        with closing(files.open_unchanged(db)) as record:
            if files.setting(record, "prices") == files.setting(work, "prices"):
                rates = record.execute("select * from _prices")  # slow to look up again
                work.executemany("insert into _prices values (?, ?)", rates)
        with closing(in_a_worker(pieces) if is_large else pieces()) as arriving:
            _fill(work, arriving)
        work.execute(
            "delete from _prices where model not in (select ifnull(model, '') from daily_usage)"
        )
        if sharing.text != "full":  # link words this itself
            work.execute("update gaps set detail = null where kind = 'missing_transcript'")
        files.set_setting(work, "snapshot", sharing.text)
        work.commit()
        yield work


def write_snapshot(db: Path, output: Path, sharing: Sharing, host: str | None = None) -> Written:
    """With the metadata file to serve it."""
    if output.exists() and db.exists() and output.samefile(db):
        cause = f"{output} is the record that the snapshot would be taken from."
        raise UserError("output_exists", cause, "Give another name to -o.")
    if content_path(output).exists() and _is_live(content_path(output)):
        cause = f"{content_path(output)} exists, and is not a snapshot's content."
        raise UserError("output_exists", cause, "Move it away, or give another name to -o.")
    metadata_path = output.parent / f"{output.stem}.metadata.yml"
    metadata = metadata_file(output.stem)
    header = metadata.partition("\n")[0]
    with (
        replacing(metadata_path, "a generated metadata file", starts_with(header)) as described,
        replacing(output, "a snapshot as it was written", _is_snapshot) as draft,
        take_snapshot(db, sharing, host, _sessions_in(output)) as work,
    ):
        described.write_text(metadata, encoding="utf-8")
        for table in SEARCHED:
            work.execute(f"insert into {table}_fts ({table}_fts) values ('optimize')")
        work.execute("vacuum into ?", [str(draft)])  # compact, and not in WAL mode
        _put_content(content_path(files.path_of(work)), draft, content_path(output))
        return Written(metadata_path, *work.execute(_COUNTS).fetchone())


def _put_content(taken: Path, draft: Path, output: Path) -> None:
    """An earlier snapshot's must not stay beside one that was taken without."""
    if not taken.exists():
        output.unlink(missing_ok=True)
        return
    files.create_private(compact := draft.with_name("content"))
    with closing(files.open_unchanged(taken)) as db:
        db.execute("vacuum into ?", [str(compact)])
    compact.replace(output)


def _fill(work: sqlite3.Connection, pieces: Iterable[SessionFacts | Chunk]) -> None:
    store, linker, content = Store(work), Linker(work), None
    with ExitStack() as stack:
        for piece in pieces:
            if isinstance(piece, SessionFacts):
                for part, provenance in piece.parts:
                    store.add(part, provenance)
                linker.link_settled({part.thread for part, _ in piece.parts}, set())
            else:
                content = content or stack.enter_context(_new_content(work))
                content.add(piece)
    linker.link_all()


@contextmanager
def _new_content(work: sqlite3.Connection) -> Iterator[ContentStore]:
    with closing(open_to_write(files.path_of(work))) as db:
        files.set_setting(db, "masking", masking.VERSION)
        yield ContentStore(db)
        db.commit()


def _sessions_in(snapshot: Path) -> list[str] | None:
    if not (snapshot.exists() and snapshot.stat().st_size):
        return None
    with closing(files.open_unchanged(snapshot)) as db:
        return [root for (root,) in db.execute("select distinct root from sessions")]


def _is_snapshot(path: Path) -> bool:
    """One that has been merged or ingested into is in WAL mode, and may be someone's only copy."""
    try:
        if files.format_version(path) is None:
            return False
    except UserError:
        return False
    with closing(files.open_unchanged(path)) as db:
        return not files.is_live(db) and files.setting(db, "snapshot") is not None


def _is_live(path: Path) -> bool:
    with closing(files.open_unchanged(path)) as db:
        return files.is_live(db)
