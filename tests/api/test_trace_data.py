from contextlib import closing

import pytest

from agent_record.api.pages import DATA
from agent_record.api.pages.shell import live_shell
from agent_record.errors import UserError
from agent_record.sync.run import ingest
from agent_record.sync.upgrade import open_record
from tests.api.scripts import new_home, record_of, start
from tests.support import RECORDINGS


def build(db, name, **parameters):
    with closing(open_record(db)) as connection:
        return DATA[name].build(connection, parameters)


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    home = new_home()
    agent = start(home, "one")
    agent.ask("Build it.")
    child = agent.spawn("Explore", "Look around", "The brief.")
    child.bash("make", 30, "No rule.")
    child.say("The report.")
    agent.join(child)
    agent.say("Shall I go on?")
    agent.ask("Yes, and   then\ntest it.", after=60)
    agent.read("src/cart.py")
    agent.bash("sleep 100", 100)
    agent.bash("sleep 900", 900)
    agent.read(f"{'deep/' * 30}end.py")
    agent.say("Built.")
    return record_of(home, tmp_path_factory.mktemp("pages") / "record.db")


def test_rows_nest_in_time_order(record):
    trace = build(record, "trace", session="one")
    assert [(row.depth, row.step, row.label) for row in trace.rows[:-1]] == [
        (0, "agent", "claude-opus-4-6"),
        (1, "tool", "Look around"),
        (2, "agent", "Look around"),
        (3, "tool", "make"),
        (1, "message", "Yes, and then test it."),
        (1, "tool", "src/cart.py"),
        (1, "tool", "sleep 100"),
        (1, "tool", "sleep 900"),
    ]
    assert [agent.failed_calls for agent in trace.agents] == [0, 1]


def test_a_long_path_keeps_its_end(record):
    label = build(record, "trace", session="one").rows[-1].label
    assert label.startswith("…") and label.endswith("deep/end.py")


def test_the_owners_wait_folds_and_a_long_call_does_not(record):
    trace = build(record, "trace", session="one")
    rows = {row.label: row for row in trace.rows}
    [(_, end)] = trace.waits
    assert end == rows["Yes, and then test it."].start


@pytest.mark.parametrize(
    ("command", "is_read"),
    [
        ("sed -n '1,80p' cart.py", True),
        ("cd shop && rg -n 'a|b > c' . 2>/dev/null | head -20", True),
        ("git log --oneline -5; git status", True),
        ("cat a.py > b.py", False),
        ("cat > b.py <<EOF", False),
        ("ls && rm -rf build", False),
        ("ls\nrm -rf build", False),
        ("find . -name '*.pyc' -delete", False),
        ('echo "$(rm x)"', False),
        ("sed -n -i 1p cart.py", False),
        ("catalogue", False),
    ],
)
def test_only_a_command_that_does_nothing_but_look_is_a_read(tmp_path, command, is_read):
    home = new_home()
    agent = start(home, "one")
    agent.ask("Look.")
    agent.bash(command)
    row = build(record_of(home, tmp_path / "record.db"), "trace", session="one").rows[-1]
    assert ("read" in row.marks) == is_read


def test_a_gate_stands_under_its_call_and_a_reworded_call_is_its_retry(tmp_path):
    home = new_home()
    agent = start(home, "one")
    agent.ask("Commit.")
    agent.gated("git commit -m one", "review", "no_verdict", "Have it reviewed.")
    agent.bash("git status")
    agent.gated("git commit -m two", "review", "accepted")
    agent.wait(60)
    agent.log("gate", gate="stop", decision="deny", reason="of_no_call")
    trace = build(record_of(home, tmp_path / "record.db"), "trace", session="one")

    assert [(row.depth, row.label) for row in trace.rows[1:]] == [
        (1, "git commit -m one"),
        (2, "no_verdict"),
        (1, "git status"),
        (1, "git commit -m two"),
        (2, "accepted"),
        (1, "of_no_call"),
    ]
    assert trace.retries == {trace.rows[1].id: trace.rows[4].id}


def test_details_come_singly_or_for_the_whole_task(record):
    rows = build(record, "trace", session="one").rows
    everything = build(record, "details", session="one")
    assert everything.keys() == {row.id for row in rows}
    assert (everything[rows[2].id].brief, everything[rows[2].id].report) == (
        "The brief.",
        "The report.",
    )
    for row in rows:
        assert build(record, "details", session="one", only=row.id) == {row.id: everything[row.id]}


@pytest.mark.parametrize("prefix", ["", "two", "\0", "\ud800"])
def test_a_bad_prefix_is_refused(record, prefix):
    with pytest.raises(UserError):
        build(record, "trace", session=prefix)


@pytest.mark.parametrize("name", DATA)
def test_data_reads_only_the_tables_that_it_declares(record, name):
    read = set()
    with closing(open_record(record)) as db:
        ordinary = "select name from sqlite_master where type = 'table' and name not glob '*_fts_*'"
        tables = {table for (table,) in db.execute(ordinary)} - {"_settings"}
        db.set_authorizer(lambda _action, table, *_: read.add(table) or 0)
        DATA[name].build(db, {"session": "one", "q": "make"})
    # The index of content is closed with the content itself.
    tables -= {"_task_content"} if DATA[name].is_content else set()
    assert read & tables <= set(DATA[name].tables)


def test_every_recorded_task_shows_each_of_its_steps_once(tmp_path):
    ingest(tmp_path / "all.db", [RECORDINGS])
    with closing(open_record(tmp_path / "all.db")) as db:
        tasks = db.execute("select session, task from tasks").fetchall()
        assert len(tasks) > 100
        for session, task in tasks:
            trace = DATA["trace"].build(db, {"session": session, "task": task})
            sql = (
                "select id from steps where session = ? and task = ? and helper is null order by 1"
            )
            steps = [step for (step,) in db.execute(sql, [session, task])]
            assert sorted(row.id for row in trace.rows if row.step != "message") == steps


def test_the_shell_escapes_what_it_is_given():
    names = dict.fromkeys(("database", "base", "assets"), '/"><b>')
    html = live_shell("trace", {"session": '"><b>'}, **names, revision=1, logout=None)
    assert "<b>" not in html
