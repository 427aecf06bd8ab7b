"""Which top-level session each thread runs under."""

import sqlite3


class Families:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self._roots: dict[str, str] = {}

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
        below = self.db.execute(
            "with recursive below (id) as"
            " (select ? union select child from _parents join below on parent = below.id)"
            " select id from below order by id",
            [root],
        ).fetchall()
        return [root, *(each for (each,) in below if each != root and self.root(each) == root)]
