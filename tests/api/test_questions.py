import sqlite3

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from agent_record.api import QUERIES, run
from agent_record.api.catalogue import DEFAULT_LIMIT
from agent_record.api.rows import FOLDER
from agent_record.errors import UserError
from agent_record.text.figures import readable
from tests.api.records import Rows, at


def ask(made, name, columns, **parameters):
    names, rows = run(made.db, name, **parameters)
    return [tuple(row[names.index(column)] for column in columns.split()) for row in rows]


def index_text(made):
    for table in ("prompts_fts", "tasks_fts", "steps_fts"):
        made.db.execute(f"insert into {table} ({table}) values ('rebuild')")


def test_every_file_is_a_listed_query():
    assert {file.stem for file in FOLDER.glob("*.sql")} == set(QUERIES)


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_a_query_declares_the_tables_that_it_reads(made, query):
    tables = {name for (name,) in made.db.execute("select name from sqlite_master")}
    read = set()

    def note(action, table, *_):
        if action == sqlite3.SQLITE_READ and table in tables and "_fts_" not in table:
            read.add(table)
        return sqlite3.SQLITE_OK

    made.db.set_authorizer(note)
    made.db.execute(query.sql, query.parameters)
    assert read == set(query.tables)
    assert query.name not in tables
    assert query.title
    assert query.description


@pytest.fixture
def two_projects(made):
    made.session("s", tasks=(), project="/code/shop", title="Shop")
    made.session("u", tasks=(), project="/code/100%")
    made.task("s", "t", 1, project="/code/shop", cost=1.0, calls=2, output_tokens=5)
    late = {"at": "2026-10-13T23:59:59.000Z", "ended": "2026-10-14T00:00:01.000Z"}
    made.task("s", "unpriced", 2, project="/code/shop", cost_is_floor=1, calls=1, **late)
    made.task("u", "t", 1, project="/code/100%", cost=3.0, prompt="First words")
    return made


@pytest.mark.parametrize(
    ("filters", "tasks"),
    [
        ({}, [("u", "t"), ("s", "t"), ("s", "unpriced")]),
        ({"session": "S"}, [("s", "t"), ("s", "unpriced")]),
        ({"project": "%"}, [("u", "t")]),
        ({"since": "2026-10-13", "until": "2026-10-13"}, [("s", "unpriced")]),
        ({"until": "2026-10-12"}, [("u", "t"), ("s", "t")]),
        ({"limit": "1"}, [("u", "t")]),
    ],
)
def test_filters_choose_tasks(two_projects, filters, tasks):
    assert ask(two_projects, "costliest_tasks", "session task", **filters) == tasks


@pytest.mark.parametrize("bad", [{"since": "last week"}, {"until": "2026-13-01"}, {"limit": "-1"}])
def test_a_malformed_parameter_is_refused(made, bad):
    with pytest.raises(UserError, match="is not a value for"):
        run(made.db, "costliest_tasks", **bad)


def test_sessions_add_up_their_tasks_and_keep_the_floor(two_projects):
    assert ask(two_projects, "recent_sessions", "title tasks calls cost cost_is_floor") == [
        ("Shop", 2, 3, 1.0, 1),
        ("First words", 1, 0, 3.0, 0),
    ]


def test_slowest_steps_are_calls_that_ended(made):
    for ms in range(150):
        made.step("tool", 0, 1, ms=ms)
    made.step("agent", 0, 9, ms=9000)
    made.step("tool", 0, None)
    assert ask(made, "slowest_steps", "ms") == [(149 - n,) for n in range(DEFAULT_LIMIT)]


def test_a_block_in_both_the_log_and_the_transcript_counts_once(made):
    def blocked(start, end, **row):
        made.step("tool", start, end, gate="PreToolUse:Bash", outcome="refused", error="No", **row)

    def denied(second):
        made.step("gate", second, second, gate="review", outcome="refused", code="no_verdict")

    blocked(1.2, 1.4)
    denied(1)  # in whole seconds
    blocked(5, 6)
    blocked(5, 6.5)  # two side by side, of which the log has one
    denied(5.5)
    blocked(5, 6, subagent="a@s")  # another agent's
    blocked(20, 21)
    denied(30)
    made.step("gate", 20.5, 20.5, gate="review", detail="accepted")
    assert ask(made, "gates_by_reason", "gate decision reason times") == [
        ("PreToolUse:Bash", "deny", "No", 3),
        ("review", "deny", "no_verdict", 3),
        ("review", "allow", "accepted", 1),
    ]


def test_git_activity_matches_a_whole_subcommand(made):
    made.step("tool", 1, 2, git="add commit")
    made.step("tool", 2, 3, git="commit-tree")
    made.step("tool", 3, 4, git_nested="commit")
    made.step("tool", 4, 5, detail="ls")
    assert len(ask(made, "git_activity", "at")) == 3
    assert ask(made, "git_activity", "at", subcommand="commit") == [(at(3),), (at(1),)]


def test_gaps_by_version_shows_a_version_without_any(made):
    made.session("s", client="claude", version="2.1.9")
    made.session("u", client="claude", version="2.1.10")
    made.add("gaps", session="u", task="t", kind="output_floor", count=2)
    made.add("gaps", session="u", task="t", kind="output_floor", count=3)
    made.add("gaps", kind="unreadable_line", count=1)
    assert ask(made, "gaps_by_version", "version kind count agents_affected") == [
        ("2.1.10", "output_floor", 5, 1),
        ("2.1.9", None, None, None),
        (None, "unreadable_line", 1, None),
    ]


@pytest.fixture(scope="module")
def texts():
    made = Rows()
    made.session("s", tasks=())
    made.task("s", "t", 1, reply="The rounding is fixed.", ended=at(9))
    made.add("prompts", session="s", task="t", at=at(0), kind="task", text="Fix rounding OR NOT")
    made.step("tool", 1, 2, detail="grep -rn rounding src/ # 日本語のテキスト")
    made.step("tool", 3, 4, detail="pytest", error="x " * 200 + "Rounding broke")
    index_text(made)
    yield made
    made.db.close()


def test_search_finds_each_kind_of_text_latest_first(texts):
    found = ask(texts, "search", "found_in excerpt", q="ROUND")
    assert [kind for kind, _ in found] == ["reply", "error", "command", "prompt"]
    assert all("rounding" in excerpt.lower() for _, excerpt in found)


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("src/  -rn", ["command"]),
        ("rounding OR", ["prompt"]),
        ('"rounding" && fixed', ["reply"]),
        ("fixed broke", []),
        ("テキスト GREP", ["command"]),
        ("日本語のテキスト", ["command"]),
        ("テキスト pytest", []),
        ("", []),
    ],
)
def test_search_takes_syntax_as_words(texts, text, kinds):
    assert [kind for (kind,) in ask(texts, "search", "found_in", q=text)] == kinds


@given(st.text(st.sampled_from("\"'*^():-+{} \n\0\\\udc80") | st.characters()))
@example('NEAR(a b) text:"')
def test_any_text_is_a_valid_search(texts, text):
    assert len(run(texts.db, "search", q=text)[1]) <= 4


@pytest.mark.parametrize(
    ("row", "text"),
    [
        ({"ms": 999}, "999 ms"),
        ({"ms": 59_990}, "1 min 0 s"),
        ({"tool_ms": 3_725_000}, "1 h 2 min"),
        ({"cost": 12.5, "cost_is_floor": 1}, "≥$12.50"),
        ({"cost": 0.0012}, "$0.0012"),
        ({"output_tokens": 1234, "output_is_floor": 1}, "≥1,234"),
        ({"input_tokens": 1234, "output_is_floor": 1}, "1,234"),
        ({"cost": None, "cost_is_floor": 1}, None),
        ({"ms": float("inf")}, None),
    ],
)
def test_figures_read_with_their_units(row, text):
    assert readable(next(iter(row)), row) == text
