import pytest

from agent_record.api import QUERIES, run
from agent_record.api.prefixes import PrefixError, resolve_session, resolve_task


@pytest.fixture
def db(made):
    made.session("3aeacb3c-1", tasks=("93ab", "93cd", "93", "Ff01"))
    made.session("3aeacb3c-12")
    made.session("5%_x")
    made.session("session_own")
    made.session("empty", tasks=())
    for name in ("a1c0", "a1c0d4", "Docs", "docs2"):
        made.subagent(f"{name}@3aeacb3c-1", task="93cd")
    return made.db


@pytest.mark.parametrize(
    ("prefix", "named"),
    [
        ("3aeacb3c-1", "3aeacb3c-1"),
        ("3AEACB3C-12", "3aeacb3c-12"),
        (" 3aeacb3c-12 ", "3aeacb3c-12"),
        ("session_3aeacb3c-1", "3aeacb3c-1"),
        ("SESSION_5", "5%_x"),
        ("session_o", "session_own"),
        ("5%_", "5%_x"),
        ("a1c0", "a1c0@3aeacb3c-1"),
        ("a1c0@3", "a1c0@3aeacb3c-1"),
        ("a1c0d", "a1c0d4@3aeacb3c-1"),
        ("agent-a1c0", "a1c0@3aeacb3c-1"),
        ("Agent_A1C0D", "a1c0d4@3aeacb3c-1"),
        ("session_agent-a1c0d", "a1c0d4@3aeacb3c-1"),
        ("dOCS", "Docs@3aeacb3c-1"),
    ],
)
def test_a_prefix_names_one_session(db, prefix, named):
    assert resolve_session(db, prefix) == named


@pytest.mark.parametrize(
    "prefix",
    ["%", "_", "3_ea", "5_", "agent-3aea", "session_z", "zz", "3\0", "\udcff", "' or 1 --"],
)
def test_a_prefix_that_names_nothing_is_refused(db, prefix):
    with pytest.raises(PrefixError) as refusal:
        resolve_session(db, prefix)
    assert (refusal.value.code, refusal.value.candidates) == ("unknown_prefix", [])


def test_an_ambiguous_prefix_is_refused_with_its_candidates(db):
    with pytest.raises(PrefixError) as refusal:
        resolve_session(db, "3a")
    assert refusal.value.code == "ambiguous_prefix"
    assert refusal.value.candidates == ["3aeacb3c-1", "3aeacb3c-12"]
    assert "3aeacb3c-12" in str(refusal.value)


@pytest.mark.parametrize(
    ("session", "prefix", "task"),
    [
        ("3aeacb3c-1", "", "Ff01"),
        ("3aeacb3c-1", "93A", "93ab"),
        ("3aeacb3c-1", "93", "93"),
        ("3aeacb3c-1", "ff", "Ff01"),
        ("a1c0@3aeacb3c-1", "", "93cd"),
    ],
)
def test_a_task_prefix_names_one_task(db, session, prefix, task):
    assert resolve_task(db, session, prefix) == task


@pytest.mark.parametrize(
    ("session", "prefix", "code", "candidates"),
    [
        ("3aeacb3c-1", "9", "ambiguous_prefix", ["93", "93cd", "93ab"]),
        ("3aeacb3c-12", "%", "unknown_task", ["t"]),
        ("a1c0@3aeacb3c-1", "93cd", "task_with_subagent", []),
        ("empty", "", "no_tasks", []),
    ],
)
def test_a_bad_task_is_refused(db, session, prefix, code, candidates):
    with pytest.raises(PrefixError) as refusal:
        resolve_task(db, session, prefix)
    assert (refusal.value.code, refusal.value.candidates) == (code, candidates)


def test_tasks_of_a_subagent_are_those_of_its_session(db):
    _, rows = run(db, "session_tasks", session="agent-docs2")
    assert [row[0] for row in rows] == ["93ab", "93cd", "93", "Ff01"]


@pytest.mark.parametrize(
    ("given", "problems"),
    [
        ({"session": "3a"}, [("3aeacb3c-1", None), ("3aeacb3c-12", None)]),
        ({"session": "a1c0", "task": "9"}, [("a1c0@3aeacb3c-1", None)]),
        (
            {"session": "3aeacb3c-1", "task": "9"},
            [("3aeacb3c-1", t) for t in ("93", "93ab", "93cd")],
        ),
    ],
)
def test_plain_sql_reports_a_bad_prefix_as_rows(db, given, problems):
    rows = db.execute(QUERIES["trace"].sql, QUERIES["trace"].parameters | given).fetchall()
    assert sorted((row[1], row[3]) for row in rows) == problems
    assert {row[8] for row in rows} == {"refused"}
