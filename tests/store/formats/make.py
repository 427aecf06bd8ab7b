"""Writes the current format's fixture. Run it once for each new format, and never for an old one:

python -m tests.store.formats.make
"""

import gzip
import os
import tempfile
from pathlib import Path

from agent_record.store.content_file import content_path
from agent_record.store.files import FORMAT_VERSION
from agent_record.sync.run import ingest
from tests.support import RECORDINGS, rows

HOMES = (
    "cases/hook-subagent",
    "cases/hook-equal-lines",
    "cases/gap-unreadable-line",
    "cases/inline-subagents",
    "cases/gap-no-preloads",
    "recorded/claude-2.1.358",
    "recorded/grok-1.0.41",
)

if __name__ == "__main__":
    os.environ["AGENT_RECORD_HOST"] = "laptop"
    with tempfile.TemporaryDirectory() as scratch:
        db = Path(scratch, "record.db")
        ingest(db, [RECORDINGS / home for home in HOMES])
        rows(db, "update _sources set path = cast('/home/dev/' || id || '.jsonl' as blob)")
        rows(db, "vacuum")
        for path in (db, content_path(db)):
            fixture = Path(__file__).with_name(f"format-{FORMAT_VERSION}{path.suffix}.gz")
            fixture.write_bytes(gzip.compress(path.read_bytes(), mtime=0))
