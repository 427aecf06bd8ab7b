"""A snapshot's content: that of the facts which it holds, scrubbed as their text is."""

import sqlite3
from collections.abc import Callable
from contextlib import closing

from agent_record.api.content import reading_content
from agent_record.content import pack_chunks
from agent_record.facts import content_id
from agent_record.store import content_file
from agent_record.store.content import ContentStore
from agent_record.store.files import path_of, set_setting, setting
from agent_record.store.threads import load_thread
from agent_record.text import masking
from agent_record.text.content import masked_again, with_text
from agent_record.text.terminal import tell


def copy_content(
    record: sqlite3.Connection, snapshot: sqlite3.Connection, scrub: Callable[[str], str]
) -> None:
    with reading_content(record) as source:
        if source is None:
            tell("The record holds no content, so none is shared.")
            return
        is_masked = setting(source.db, "masking") == masking.VERSION
        with closing(content_file.open_to_write(path_of(snapshot))) as db:
            target = ContentStore(db)
            for (thread,) in snapshot.execute("select distinct thread from _parts").fetchall():
                facts = load_thread(snapshot, thread).facts
                items = source.items(thread, {content_id(thread, fact) for fact in facts})
                masked = items if is_masked else map(masked_again, items)
                for chunk in pack_chunks(thread, (with_text(item, scrub) for item in masked)):
                    target.add(chunk)
            set_setting(db, "masking", masking.VERSION)
            db.commit()
        if source.met_damage:
            tell("Some of the record's content is damaged, and is left out.")
