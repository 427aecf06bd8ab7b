import pytest

from agent_record.api import run
from agent_record.api.gaps import gaps_of


def trace(made, *wanted, **parameters):
    columns, rows = run(made.db, "trace", **{"session": "s"} | parameters)
    return [tuple(row[columns.index(name)] for name in wanted) for row in rows]


@pytest.fixture(autouse=True)
def session(made):
    made.session("s")


def test_ties_follow_the_order_of_work(made):
    made.subagent("z@s")
    made.subagent("b@s", parent="z@s")
    made.step("agent", 0, 0, subagent="b@s")
    made.step("skill", 0, 0, name="pdf", start_order=5, end_order=6)
    made.step("tool", 0, 0, name="Read", start_order=2, end_order=3)
    made.step("tool", 0, 0, name="Skill", start_order=1, end_order=4)
    made.step("agent", 0, 0, subagent="z@s")
    made.step("agent", 0, 0)
    assert trace(made, "session", "seq", "name", "phase") == [
        ("s", 1, None, "started"),
        ("z@s", 1, None, "started"),
        ("b@s", 1, None, "started"),
        ("s", 2, "Skill", "started"),
        ("s", 3, "Read", "started"),
        ("s", 4, "Read", "ended"),
        ("s", 5, "Skill", "ended"),
        ("s", 6, "pdf", "started"),
        ("s", 7, "pdf", "ended"),
        ("b@s", 2, None, "ended"),
        ("z@s", 2, None, "ended"),
        ("s", 8, None, "ended"),
    ]


TOKENS = {"input_tokens": 1, "cache_read_tokens": 2, "cache_write_tokens": 3, "output_tokens": 4}


@pytest.mark.parametrize(
    ("step", "stored", "started", "ended"),
    [
        (
            "agent",
            {"agent_type": "Plan", "model": "m"} | TOKENS,
            "agentType model",
            "inputTokens cacheReadTokens cacheWriteTokens outputTokens",
        ),
        (
            "tool",
            {
                "name": "n",
                "call": "c",
                "target": "f",
                "git": "no_hook_log",
                "gate": "PreToolUse:Bash",
            },
            "name call target git",
            "name call",
        ),
        ("skill", {"name": "n", "call": "c", "how": "read"}, "name call how", "name"),
        ("gate", {"gate": "g", "repo": "r"}, "gate repo", ""),
        ("verdict", {"verdict": "accept", "repo": "r"}, "repo", "verdict"),
        ("compact", {}, "", ""),
    ],
)
def test_each_row_fills_only_its_own_columns(made, step, stored, started, ended):
    made.step(step, 1, 2, ms=1000, code="k", error="e", **stored)
    columns, rows = run(made.db, "trace", session="s")
    filled = [{name for name, cell in zip(columns, row, strict=True) if cell} for row in rows]
    always = {"at", "session", "task", "seq", "step", "phase"}
    assert filled == [
        always | set(started.split()),
        always | {"ms", "outcome", "code", "error", *ended.split()},
    ]


def test_a_step_with_no_end_has_only_a_start(made):
    made.step("tool", 1, None, outcome=None, end_order=None)
    assert trace(made, "phase", "outcome") == [("started", None)]


def test_a_subagent_traces_itself_and_all_below(made):
    for name, parent in (("a@s", "s"), ("b@s", "a@s"), ("c@s", "b@s"), ("d@s", "s")):
        made.subagent(name, parent)
        made.step("tool", 1, None, subagent=name)
    made.step("tool", 1, None)
    assert trace(made, "session", "parent", session="b") == [("b@s", "a@s"), ("c@s", "b@s")]


def test_a_helper_is_traced_only_when_named(made):
    made.subagent("warmup@s")
    made.step("agent", 0, None)
    made.step("agent", 1, None, subagent="warmup@s", helper=1)
    assert trace(made, "session") == [("s",)]
    assert trace(made, "session", session="warm") == [("warmup@s",)]


def test_an_offset_skips_rows_and_keeps_their_numbers(made):
    made.step("tool", 1, 2)
    made.step("tool", 3, 4)
    assert trace(made, "seq", offset="3") == [(4,)]


def test_gaps_are_those_of_the_traced_agents_and_of_the_whole_session(made):
    made.task("s", "other", 2)
    made.subagent("a@s")
    made.subagent("b@s")
    made.add("gaps", session="s", subagent="a@s", task="t", kind="output_floor", count=2)
    made.add("gaps", session="s", subagent="b@s", kind="output_floor", count=3)
    made.add("gaps", session="s", task="t", kind="unfinished", count=1)
    made.add("gaps", session="s", kind="no_hook_log", count=1)

    def gaps(task, subagent=None):
        return {gap.kind: gap.count for gap in gaps_of(made.db, "s", task, subagent)}

    assert gaps("t") == {"output_floor": 5, "unfinished": 1, "no_hook_log": 1}
    assert gaps("t", "a@s") == {"output_floor": 2, "no_hook_log": 1}
    assert gaps("other") == {"no_hook_log": 1}


def test_a_task_s_prompt_is_one_line_of_200_characters(made):
    made.task("s", "long", 2, prompt="one\r\ntwo\tthree\n" + "é" * 500)
    _, rows = run(made.db, "session_tasks", session="s")
    assert rows[-1][2] == ("one two three " + "é" * 500)[:200]
