"""The profiler's canned queries."""

import statistics
from contextlib import closing

import pytest

from agent_record.api import run
from agent_record.errors import UserError
from agent_record.sync.upgrade import open_record
from tests.support import START, ClaudeSession, ingest_home

DAY = 86_400_000


@pytest.fixture
def ask(home, tmp_path):
    def ask(name, **parameters):
        with closing(open_record(ingest_home(home, tmp_path / "record.db"))) as db:
            columns, rows = run(db, name, **parameters)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    return ask


def wait(session, minutes, tool="Edit", file="/home/dev/shop/cart.py"):
    call = session.call(tool, file_path=file)
    session.at += minutes * 60_000 - 1000
    session.result(call)


def test_a_night_away_does_not_outrank_many_short_waits(home, ask):
    session = ClaudeSession(home)
    session.prompt("Go.")
    wait(session, 480, "Read", "/home/dev/lib/tax.py")
    for _ in range(4):
        wait(session, 3)
    session.result(session.call(command="make test"))
    edit, read = "Edit(//home/dev/shop/**)", "Read(//home/dev/lib/**)"
    waits = [(row["rule"], row["waits"], row["counted_ms"]) for row in ask("approval_waits")]
    assert waits == [(edit, 4, 720_000), (read, 1, 600_000)]
    changes = [row for row in ask("changes_worth_making") if row["kind"] == "approval_wait"]
    assert [row["rule"] for row in changes] == [edit, read]
    evidence = ask("top_findings", kind="approval_wait", subject=edit)
    assert [row["ms"] for row in evidence] == [180_000] * 4
    assert changes[0]["step_id"] in {row["step_id"] for row in evidence}
    assert ask("slowest_steps")[0]["name"] == "Bash"


def test_the_causes_add_up_to_the_chosen_tasks_cost(home, ask):
    ClaudeSession(home).turn("First.").turn("Second.")
    ClaudeSession(home, "later", at=START + 9 * DAY).turn("Third.")
    for chosen in ({}, {"since": "2026-10-20"}):
        cost = sum(row["cost"] for row in ask("costliest_tasks", **chosen))
        causes = ask("cost_by_cause", **chosen)
        assert sum(row["cost"] for row in causes) == pytest.approx(cost, abs=5e-4)
        assert sum(row["percent"] for row in causes) == pytest.approx(100, abs=0.3)


def test_compare_gives_each_groups_quartiles(home, ask):
    failures = {"2026-10-12": [0, 0, 1, 1, 1, 2, 3, 5, 8, 13], "2026-10-19": [4, 7]}
    for week, counts in enumerate(failures.values()):
        session = ClaudeSession(home, str(week), at=START + (week * 7 + 6) * DAY)
        for count in counts:
            session.prompt("Try it.")
            for _ in range(count):
                session.result(session.call(), error=True)
            session.say("Done.")
    groups = ask("compare")
    assert [(row["name"], row["tasks"], row["is_small"]) for row in groups] == [
        ("2026-10-12", 10, 0),
        ("2026-10-19", 2, 1),
    ]
    for row in groups:
        found = [row["failures_q1"], row["failures_median"], row["failures_q3"]]
        assert found == statistics.quantiles(failures[row["name"]], method="inclusive")
    split = [(row["name"], row["tasks"]) for row in ask("compare", date="2026-10-20")]
    assert split == [("before", 10), ("after", 2)]


def test_compare_tells_a_skills_versions_apart(home, ask):
    session = ClaudeSession(home).turn("Nothing loaded.")
    for body in ("Test first.", "Test first.", "Test first, and often."):
        session.prompt("Use the skill.")
        session.result(session.call("Read", file_path="/home/dev/skills/tdd/SKILL.md"), body)
        session.say("Done.")
    groups = [(row["name"].split()[0], row["tasks"]) for row in ask("compare", skill="tdd")]
    assert groups == [("without", 1), ("tdd", 2), ("tdd", 1)]


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("compare", {"by": "colour"}),
        ("compare", {"by": "date"}),
        ("compare", {"date": "soon"}),
        ("top_findings", {"kind": "typo"}),
    ],
)
def test_a_value_that_means_nothing_is_refused(home, ask, name, given):
    ClaudeSession(home).turn("First.")
    with pytest.raises(UserError, match="is not a value for"):
        ask(name, **given)
