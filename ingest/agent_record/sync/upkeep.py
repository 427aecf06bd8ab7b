"""Brings stored sessions up to date when masking, link or the price list has improved."""

import sqlite3
from collections.abc import Callable
from contextlib import closing

from agent_record import link
from agent_record.errors import as_user_error
from agent_record.store import content_file
from agent_record.store.files import backups, path_of, set_setting, setting
from agent_record.sync import prices
from agent_record.text import masking

_BACKUP_DELETED = (
    "Deleted {}, the backup from before the upgrade: it held text that is now masked or forgotten."
    " The record itself has every session that was not forgotten."
)


def current_versions(db: sqlite3.Connection) -> dict[str, str | int]:
    return {"masking": masking.VERSION, "link": link.VERSION, "prices": prices.current_version(db)}


def is_due(db: sqlite3.Connection) -> bool:
    return bool(
        any(setting(db, name) != version for name, version in current_versions(db).items())
        or setting(db, "must_scrub")
        or setting(db, "percent_read") is not None
        or db.execute("select 1 from _unlinked").fetchone()
        or _is_content_due(db)
    )


def _is_content_due(db: sqlite3.Connection) -> bool:
    try:
        if not (content := content_file.open_to_read(path_of(db))):
            return content_file.is_kept(db) and content_file.is_behind(None, db)
        with closing(content):
            is_masked = (setting(content, "masking") or 0) >= masking.VERSION
            return content_file.is_behind(content, db) or not is_masked
    except content_file.UNUSABLE:
        return True  # the writer reports it


def begin_upkeep(db: sqlite3.Connection) -> None:
    """Mark what must be linked again."""
    for name, version in current_versions(db).items():
        if setting(db, name) != version:
            if name == "masking":
                _mask_again(db)
            elif name == "prices":
                db.execute("delete from _prices")
            db.execute("insert or ignore into _unlinked select thread from _parts")
            set_setting(db, name, version)


def _mask_again(db: sqlite3.Connection) -> None:
    from agent_record.store.parts import pack, unpack, unpack_if_whole
    from agent_record.text.prepare import protect_thread

    for (part,) in db.execute("select id from _parts").fetchall():
        (blob,) = db.execute("select facts from _parts where id = ?", [part]).fetchone()
        if (thread := unpack_if_whole(blob)) is None:
            continue  # link names it
        protect_thread(thread)
        if thread != unpack(blob):
            db.execute("update _parts set facts = ? where id = ?", [pack(thread).facts, part])
            set_setting(db, "must_scrub", 1)


def scrub_if_due(db: sqlite3.Connection, tell: Callable[[str], None]) -> str | None:
    """Leave no trace of removed text in the search index, free pages, the WAL or a backup.

    Commits first, and returns what stopped it, if anything. The mark is cleared last, so a scrub
    that is cut short is run again.
    """
    if not setting(db, "must_scrub"):
        return None
    from agent_record.sync.content import ContentWriter

    db.commit()
    for backup in backups(path_of(db)):
        backup.unlink()
        tell(_BACKUP_DELETED.format(backup))
    problem = _rewrite_file(db)
    is_blocked = db.execute("pragma wal_checkpoint(truncate)").fetchone()[0]
    if is_blocked and not problem:
        problem = "a reader is holding old pages in its WAL. Close that program"
    db.execute("begin immediate")
    with closing(ContentWriter(db, adds=False)) as content:
        problem = content.scrub() or problem
    if problem:
        return f"removed text may remain in it, because {problem}; the next ingest then clears it"
    set_setting(db, "must_scrub", 0)
    return None


def _rewrite_file(db: sqlite3.Connection) -> str | None:
    from agent_record.store.rows import SEARCHED

    try:
        for table in SEARCHED:
            db.execute(f"insert into {table}_fts ({table}_fts) values ('rebuild')")
        db.execute("vacuum")
    except sqlite3.OperationalError as error:
        if as_user_error(error).code != "disk_full":
            raise
        megabytes = 2 * path_of(db).stat().st_size // 10**6 + 1
        return f"there is no room to write it afresh. Free {megabytes:,} MB"
    return None
