"""Links every session that has changed, in the caller's transaction."""

import sqlite3

from agent_record.link.checkpoint import Checkpoint, NotApart
from agent_record.link.rows import SessionRows
from agent_record.link.session import Linked, link_session
from agent_record.readers.permissions import rule_for
from agent_record.store.checkpoints import can_grow, load_checkpoint, save_checkpoint
from agent_record.store.facts import Store
from agent_record.store.families import Families
from agent_record.store.repositories import name_repositories
from agent_record.store.rows import DerivedTables
from agent_record.store.threads import DamagedThread, load_thread
from agent_record.sync.prices import StoredRates


class Linker:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.rates = StoredRates(db)
        self.tables = DerivedTables(db)

    def link_all(self) -> None:
        families = Families(self.db)
        threads = set(self._unlinked())
        for group in {families.copy_group(thread) for thread in threads}:
            threads.update(families.copies(group))
        self._link({families.root(thread) for thread in threads}, families)
        self.db.execute("delete from _unlinked")
        self._write_rows()

    def finish(self) -> None:
        """Link all that is left, with nothing in it that was handed down by a forgotten session."""
        self.link_all()
        store = Store(self.db)
        done: set[str] = set()
        while store.forgotten and (heirs := store.forgotten.heirs() - done):
            done |= heirs
            store.purge(heirs)
            self.link_all()

    def link_settled(self, threads: set[str], still_reading: set[str]) -> None:
        """Get ahead while files are being read, on sessions that are unlikely to change again."""
        families = Families(self.db)
        roots = {families.root(each) for each in threads}
        for root in sorted(roots - {families.root(each) for each in still_reading}):
            members = families.members(root)
            if families.are_apart(members):
                self._link({root}, families)
                self.db.executemany(
                    "delete from _unlinked where thread = ?", [[each] for each in members]
                )

    def commit(self) -> None:
        self._write_rows()
        self.db.commit()
        self.db.execute("begin immediate")

    def _write_rows(self) -> None:
        self.tables.finish()
        name_repositories(self.db)

    def _unlinked(self) -> list[str]:
        return [thread for (thread,) in self.db.execute("select thread from _unlinked")]

    def _link(self, roots: set[str], families: Families) -> None:
        queue = sorted(roots, reverse=True)
        while queue:
            root = queue.pop()
            members = families.members(root)
            for left in self._take_from_other_roots(root, members):
                self.tables.replace(left, SessionRows())
                save_checkpoint(self.db, left, None)
                queue.append(families.root(left))
            try:
                self._link_session(members, families)
            except DamagedThread as error:
                if self._mend(error.thread):
                    related = families.copies(families.copy_group(error.thread))
                    queue += {root, *map(families.root, related)}

    def _link_session(self, members: list[str], families: Families) -> None:
        root = members[0]
        since = load_checkpoint(self.db, root)
        rows = since and self._rows_since(since, members, families)
        if since and rows:
            self.tables.replace(root, rows, from_task=since.number + 1)
        else:
            self.tables.replace(root, rows := self._rows(members, families))
            if not (rows.checkpoint and can_grow(self.db, root) and families.are_apart(members)):
                rows.checkpoint = None
        if since or rows.checkpoint:
            save_checkpoint(self.db, root, rows.checkpoint)

    def _rows_since(
        self, since: Checkpoint, members: list[str], families: Families
    ) -> Linked | None:
        untouched = set(members).difference(self._unlinked())
        if not (since.subagents <= untouched and families.are_apart(members)):
            return None
        threads = [load_thread(self.db, members[0], skip=since.skipped)]
        threads += [families.own_work(each) for each in members[1:] if each not in since.subagents]
        try:
            return link_session(threads, self.rates, rule_for, since)
        except NotApart:
            return None

    def _rows(self, members: list[str], families: Families) -> Linked:
        return link_session([families.own_work(member) for member in members], self.rates, rule_for)

    def _mend(self, thread: str) -> bool:
        """Drop its damaged parts if the rest give every step that it has. Until then its session,
        and those that share history with it, keep the rows that they have."""
        store, families = Store(self.db), Families(self.db, or_less=True)
        store.set_aside_damage(thread)
        root = families.root(thread)
        held = self.db.execute("select id from steps where session = ?", [root]).fetchall()
        steps = self._rows(families.members(root), families).steps
        if set(held) - {(step.id,) for step in steps}:
            return False
        store.drop_damage(thread)
        return True

    def _take_from_other_roots(self, root: str, members: list[str]) -> set[str]:
        """A subagent's root can be learnt late. Returns the roots whose rows must make way."""
        left: set[str] = set()
        for member in members:
            row = self.db.execute("select root from _threads where id = ?", [member]).fetchone()
            if row is None or row[0] != root:
                left.update(filter(None, row or ()))
                self.db.execute(
                    "insert into _threads (id, root) values (?, ?)"
                    " on conflict (id) do update set root = excluded.root",
                    [member, root],
                )
        return left
