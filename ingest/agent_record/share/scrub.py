"""Takes out of text what names a person, a machine, a transcript or a session left behind."""

import re
import sqlite3
from collections.abc import Container
from functools import partial
from string import ascii_lowercase, digits
from typing import get_args

from agent_record.readers.plugins import formats
from agent_record.share.names import Name, Role
from agent_record.store.files import setting
from agent_record.store.forgotten import Forgotten
from agent_record.store.identities import Identities
from agent_record.text import masking
from agent_record.text.capping import CUT
from agent_record.text.cues import Cues
from agent_record.text.homes import SLASH, Homes
from agent_record.text.lines import change_lines, outline

_WORD = re.compile(r"\A\S{1,200}")
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_ID = re.compile(rf"{_UUID}|\b(?:[a-z]+_)?[0-9a-z]{{16,}}", re.IGNORECASE)
_SHAPES = str.maketrans(dict.fromkeys(ascii_lowercase + digits, "x"))
_ID_SHAPES = ("x" * 16, "xxxxxxxx-xxxx-xxxx-")
_PATH = r"[^\s\"'`<>|;,()=]"
_COMPOUND = re.compile(r"\w+(?:[.-]\w+){0,7}")


class Scrubber:
    def __init__(
        self, db: sqlite3.Connection, known: Identities, homes: Homes, chosen: Container[str]
    ) -> None:
        self._homes = homes
        self._mask_again = setting(db, "masking") != masking.VERSION
        self._forgotten = Forgotten(db)
        agents = db.execute("select id, root from sessions").fetchall()
        agents += db.execute("select continues, continues from sessions where continues not null")
        self._left_behind = {
            agent.partition("@")[0].lower() for agent, root in agents if root not in chosen
        }
        self._stores, self._transcript = _transcript_paths()
        self._store_cues = Cues([r"\S+".join(map(re.escape, each)) for each in self._stores])
        self._terms = _terms(db, homes)
        self._names: dict[tuple[Role, str], Name] = {}
        self._seen: set[str] = set()
        for host in known.hosts:
            self._add_name(host.lower(), "host")
        for user in known.users:
            self._add_name(user.lower(), "user")

    def scrub(self, text: str) -> str:
        if self._mask_again:
            text = masking.mask(text)
        if CUT in text:
            text = _widen_cuts(text)
        text = self._homes.hide(text)
        seen = outline(text)
        if self._forgotten:
            self._find_forgotten_names(text.lower())
        stores = {self._stores[cue][1] for cue, _ in self._store_cues.ends_in(seen)}
        text = change_lines(text, seen, stores, partial(self._transcript.sub, "[transcript]"))
        if self._left_behind or self._forgotten:
            shapes = outline(text).translate(_SHAPES)
            text = change_lines(text, shapes, _ID_SHAPES, partial(_ID.sub, self._hide_session))
        clues = [name.clue for name in self._names.values() if name.clue in seen]
        return change_lines(text, outline(text), clues, self._hide_names) if clues else text

    def _hide_names(self, line: str) -> str:
        seen = outline(line)
        for name in self._names.values():
            if name.clue in seen:
                line = name.hide(line)
        return line

    def _hide_session(self, match: re.Match[str]) -> str:
        for id_ in (match[0].lower(), match[0].lower().partition("_")[2]):
            if id_ in self._left_behind or self._forgotten.names_agent(id_):
                return "[session]"
        return match[0]

    def _add_name(self, name: str, role: Role) -> None:
        """The longest first, since a name may hold another."""
        self._names.setdefault((role, name), Name(name, role, self._terms.__contains__))
        self._names = dict(
            sorted(self._names.items(), key=lambda each: (-len(each[0][1]), each[0]))
        )

    def _find_forgotten_names(self, text: str) -> None:
        """The record has only their fingerprints, so they are known once they are met."""
        for compound in set(_COMPOUND.findall(text)) - self._seen:
            self._seen.add(compound)
            for name in _runs(compound):
                for role in get_args(Role):
                    if self._forgotten.has(role, name):
                        self._add_name(name, role)


def _transcript_paths() -> tuple[list[tuple[str, str]], re.Pattern[str]]:
    """Each client's folder of transcripts by the end of its path, which holds when it is moved."""
    ends = {
        tuple(f"{each.folder.lstrip('.')}/{place}".split("/")[-2:])
        for each in formats().values()
        if each.folder
        for place in each.places
    }
    stores = "|".join(SLASH.join(map(re.escape, end)) for end in ends)
    pattern = (
        rf"(?<!{_PATH})(?>{_PATH}*?(?:{stores})){_PATH}*?(?:\.jsonl?|{_UUID}){_PATH}*(?<![.:])"
    )
    return sorted((above.lower(), last.lower()) for above, last in ends), re.compile(pattern)


def _terms(db: sqlite3.Connection, homes: Homes) -> set[str]:
    """Words of this record that no dictionary has: its projects, and parts of models' names."""
    models = db.execute("select distinct lower(model) from daily_usage where model not null")
    projects = db.execute("select distinct project from sessions where project not null")
    folders = (re.split(r"[/\\]", homes.hide(path).rstrip("/\\"))[-1] for (path,) in projects)
    return {*map(str.lower, folders), *(run for (model,) in models for run in _runs(model))}


def _runs(compound: str) -> list[str]:
    """Each run of its words: a, a-b and b of a-b."""
    words = [word.span() for word in re.finditer(r"[^\W_]+", compound)][:16]
    return [compound[start:end] for n, (start, _) in enumerate(words) for _, end in words[n:]]


def _widen_cuts(text: str) -> str:
    """Ingest cut the middle out of long text, perhaps through a path that no pattern now fits."""
    pieces = text.split(CUT)
    pieces[1:] = [_WORD.sub("", piece) for piece in pieces[1:]]
    pieces[:-1] = [_WORD.sub("", piece[::-1])[::-1] for piece in pieces[:-1]]
    return CUT.join(pieces)
