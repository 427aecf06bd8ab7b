import csv
import io
import json
import re
import subprocess
import sys

import pytest
import toons

from agent_record.api import QUERIES
from tests.support import RECORDINGS, ingest_home, rows, run

EXAMPLE = RECORDINGS / "cases" / "worked-example"
TRACE = ("trace", "3aeacb3c", "--task", "9368bfa1")


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return ingest_home(EXAMPLE, tmp_path_factory.mktemp("query") / "record.db")


def result_of(db, *arguments):
    envelope = json.loads(run("query", *arguments, "--format", "json", "--db", db).stdout)
    assert envelope["ok"] is True
    return envelope["result"]


def test_the_worked_example_prints_its_expected_lines(db):
    printed = run("query", "tasks", "3aeacb3c", "--db", db).stdout
    printed += run("query", *TRACE, "--rows", 200, "--db", db).stdout
    expected = (EXAMPLE / "expected-lines.txt").read_text("utf-8").splitlines()
    assert [line for line in printed.splitlines() if line in expected] == expected


def test_toon_json_and_csv_carry_the_same_rows(db):
    result = result_of(db, *TRACE)
    envelope = toons.loads(run("query", *TRACE, "--db", db).stdout)
    assert envelope == {"command": "query trace", "ok": True, "result": result}
    text = run("query", *TRACE, "--format", "csv", "--db", db).stdout
    assert list(csv.DictReader(io.StringIO(text))) == [
        {name: "" if cell is None else str(cell) for name, cell in row.items()}
        for row in result["rows"]
    ]


def test_a_trace_says_its_gaps_in_plain_words(db):
    [(missing,)] = rows(db, "select missing from gap_kinds where kind = 'output_floor'")
    assert result_of(db, *TRACE)["gaps"][0]["missing"] == missing
    for form in ("toon", "csv", "table"):
        assert missing in run("query", *TRACE, "--format", form, "--db", db).output


def test_a_floor_is_marked_on_the_agent_that_has_it(db):
    assert result_of(db, *TRACE)["output_is_floor"] == [
        "a1c0d48dc2343637e@3aeacb3c-2a9a-497a-afa4-d2c05b805f95"
    ]
    table = run("query", *TRACE, "--format", "table", "--db", db).stdout
    assert re.findall(r"≥\S+", table) == ["≥89"]


def test_a_cut_is_announced_and_tasks_keeps_the_latest(db):
    tasks = result_of(db, "tasks", "3aeacb3c")
    assert not tasks["truncated"]
    for most in (0, 2):
        cut = result_of(db, "tasks", "3aeacb3c", "--rows", most)
        assert (cut["rows"], cut["truncated"]) == (tasks["rows"][3 - most :], True)
    assert result_of(db, *TRACE, "--rows", 5)["rows"] == result_of(db, *TRACE)["rows"][:5]
    for form in ("toon", "json", "csv", "table"):
        printed = run("query", *TRACE, "--rows", 5, "--format", form, "--db", db)
        assert "first 5 of 192 rows" in (printed.stderr if form == "csv" else printed.stdout)


def test_a_ranked_list_is_as_long_as_asked(db):
    assert result_of(db, "slowest-steps", "--rows", 3)["truncated"]
    [(calls,)] = rows(db, "select count(ms) from steps where step = 'tool'")
    whole = result_of(db, "slowest_steps", "--rows", calls)
    assert (len(whole["rows"]), whole["truncated"]) == (calls, False)


@pytest.mark.parametrize("form", ["toon", "table"])
def test_every_listed_query_runs(db, form):
    listed = json.loads(run("query", "list", "--format", "json").stdout)["result"]["rows"]
    assert len(listed) == len(QUERIES)
    for query in listed:
        words = ["3aeacb3c"] if query["takes"] else []
        assert run("query", query["name"], *words, "--format", form, "--db", db).exit_code == 0


def test_search_takes_words_that_look_like_options(db):
    [(step, command)] = rows(db, "select id, detail from steps where name = 'Bash' limit 1")
    found = result_of(db, "search", *f"--{command}".split())["rows"]
    assert step in [row["step_id"] for row in found]


@pytest.mark.parametrize(
    ("arguments", "code", "mentions"),
    [
        (["tasks"], "no_prefix", "query sessions"),
        (["tasks", "zzz"], "unknown_prefix", "query sessions"),
        (["trace", "3aeacb3c", "--task", "z"], "unknown_task", "9368bfa1"),
        (["trace", "agent-a1c0", "--task", "9"], "task_with_subagent", "3aeacb3c"),
        (["tasks", "3aeacb3c", "--task", "9"], "bad_parameter", "--task"),
        (["trace", "3aeacb3c", "--tsak", "9"], "bad_parameter", "--tsak"),
        (["skills", "--since", "monday"], "bad_parameter", "2026-10-11"),
        (["traces"], "unknown_query", "query list"),
    ],
)
def test_bad_input_is_refused_with_the_fix(db, arguments, code, mentions):
    before = db.read_bytes()
    refused = run("query", *arguments, "--db", db)
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert f"[{code}]" in refused.stderr
    assert mentions in refused.stderr
    assert db.read_bytes() == before


def test_a_missing_record_is_not_created(tmp_path):
    refused = run("query", "tasks", "a", "--db", tmp_path / "none.db")
    assert (refused.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert "agent-record ingest" in refused.stderr


@pytest.mark.parametrize("form", ["toon", "json", "csv", "table"])
def test_transcript_text_drives_neither_terminal_nor_spreadsheet(tmp_path, form):
    db = ingest_home(EXAMPLE, tmp_path / "record.db")
    hostile = "=1+1 \x1b]0;title\x07 \x9b31m \u202e \x7f"
    rows(db, "update tasks set prompt = ?", hostile)
    printed = run("query", "tasks", "3aeacb3c", "--format", form, "--db", db).stdout
    assert "title" in printed
    assert not re.search("[\x1b\x07\x9b\u202e\x7f]", printed)
    assert ("'=1+1" in printed) == (form == "csv")
    if form == "json":
        assert json.loads(printed)["result"]["rows"][0]["prompt"] == hostile


def test_a_query_imports_nothing_heavy(db):
    script = (
        "import sys; from agent_record.cli import main\n"
        "main(sys.argv[1:], standalone_mode=False)\n"
        "print({'datasette', 'sqlite_utils', 'rich', 'msgspec', 'pluggy'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, "query", *TRACE, "--db", db]
    assert subprocess.check_output(command, text=True).splitlines()[-1] == "set()"
