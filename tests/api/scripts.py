"""Scripted sessions for the tests of the pages and of the static site."""

from agent_record.sample.transcript import DAY, Home
from agent_record.sync.run import ingest

LONG_AGO = 20_000 * DAY


def new_home(seed=1):
    home = Home(today=LONG_AGO)
    home.random.seed(seed)
    return home


def start(home, session, project="shop", *, days_ago=0, title="A session"):
    """The main agent of a session with a chosen id."""
    home.uuid = lambda: session
    agent = home.session(project, title, days_ago=days_ago, hour=9)
    del home.uuid
    return agent


def record_of(home, db):
    """Write the home's transcripts beside `db`, and ingest them into it."""
    folder = db.parent / "transcripts"
    folder.mkdir(exist_ok=True)
    home.write(folder)
    ingest(db, [folder])
    return db
