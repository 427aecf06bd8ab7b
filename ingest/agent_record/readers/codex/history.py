"""Which turn a rollout has reached, whose history that is, and the keys that follow from it.

A fork restamps the lines that it copies, a forked subagent copies only some, and a migration
rewrites them. So no key holds a time or a position: each is made of its turn and its content.
"""

from msgspec import Struct

from agent_record.facts import Anchor, natural_key
from agent_record.readers.base import Reading, hashed_key
from agent_record.readers.places import codex_side_files
from agent_record.readers.tool_output import path_parts

# A copy is written in one burst. A longer pause than this ends it, where nothing else does.
_COPY_PAUSE_MS = 250
_IMPORTED = "external-import-turn"


class History(Struct):
    turn: str | None = None  # the running turn's id; early versions write none
    scope: str = ""  # the turn's id, or else a hash of the oldest thread and all prompts since
    scope_is_turn: bool = False
    occurrences: dict[str, int] = {}  # of each key in this scope
    forked: bool = False
    copying: bool = False
    own_from_ordinal: int | None = None
    last_at: int = 0
    has_import: bool = False  # its first turns are another client's session

    def reach(self, at: int, ordinal: int | None) -> None:
        if self.own_from_ordinal is not None and ordinal is not None:
            self.copying = 0 < ordinal < self.own_from_ordinal
        elif self.copying and not self.scope_is_turn and at - self.last_at > _COPY_PAUSE_MS:
            self.copying = self.has_import
        self.last_at = at

    def start_turn(self, turn: str, thread_id: str) -> None:
        self.turn = turn
        self.scope_is_turn = _is_uuid7(turn)
        self.has_import |= turn.startswith(_IMPORTED)
        if self.has_import:
            self.copying = turn.startswith(_IMPORTED)
        if self.scope_is_turn:
            self.enter(turn)
            if self.forked and self.own_from_ordinal is None:
                self.copying = turn[:13] < thread_id[:13]  # these digits are the time

    def note_prompt(self, text: str) -> None:
        if self.turn is None or not self.scope_is_turn:
            self.scope_is_turn = False
            self.enter(hashed_key(self.scope, text))

    def enter(self, scope: str) -> None:
        if scope != self.scope:
            self.scope = scope
            self.occurrences = {}

    def key(self, kind: str, content: str = "") -> str:
        key = hashed_key(self.scope, kind, content)
        earlier = self.occurrences.get(key, 0)
        self.occurrences[key] = earlier + 1
        return f"{key}.{earlier}" if earlier else key

    def call_key(self, call_id: str) -> str:
        return call_id if natural_key(call_id, "") == call_id else self.key("call", call_id)


class _Import(Struct):
    source_path: str = ""
    imported_thread_id: str = ""


class _Imports(Struct):
    records: list[_Import] = []


def original_of(out: Reading) -> str | None:
    """Codex can import another client's session. It keeps none of its ids, but lists the file."""
    for path in codex_side_files(str(out.path)):
        for each in (out.side_file(path, _Imports) or _Imports()).records:
            if each.imported_thread_id == out.thread.id:
                return path_parts(each.source_path)[-1].partition(".")[0] or None
    return None


def cede_copy(out: Reading) -> None:
    """Give the original the keys of its copy, so that it owns them if the record has it."""
    if (original := out.thread.continues) and out.thread.inherited:
        out.other(original).facts += [Anchor(key, 0) for key in sorted(out.thread.inherited)]


def _is_uuid7(text: str) -> bool:
    return len(text) == 36 and text[13:15] == "-7"
