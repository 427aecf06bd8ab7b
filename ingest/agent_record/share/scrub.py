"""Takes out of text what names a person, a machine, a transcript or a session left behind."""

import os
import platform
import re
import sqlite3
from collections.abc import Container
from typing import NamedTuple

from agent_record.share.homes import SLASH, Homes, clue, spelt, user_of
from agent_record.store.files import setting
from agent_record.text import masking
from agent_record.text.capping import CUT

_WORD = re.compile(r"\A\S{1,200}")
_STORES = rf"(?:claude{SLASH}projects|(?:codex|grok|agent){SLASH}(?:archived_)?sessions)"
_STORED_IN_HOME = re.compile(rf"(.+?){SLASH}\.(?:pi.|omp.)?{_STORES}{SLASH}")
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_AGENT_ID = re.compile(rf"{_UUID}|(?<![0-9a-f])a[0-9a-f]{{16}}", re.IGNORECASE)
_PATH = r"[^\s\"'`<>|;,()=]"
_TRANSCRIPT = re.compile(
    rf"(?<!{_PATH})(?>{_PATH}*?{_STORES}){_PATH}*?(?:\.jsonl|{_UUID}){_PATH}*(?<![.:])"
)
# Accounts and machines that name nobody, and whose names are everyday words in a transcript.
_COMMON = frozenset(
    """admin administrator agent build claude code codespace codex coder data debian default desktop
    developer docker grok guest home host laptop linux local localhost main node public record root
    runner sandbox server shared snapshot team test ubuntu user vagrant vscode work workspace
    """.split()  # noqa: SIM905
)
SHORTEST_NAME = 4  # a shorter one is hidden only in user@host


class Identities(NamedTuple):
    homes: Homes
    users: set[str]
    hosts: set[str]


def identities(db: sqlite3.Connection) -> Identities:
    """Whom and what this machine and the record name."""

    def column(sql: str) -> list[str]:
        return [os.fsdecode(value) for (value,) in db.execute(sql) if value]

    own = os.path.expanduser("~")
    stores = map(_STORED_IN_HOME.match, column("select path from _sources"))
    folders = {own, os.path.realpath(own), *(match[1] for match in stores if match)}
    places = [*folders, *column("select distinct project from sessions")]
    users = {os.path.basename(own), *filter(None, map(user_of, places))} - {""}
    hosts = {platform.node(), *column("select distinct host from sessions")}
    hosts |= {host.partition(".")[0] for host in hosts if not host[:1].isdigit()}
    return Identities(Homes(folders, users), users, hosts - {""})


class Scrubber:
    def __init__(self, db: sqlite3.Connection, known: Identities, chosen: Container[str]) -> None:
        self._homes = known.homes
        self._mask_again = setting(db, "masking") != masking.VERSION
        agents = db.execute("select id, root from sessions").fetchall()
        agents += db.execute("select continues, continues from sessions where continues not null")
        self._left_behind = {
            agent.partition("@")[0].lower() for agent, root in agents if root not in chosen
        }
        users = known.users | {part for user in known.users for part in user.split()}
        self._names = [
            _Names(known.hosts, "[host]", "(?<=@){}"),
            _Names(users, "[user]", "{}(?=@)"),
        ]

    def scrub(self, text: str) -> str:
        if self._mask_again:
            text = masking.mask(text)
        if CUT in text:
            text = _widen_cuts(text)
        text = self._homes.hide(text)
        if "projects" in text or "sessions" in text:
            text = _TRANSCRIPT.sub("[transcript]", text)
        if self._left_behind:
            text = _AGENT_ID.sub(self._hide_session, text)
        for names in self._names:
            text = names.hide(text)
        return text

    def _hide_session(self, match: re.Match[str]) -> str:
        return "[session]" if match[0].lower() in self._left_behind else match[0]


class _Names:
    def __init__(self, names: set[str], replacement: str, in_address: str) -> None:
        names = {name.lower() for name in names} - _COMMON
        patterns = [
            spelt(name) if len(name) >= SHORTEST_NAME else in_address.format(spelt(name))
            for name in sorted(names, key=lambda name: (-len(name), name))
        ]
        start = r"(?:(?<![^\W_])|(?<=\\[nrt])|(?<=%[0-9a-f]{2}))"
        self._pattern = re.compile(rf"{start}(?:{'|'.join(patterns)})(?![^\W_])", re.IGNORECASE)
        self._clues = set(map(clue, names))
        self._replacement = replacement

    def hide(self, text: str) -> str:
        if any(map(text.lower().__contains__, self._clues)):
            return self._pattern.sub(self._replacement, text)
        return text


def _widen_cuts(text: str) -> str:
    """Ingest cut the middle out of long text, perhaps through a path that no pattern now fits."""
    pieces = text.split(CUT)
    pieces[1:] = [_WORD.sub("", piece) for piece in pieces[1:]]
    pieces[:-1] = [_WORD.sub("", piece[::-1])[::-1] for piece in pieces[:-1]]
    return CUT.join(pieces)
