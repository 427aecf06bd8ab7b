"""A record of its own that holds only what may be shared. All that is shared is made from one."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from agent_record.api.filters import Filter
from agent_record.api.metadata import metadata_file
from agent_record.errors import UserError
from agent_record.share.content import copy_content
from agent_record.share.levels import Texts
from agent_record.share.options import LEVELS, Sharing
from agent_record.share.output import replacing, starts_with
from agent_record.share.scrub import Scrubber
from agent_record.share.selection import select
from agent_record.share.threads import shared_threads
from agent_record.store import files
from agent_record.store.content_file import content_path
from agent_record.store.facts import Store
from agent_record.store.families import Families
from agent_record.store.forgotten import Forgotten
from agent_record.store.identities import identities
from agent_record.store.parts import Provenance, pack
from agent_record.store.rows import SEARCHED
from agent_record.store.threads import DamagedThread
from agent_record.sync import upkeep
from agent_record.sync.relink import Linker
from agent_record.sync.upgrade import open_record
from agent_record.text.figures import counted
from agent_record.text.homes import Homes
from agent_record.text.terminal import tell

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
    """In a scratch folder, which is removed at the end.

    `earlier` are the sessions in what this will replace. To withdraw one that has been forgotten
    since, the snapshot may be empty.
    """
    with (
        TemporaryDirectory(prefix="agent-record-") as scratch,
        files.writing(Path(scratch, "snapshot.db")) as work,
    ):
        upkeep.begin_upkeep(work)
        with closing(open_record(db)) as record:
            record.execute("begin")
            scrubber = _copy_facts(record, Store(work), sharing, host, earlier)
            if sharing.content:
                copy_content(record, work, scrubber.scrub)
            if files.setting(record, "prices") == files.setting(work, "prices"):
                rates = record.execute("select * from _prices")  # slow to look up again
                work.executemany("insert into _prices values (?, ?)", rates)
        Linker(work).link_all()
        work.execute(
            "delete from _prices where model not in (select ifnull(model, '') from daily_usage)"
        )
        if sharing.text != "full":  # link words this itself
            work.execute("update gaps set detail = null where kind = 'missing_transcript'")
        files.set_setting(work, "snapshot", sharing.text)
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
        work.commit()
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


def _copy_facts(
    record: sqlite3.Connection,
    store: Store,
    sharing: Sharing,
    host: str | None,
    earlier: Collection[str] | None,
) -> Scrubber:
    known = identities(record)
    homes, forgotten = Homes(known.homes, known.users), Forgotten(record)
    withdraws = earlier is not None and (
        not earlier or any(forgotten.has("thread", session) for session in earlier)
    )
    selection = select(record, sharing, homes, may_be_empty=withdraws)
    for session, count in sorted(selection.elsewhere.items()):
        tell(f"Left out {counted(count, 'task')} of {session}, which worked in another project.")
    scrubber = Scrubber(record, known, homes, selection.tasks)
    texts = Texts(sharing.text, scrubber.scrub)
    families = Families(record)
    sessions = set(selection.tasks)
    if sharing.chosen == Filter():  # damaged lines that belong to no session that was read
        sessions.update(each or "" for (each,) in record.execute("select session from gaps"))
    # A snapshot of a snapshot has no more text than the first had.
    provenances = dict(record.execute("select thread, min(provenance) from _parts group by 1"))
    at_best = Provenance.SHARED_NONE - LEVELS.index(sharing.text)
    for session in sorted(sessions):
        try:
            threads = families.session(session)
        except DamagedThread as error:
            tell(f"Left out {session}. {error.cause}")
            continue
        for thread in shared_threads(threads, families, selection, texts):
            thread.host = host if thread.client else None
            store.add(pack(thread), Provenance(max(at_best, provenances.get(thread.id, 0))))
    return scrubber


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
