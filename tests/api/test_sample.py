"""The sample goes through the whole ingest, so it also checks the questions against link."""

import socket
from contextlib import closing

import pytest

from agent_record.api import QUERIES, run
from agent_record.sample import write_sample
from agent_record.store.files import setting
from agent_record.sync.upgrade import open_record


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "record.db"
    write_sample(path)
    with closing(open_record(path)) as record:
        yield record


def ask(db, name, **parameters):
    columns, rows = run(db, name, **parameters)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def test_it_is_marked_and_does_not_name_this_machine(db):
    assert setting(db, "sample") == 1
    assert (socket.gethostname(),) not in db.execute("select host from sessions").fetchall()


def test_the_latest_task_has_one_of_everything(db):
    session = ask(db, "recent_sessions")[0]["session"]
    rows = ask(db, "trace", session=session)
    ended = [row for row in rows if row["phase"] == "ended"]
    assert {(row["step"], row["outcome"]) for row in ended} >= {
        ("agent", "failed"),
        ("tool", "failed"),
        ("skill", "ok"),
        ("compact", "ok"),
        ("verdict", "ok"),
    }
    assert [row["outcome"] for row in ended if row["step"] == "gate"] == ["refused", "ok"]
    assert any("@" in (row["parent"] or "") for row in rows)
    assert [row["phase"] for row in rows if row["step"] == "agent"][:4] == ["started"] * 4
    assert ended[-1]["ms"] > 5 * 60_000


def test_it_has_every_kind_of_finding(db):
    found = {row["kind"] for row in ask(db, "top_findings")}
    assert found == {kind for (kind,) in db.execute("select kind from finding_kinds")}


@pytest.mark.parametrize("name", [name for name in QUERIES if not QUERIES[name].needs_session])
def test_every_question_has_an_answer_that_a_wide_filter_leaves_alone(db, name):
    words = "cents" if name == "search" else ""
    rows = ask(db, name, q=words)
    assert rows
    assert ask(db, name, q=words, since="2000") == rows


def test_totals_agree_with_the_steps(db):
    def total(name, column):
        return sum(row[column] or 0 for row in ask(db, name, limit="9999"))

    def steps(expression, where):
        return db.execute(f"select sum({expression}) from steps where {where}").fetchone()[0]

    assert total("failures_by_tool", "failed_calls") == steps("step = 'tool'", "outcome = 'failed'")
    assert total("usage_by_day", "output_tokens") == steps("output_tokens", "step = 'agent'")
    assert total("subagents_by_type", "subagents") == steps("step = 'agent'", "subagent not null")
    assert total("subagents_by_type", "failed") == 2
    assert total("skills", "by_model") == steps("1", "name = 'Skill'")
    assert total("files_touched", "calls") == steps("1", "name in ('Read', 'Edit', 'Write')")
    assert total("gates_by_reason", "times") == steps("1", "step = 'gate'")
