import shutil
import sqlite3
from contextlib import closing

import pytest
from datasette.app import Datasette

from agent_record.sample import write_sample
from agent_record.sample.transcript import Home
from agent_record.sync.run import ingest
from datasette_agent_record.versions import IS_1
from tests.support import RECORDINGS


@pytest.fixture(scope="session")
def record(tmp_path_factory):
    """The sample, the worked example, hostile text, and one task of 600 calls."""
    folder = tmp_path_factory.mktemp("plugin")
    db = folder / "record.db"
    write_sample(db)
    home = Home(today=1_700_000_000_000)
    home.random.seed(1)
    agent = home.session("long", "A long task", days_ago=0, hour=0)
    agent.ask("Read everything.")
    agent.read(*(f"file{number}.py" for number in range(600)))
    home.write(folder / "home")
    cases = [RECORDINGS / "cases" / name for name in ("worked-example", "markup-and-formulas")]
    ingest(db, [folder / "home", *cases])
    return db


@pytest.fixture
def copy(record, tmp_path):
    """A copy of the record under another name, after some SQL."""

    def make(name, sql=""):
        path = shutil.copy(record, tmp_path / name)
        with closing(sqlite3.connect(path)) as db:
            db.executescript(sql)
        return path

    return make


@pytest.fixture
def other(tmp_path):
    """Not a record, though it has the name and a table of one."""
    path = tmp_path / "other" / "record.db"
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as db:
        db.executescript("create table steps (session, ms); insert into steps values ('=1', 5000)")
    return path


@pytest.fixture
async def serve(record):
    """Start Datasette, giving it `config` the way that its version wants."""
    started = []

    async def start(*files, config=None, **options):
        options["config" if IS_1 else "metadata"] = config
        datasette = Datasette([str(file) for file in files or [record]], **options)
        started.append(datasette)
        await datasette.invoke_startup()
        return datasette.client

    yield start
    for datasette in started:
        for database in datasette.databases.values():
            database.close()
