"""All that the server's search looks in, and how SQLite cuts it into words, for a static site."""

import sqlite3
from contextlib import closing

from msgspec import Struct

from agent_record.api.pages.packs import Packs

CHARACTERS_IN_A_FILE = 2_000_000
ALPHABETS_END = 0x2000  # what is typed may differ from the text in case or accent, as these do
_TEXTS = """
select at, session, task, null, 'prompt', text, null from prompts where text not null
union all
select ended, session, task, null, 'reply', reply, null from tasks where reply not null
union all
select at, session, task, id, 'command', detail, error from steps
where detail not null or error not null
order by 1 desc, 2, 4"""


class SearchIndex(Struct):
    folds: dict[str, str]  # what the tokenizer makes of each character that it changes
    texts: list[str]  # files, the latest text first


def pack_search(db: sqlite3.Connection, packs: Packs) -> SearchIndex:
    characters = set(map(chr, range(1, ALPHABETS_END)))
    files: list[str] = []
    waiting, size = [], 0
    for row in db.execute(_TEXTS):
        text = f"{row[-2]}{row[-1]}"
        if not text.isascii():
            characters.update(text, text.upper())
        waiting.append(row)
        if (size := size + len(text) + 100) > CHARACTERS_IN_A_FILE:
            files.append(packs.add(waiting))
            waiting, size = [], 0
    return SearchIndex(_folds(characters), [*files, packs.add(waiting)])


def _folds(characters: set[str]) -> dict[str, str]:
    """Each is put inside a word, which it splits, joins or vanishes from."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("create virtual table probes using fts5 (text)")
        db.execute("create virtual table words using fts5vocab (probes, instance)")
        probes = [(ord(each), f"a{each}a") for each in sorted(characters)]
        db.executemany("insert into probes (rowid, text) values (?, ?)", probes)
        words = db.execute("select doc, term from words where offset = 0 order by doc")
        folds = {chr(code): " " if word == "a" else word[1:-1] for code, word in words}
    return {character: fold for character, fold in folds.items() if fold != character}
