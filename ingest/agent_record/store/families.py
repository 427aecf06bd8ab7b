"""How stored threads are related: which session each runs under, and which share history."""

import sqlite3
from functools import partial

from agent_record.facts import Thread
from agent_record.link.copies import Owners
from agent_record.store.threads import load_thread


class Families:
    def __init__(self, db: sqlite3.Connection, *, or_less: bool = False) -> None:
        self.db = db
        self._load = partial(load_thread, db, or_less=or_less)
        self._roots: dict[str, str] = {}
        self._owners: dict[int | None, Owners] = {None: Owners((), self.root)}

    def parent(self, thread: str) -> str | None:
        """The least doubtful one. For `<id>@<root>` it is the root."""
        _, is_named, root = thread.partition("@")
        if is_named:
            return root
        row = self.db.execute(
            "select parent from _parents where child = ? and parent != child"
            " order by clue, parent limit 1",
            [thread],
        ).fetchone()
        return str(row[0]) if row else None

    def root(self, thread: str) -> str:
        climbed: dict[str, int] = {}
        while thread not in self._roots:
            if thread in climbed:
                self._roots[thread] = min(list(climbed)[climbed[thread] :])  # parents in a loop
            elif (parent := self.parent(thread)) is None:
                self._roots[thread] = thread
            else:
                climbed[thread] = len(climbed)
                thread = parent
        root = self._roots[thread]
        self._roots.update(dict.fromkeys(climbed, root))
        return root

    def members(self, root: str) -> list[str]:
        """The root, then every thread below it, whether or not its transcript was read."""
        below, found = [root], {root}
        for parent in below:
            rows = self.db.execute("select child from _parents where parent = ?", [parent])
            children = {child for (child,) in rows} - found
            below += children
            found |= children
        return [root, *(each for each in sorted(below[1:]) if self.root(each) == root)]

    def copy_group(self, thread: str) -> int | None:
        row = self.db.execute("select copy_group from _threads where id = ?", [thread]).fetchone()
        return row[0] if row else None

    def are_apart(self, threads: list[str]) -> bool:
        """Whether none of them shares history with any other thread."""
        return all(self.copy_group(each) is None for each in threads)

    def copies(self, group: int | None) -> list[str]:
        rows = self.db.execute("select id from _threads where copy_group = ? order by id", [group])
        return [thread for (thread,) in rows]

    def session(self, root: str) -> list[Thread]:
        """The own work of each member."""
        return [self.own_work(member) for member in self.members(root)]

    def own_work(self, thread: str) -> Thread:
        if (group := self.copy_group(thread)) not in self._owners:
            self._owners[group] = Owners(map(self._load, self.copies(group)), self.root)
        return self._owners[group].own_work(self._load(thread))
