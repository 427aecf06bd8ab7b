"""A record of its own that holds only what may be shared, and the metadata file to serve it."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from agent_record.api.metadata import metadata_file
from agent_record.errors import UserError
from agent_record.share.options import Level, Sharing
from agent_record.share.output import replacing, starts_with
from agent_record.share.threads import shared_threads
from agent_record.share.view import decide
from agent_record.store import files
from agent_record.store.facts import Store
from agent_record.store.families import Families
from agent_record.store.parts import Provenance, pack
from agent_record.store.rows import SEARCHED
from agent_record.sync import upkeep
from agent_record.sync.relink import Linker
from agent_record.sync.upgrade import open_record

PROVENANCES: dict[Level, Provenance] = {
    "none": Provenance.SHARED_NONE,
    "brief": Provenance.SHARED_BRIEF,
    "full": Provenance.SHARED_FULL,
}


class Snapshot(NamedTuple):
    metadata: Path
    sessions: int
    tasks: int
    steps: int


def write_snapshot(db: Path, output: Path, sharing: Sharing, host: str | None = None) -> Snapshot:
    with closing(open_record(db)) as record:
        if output.exists() and output.samefile(db):
            cause = f"{output} is the record that the snapshot would be taken from."
            raise UserError("output_exists", cause, "Give another name to -o.")
        metadata_path = output.parent / f"{output.stem}.metadata.yml"
        metadata = metadata_file(output.stem)
        header = metadata.partition("\n")[0]
        with (
            replacing(metadata_path, "a generated metadata file", starts_with(header)) as described,
            replacing(output, "a snapshot as it was written", _is_snapshot) as draft,
            files.writing(draft.with_name("work.db")) as work,
        ):
            described.write_text(metadata, encoding="utf-8")
            upkeep.begin_upkeep(work)
            record.execute("begin")
            _copy_facts(record, Store(work), sharing, host)
            counts = _derive(work, sharing)
            work.commit()
            work.execute("vacuum into ?", [str(draft)])  # compact, and not in WAL mode
    return Snapshot(metadata_path, *counts)


def _copy_facts(
    record: sqlite3.Connection, store: Store, sharing: Sharing, host: str | None
) -> None:
    selection, texts = decide(record, sharing)
    families = Families(record)
    sessions = set(selection.tasks)
    if sharing.is_everything:  # damaged lines that belong to no session that was read
        sessions.update(each or "" for (each,) in record.execute("select session from gaps"))
    # A snapshot of a snapshot has no more text than the first had.
    provenances = dict(record.execute("select thread, min(provenance) from _parts group by 1"))
    for session in sorted(sessions):
        threads = [families.own_work(member) for member in families.members(session)]
        for thread in shared_threads(threads, families, selection, texts):
            thread.host = host if thread.client else None
            provenance = max(PROVENANCES[sharing.text], provenances.get(thread.id, 0))
            store.add(pack(thread), Provenance(provenance))


def _derive(work: sqlite3.Connection, sharing: Sharing) -> tuple[int, int, int]:
    Linker(work).link_all()
    if sharing.text != "full":  # link words this itself
        work.execute("update gaps set detail = null where kind = 'missing_transcript'")
    for table in SEARCHED:
        work.execute(f"insert into {table}_fts ({table}_fts) values ('optimize')")
    files.set_setting(work, "snapshot", sharing.text)
    counts: tuple[int, int, int] = work.execute(
        "select count(distinct root), (select count(*) from tasks), (select count(*) from steps)"
        " from sessions"
    ).fetchone()
    return counts


def _is_snapshot(path: Path) -> bool:
    """One that has been merged or ingested into is in WAL mode, and may be someone's only copy."""
    try:
        if files.format_version(path) is None:
            return False
    except UserError:
        return False
    with closing(files.open_unchanged(path)) as db:
        is_wal = db.execute("pragma journal_mode").fetchone()[0] == "wal"
        return not is_wal and files.setting(db, "snapshot") is not None
