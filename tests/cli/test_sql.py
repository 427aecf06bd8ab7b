import json

import pytest

from tests.support import ClaudeSession, ingest_home, run

ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n) select {} from n"


@pytest.fixture
def db(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ClaudeSession(home).turn("Ship it")
    return ingest_home(home, tmp_path / "record.db")


def answer(db, sql, *options):
    return json.loads(run("sql", sql, "--db", db, "--format", "json", *options).output)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("-- mine\nselect count(*) n from tasks;", [{"n": 1}]),
        ("select 1 from tasks where 0", []),
        ("select count(*) n from prompts_fts where prompts_fts match 'ship'", [{"n": 1}]),
        ("select value from json_each('[7]')", [{"value": 7}]),
        ("select count(*) > 9 n from pragma_table_info('steps')", [{"n": 1}]),
        ("select 1 a, 2 a, x'00ff' b, 9e999 c", [{"a": 1, "a:2": 2, "b": "[2 bytes]", "c": "inf"}]),
    ],
)
def test_a_statement_gives_the_envelope(db, sql, expected):
    assert answer(db, sql)["result"]["rows"] == expected


@pytest.mark.parametrize("form", ["toon", "json", "csv", "table"])
def test_any_value_prints_safely(db, form):
    sql = "select 5 session, null task, 'x' cost, char(27) || '[2J' ms, cast(x'ff' as text) t"
    result = run("sql", sql, "--db", db, "--format", form)
    assert result.exit_code == 0 and "\x1b" not in result.output and "[2J" in result.output


@pytest.mark.parametrize(
    "sql",
    [
        *("delete from tasks", "with a as (select 1) delete from tasks returning task"),
        *("create temp table t (a)", "drop table tasks", "select 1; delete from tasks"),
        *("attach 'other.db' as other", "vacuum into 'other.db'", "vacuum", "analyze", "reindex"),
        *("pragma query_only = off", "pragma journal_mode = delete", "pragma user_version = 9"),
        *("select * from pragma_optimize", "update sqlite_master set sql = ''", "begin immediate"),
        *("insert into tasks_fts (tasks_fts) values ('rebuild')", "select load_extension('x')"),
        *("select zeroblob(1e9)", "select ?", "selec", ""),
    ],
)
def test_all_else_is_refused_and_changes_nothing(db, sql):
    before = {path: path.read_bytes() for path in db.parent.glob("*.db*")}
    result = run("sql", sql, "--db", db)
    assert result.exit_code == 1 and result.output.startswith("Error [")
    assert {path: path.read_bytes() for path in db.parent.glob("*.db*")} == before


def test_rows_and_time_are_limited(db):
    cut = answer(db, ENDLESS.format("i"))
    assert (len(cut["result"]["rows"]), cut["result"]["truncated"]) == (200, True)
    assert (
        "sql_timeout" in run("sql", ENDLESS.format("max(i)"), "--db", db, "--seconds", 0.1).output
    )
