"""The only thing that removes facts from a record."""

import os
import sqlite3
from contextlib import closing

from agent_record.errors import UserError
from agent_record.link.rows import SessionRows
from agent_record.store.facts import Store, mark_trimmed
from agent_record.store.families import Families
from agent_record.store.identities import identities
from agent_record.store.parts import unpack_if_whole
from agent_record.store.threads import load_thread
from agent_record.sync import upkeep
from agent_record.sync.conceal import conceal_source
from agent_record.sync.content import ContentWriter
from agent_record.sync.relink import Linker


def forget(db: sqlite3.Connection, session: str) -> str | None:
    """Commits. Returns what keeps its text in the file's unused space, if anything does."""
    db.execute("pragma secure_delete = on")  # there may be no room to vacuum
    store, families, linker = Store(db), Families(db, or_less=True), Linker(db)
    members, named = families.members(session), identities(db)
    for member in members:
        own_work = families.own_work(member)
        origin = load_thread(db, own_work.continues or "", or_less=True)
        store.forgotten.add_thread(own_work, origin)
    related = _related(db, families, session, members)

    for member in members:
        _erase(store, member)
        mark_trimmed(db, member)
    store.purge(related)
    for (source,) in db.execute("select id from _sources").fetchall():
        conceal_source(store, source)
    db.executemany("delete from _unlinked where thread = ?", [[each] for each in members])
    linker.tables.replace(session, SessionRows())
    db.execute("update sessions set repository = null")  # it may have been the one to name them
    linker.finish()
    homes, users, hosts = map(set.difference, named, identities(db))  # that only it named
    store.forgotten.add_names([*users, *map(os.path.basename, homes)], hosts)
    return upkeep.scrub_if_due(db, lambda _: None)  # its question lists the backups


def forget_content(db: sqlite3.Connection, before: int | None) -> tuple[int, str | None]:
    """Returns how many items went, and what keeps them in the file, if anything does."""
    with closing(ContentWriter(db, adds=False)) as content:
        dropped = content.drop(before)
        content.commit()
        if content.problem:
            cause = f"{content.path} cannot be written: {content.problem}."
            raise UserError("content_unusable", cause, "Put that right, or delete the file.")
        return dropped, content.scrub()


def _related(
    db: sqlite3.Connection, families: Families, session: str, members: list[str]
) -> set[str]:
    """The threads that may hold a copy of the session's work, or its id."""
    groups = set(map(families.copy_group, members))
    related = {thread for group in groups for thread in families.copies(group)}
    successors = db.execute("select id from sessions where continues = ?", [session])
    return related.union(each for (each,) in successors).difference(members)


def _erase(store: Store, thread_id: str) -> None:
    db = store.db
    parts = db.execute(
        "select _parts.id, facts, source, instr(cursor, cast(thread as blob)) from _parts"
        " left join _sources on source = _sources.id where thread = ?",
        [thread_id],
    )
    for part, facts, source, is_in_cursor in parts.fetchall():
        store.remove(part)
        thread = unpack_if_whole(facts)
        if source and (not thread or thread.client or is_in_cursor):
            conceal_source(store, source, thread_id)
    numbers = "select number from _threads where id = ?"
    db.execute(f"delete from _copy_keys where thread in ({numbers})", [thread_id])
    db.execute("delete from _threads where id = ?", [thread_id])
