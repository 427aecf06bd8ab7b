"""No command leaves below --text full."""

import pytest

from agent_record.facts import Call
from agent_record.store.parts import unpack
from tests.share.support import shared_rows, snapshot, snapshot_bytes
from tests.support import ClaudeSession, ingest_home, rows

COMMAND = 'psql -h vault -c "drop table zanzibar"'


@pytest.mark.parametrize(
    ("command", "error", "shown"),
    [
        (
            COMMAND,
            f"Permission to use Bash with command {COMMAND} has been denied.",
            "Permission to use Bash with command [withheld]",
        ),
        (COMMAND, f"`{COMMAND}` rejected: blocked by policy", "[withheld]"),
        (COMMAND, r'failed for "psql -h vault -c \"drop', "failed for [withheld]"),
        (f"cd /srv && {COMMAND}", "Needs approval: psql -h", "Needs approval: [withheld]"),
        ("reboot", "Not allowed: reboot", "Not allowed: [withheld]"),
        ("cat /srv/pay.csv", "No file /srv/pay.csv.", "No file [withheld]"),
        (f"{COMMAND}\nsleep 1", f"Denied: {COMMAND}\nsleep 1", "Denied: [withheld]"),
        ("echo exit code 2", "Exit code 2\nmore", "Exit code 2"),
        ("git commit", "A commit needs a review", "A commit needs a review"),
    ],
)  # fmt: skip
def test_an_error_ends_where_it_quotes_its_command(home, tmp_path, command, error, shown):
    session = ClaudeSession(home)
    session.prompt("Go")
    session.result(session.call(command=command), error, error=True)
    db = ingest_home(home, tmp_path / "record.db")
    sql = "select error from steps where step = 'tool'"
    assert shared_rows(db, sql) == [(shown,)]
    assert shared_rows(db, sql, "full") == [(error,)]


def test_nor_does_it_leave_by_another_call_a_gate_or_a_shell_escape(home, tmp_path):
    session = ClaudeSession(home)
    session.prompt(f"<bash-input>{COMMAND}</bash-input>")
    first, second = session.call(command=COMMAND), session.call("Read", file_path="a.py")
    session.log_gate("guard", reason=f"Blocked: {COMMAND}")
    session.result(first, "Exit code 1", error=True)
    session.result(second, f"Cancelled: parallel tool call Bash({COMMAND[:17]}…) errored", True)
    session.say("It failed.")
    output = snapshot(ingest_home(home, tmp_path / "record.db"), tmp_path / "part.db")
    assert b"psql" not in snapshot_bytes(output)
    assert rows(output, "select code from steps where step = 'gate'") == [("Blocked: [withheld]",)]


def test_the_hashes_of_inputs_keep_only_their_equality(home, tmp_path):
    def hashes(db):
        ((blob,),) = rows(db, "select facts from _parts")
        return [fact.input_hash for fact in unpack(blob).facts if type(fact) is Call]

    ClaudeSession(home).turn("One", "make").turn("Two", "make test").turn("Three", "make")
    db = ingest_home(home, tmp_path / "record.db")
    one, two, three = shared = hashes(snapshot(db, tmp_path / "part.db", "--text", "full"))
    assert one == three != two
    assert set(shared).isdisjoint([None, *hashes(db)])
