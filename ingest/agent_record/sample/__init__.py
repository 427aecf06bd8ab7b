"""The bundled sample: an invented Claude Code home, read by the ordinary ingest."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from agent_record.sample.showcase import play_showcase
from agent_record.sample.transcript import DAY, Home
from agent_record.sample.week import play_week
from agent_record.sync.run import ingest


def write_sample(db: Path) -> None:
    """Make `db` a record of the sample, whose last day is yesterday."""
    home = Home(today=int(time.time() * 1000) // DAY * DAY)
    play_week(home)
    home.random.seed(12)  # so that the showcase's ids stay the same when the week changes
    play_showcase(home)
    with TemporaryDirectory() as folder:
        home.write(Path(folder))
        ingest(db, [Path(folder)])
    with closing(sqlite3.connect(db)) as record, record:
        record.execute("insert or replace into _settings values ('sample', 1)")
        # The sample is shown and published, so it does not name this machine.
        record.execute("update sessions set host = 'laptop'")
        record.execute("update tasks set host = 'laptop'")
