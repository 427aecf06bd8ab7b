"""What `forget` removed, remembered as fingerprints so that nothing brings it back."""

import sqlite3
from collections.abc import Iterable
from typing import Literal

from agent_record.combine import first_time
from agent_record.facts import AnyFact, Damage, Response, Spawn, Thread
from agent_record.link.copies import aliases_of
from agent_record.store.parts import fingerprint
from agent_record.text.paths import plain_path

# An origin is the unread original of a forgotten fork; a copy descends from a forgotten one.
# The rest are what sharing took out of other sessions, and must go on taking out.
Kind = Literal["thread", "fact", "origin", "copy", "id", "user", "host", "project", "ending"]


class Forgotten:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.fingerprints = {key for (key,) in db.execute("select key from _forgotten")}

    def __bool__(self) -> bool:
        return bool(self.fingerprints)

    def has(self, kind: Kind, value: str | None) -> bool:
        return bool(value) and fingerprint(f"{kind}:{value}") in self.fingerprints

    def names_agent(self, bare_id: str) -> bool:
        return bool(self) and (self.has("id", bare_id) or self.has("thread", bare_id))

    def add_names(self, users: Iterable[str], hosts: Iterable[str]) -> None:
        self._add("user", map(str.lower, users))
        self._add("host", map(str.lower, hosts))

    def add_thread(self, own_work: Thread, origin: Thread) -> None:
        """History that it held for an absent original is still the original's, if that turns up."""
        self._add_threads([own_work.id])
        self._add("id", filter(None, [origin.id.lower()]))
        if own_work.project:
            parts = (path := plain_path(own_work.project)).split("/")
            self._add("project", [path])
            self._add("ending", ("/".join(parts[start:]) for start in range(len(parts))))
        if origin.id and origin.client is None:
            self._add("origin", [origin.id])
        self._add_facts(own_work.facts, own_work)

    def add_later_work(self, thread: Thread) -> bool:
        """A forgotten session may go on, and be forked. Returns whether it had."""
        known = [n for n, fact in enumerate(thread.facts) if self.has("fact", fact.key)]
        is_new = bool(known) and self.has("thread", thread.id)
        return is_new and self._add_facts(thread.facts[known[-1] :], thread)

    def withhold(self, thread: Thread) -> Thread | None:
        """The thread without what was forgotten; None if it was forgotten itself."""
        above = (thread.id, thread.id.partition("@")[2], thread.parent)
        if any(self.has("thread", each) for each in above):
            spawned = (
                fact.child
                for fact in thread.facts
                if type(fact) is Spawn and fact.child and fact.key not in thread.inherited
                if "@" not in fact.child
            )
            self._add_threads([thread.id, *spawned])
            return None
        if self.has("thread", thread.presumed_parent):
            return None
        kept, is_origin = thread.facts, self.has("origin", thread.id)
        if self.has("thread", thread.continues):
            kept = [fact for fact in kept if fact.key not in thread.inherited]
            thread.continues, is_origin = None, False
            self._add("copy", [thread.id])
        elif self.has("copy", thread.continues):
            self._add("copy", [thread.id])
        if not is_origin:
            alias = aliases_of(thread.facts).get
            kept = [
                fact
                for fact in kept
                if not (self.has("fact", fact.key) or self.has("fact", alias(fact.key)))
            ]
        if len(kept) < len(thread.facts):
            self._add("copy", [thread.id])
            thread.inherited &= {fact.key for fact in kept}
            thread.facts = kept
            if not kept and "@" in thread.id:  # a subagent that was copied whole
                thread.ended = None
            thread.at = first_time(thread)
            _take_own_branch(thread)
        if self.has("copy", thread.id):
            thread.title = None  # it was made from, or handed down by, what is forgotten
        return thread

    def heirs(self) -> set[str]:
        """Copies that still show a title, and the sessions that continue one but are not marked.

        A title can be stored before the file that shows whose it is, and a fork before its origin.
        """
        rows = self.db.execute("select id, title, continues from sessions where id = root")
        return {
            session
            for session, title, continues in rows.fetchall()
            if (title if self.has("copy", session) else self.has("copy", continues))
        }

    def _add_threads(self, threads: list[str]) -> None:
        self._add("thread", threads)
        self._add("id", (each.partition("@")[0].lower() for each in threads))

    def _add_facts(self, facts: list[AnyFact], thread: Thread) -> bool:
        keys = {fact.key for fact in facts if type(fact) is not Damage} - thread.inherited
        aliases = [alias for key, alias in aliases_of(thread.facts).items() if key in keys]
        return self._add("fact", [*keys, *aliases])

    def _add(self, kind: Kind, values: Iterable[str]) -> bool:
        new = {fingerprint(f"{kind}:{value}") for value in values} - self.fingerprints
        self.fingerprints |= new
        self.db.executemany("insert into _forgotten values (?)", [[key] for key in new])
        return bool(new)


def _take_own_branch(copy: Thread) -> None:
    """Its header has the branch of its first line, which was copied. Its responses have theirs."""
    responses = [fact for fact in copy.facts if type(fact) is Response and not fact.aside]
    branches = [response.branch or copy.branch for response in responses]
    copy.branch = branches[0] if branches else None
    for response, branch in zip(responses, branches, strict=True):
        response.branch = None if branch == copy.branch else branch
