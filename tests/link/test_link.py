import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_record import facts
from agent_record.link.session import link_session
from tests.support import ClaudeSession, ingest_home, rows, tables

SPLIT = "select ms, model_ms, tool_ms, subagent_ms, waiting_ms from tasks"


@pytest.fixture
def ask(home, tmp_path):
    return lambda sql: rows(ingest_home(home, tmp_path / "record.db"), sql)


def test_each_instant_counts_once(home, ask):
    session = ClaudeSession(home)
    session.prompt("Go.")
    first, second = session.call(command="a"), session.call(command="b")
    session.result(first)
    session.result(second)
    question = session.call("AskUserQuestion")
    session.at += 19_000
    session.result(question)
    session.say("Shall I go on?")
    session.at += 59_000
    session.prompt("Yes")
    call = session.call("Agent")
    session.at = session.subagent("a1234567", call).turn("Look.").at
    session.result(call)
    session.say("Done.")
    assert ask(SPLIT) == [(93_000, 5000, 3000, 5000, 80_000)]


def test_time_asleep_is_a_background_subagents_while_one_runs(home, ask):
    session = ClaudeSession(home)
    session.prompt("Go.")
    call = session.call("Agent")
    child = session.subagent("a1234567", call)
    session.result(call)
    session.say("Started.")
    child.prompt("Look.")
    child.at += 30_000
    child.say("Found.")
    assert ask(SPLIT) == [(33_000, 2000, 0, 31_000, 0)]


def test_forks_give_the_same_rows_in_any_order_and_own_what_is_left(home, tmp_path):
    original = ClaudeSession(home, "m").turn("First.")
    early = original.fork("z")
    original.turn("Second.")
    late = original.fork("a")
    original.turn("Third.")
    early.at, late.at = original.at, original.at + 60_000
    paths = [original.path, early.turn("Early.").path, late.turn("Late.").path]
    cold = tables(ingest_home(home, tmp_path / "cold.db"))
    for number, order in enumerate(itertools.permutations(paths)):
        for path in order:
            db = ingest_home(path, tmp_path / f"{number}.db")
        assert tables(db) == cold
    owners = "select session, group_concat(prompt, '') from (select * from tasks order by at)"
    owners += " group by 1"
    assert dict(rows(db, owners)) == {
        original.id: "First.Second.Third.", early.id: "Early.", late.id: "Late.",
    }  # fmt: skip
    alone = ingest_home(late.path, tmp_path / "alone.db")
    assert dict(rows(alone, owners)) == {late.id: "First.Second.Late."}


def test_a_forks_first_own_prompt_opens_a_task_whatever_it_says(home, ask):
    original = ClaudeSession(home).turn("First.", reply="Shall I?")
    original.fork("fork").turn("No, the other way.")
    assert ask("select prompt from tasks order by at") == [("First.",), ("No, the other way.",)]


def test_subagents_nest_to_any_depth(home, ask):
    agent = session = ClaudeSession(home)
    session.prompt("Go.")
    for depth in range(1100):
        agent = agent.subagent(f"a{depth:08x}", agent.call("Agent"))
    agent.say("The bottom.")
    assert ask("select subagents from tasks") == [(1100,)]
    assert ask("select count(distinct parent) from sessions") == [(1100,)]


def test_lines_with_one_timestamp_fall_in_tasks_by_their_order(home, ask):
    session = ClaudeSession(home)
    write = session.write
    session.write = lambda line: write(line | {"timestamp": "2026-10-12T09:00:00.000Z"})
    session.turn("First.", "one").turn("Second.", "two")
    steps = "select prompt, detail from steps join tasks using (task) where detail > '' order by 1"
    assert ask(steps) == [("First.", "one"), ("Second.", "two")]


TIMES, CALLS = st.integers(1, 50), st.sampled_from(["c1", "c2", "c3"])
NAMES = ["root", "a@root", "b@root"]
ORIGINS = ["typed", "command", "local", "interrupt", "hook", "instructions", "notice"]
COUNTS = st.none() | st.integers(0, 99)
KEY = st.just("")
FACTS = st.one_of(
    st.builds(facts.Prompt, KEY, TIMES, st.sampled_from(ORIGINS), turn=st.none() | CALLS),
    st.builds(facts.Say, KEY, TIMES, st.just("Done."), st.booleans()),
    st.builds(facts.Response, KEY, TIMES, TIMES, output=COUNTS, aside=st.booleans()),
    st.builds(facts.Call, KEY, TIMES, CALLS, st.just("Bash"), asks_owner=st.booleans()),
    st.builds(facts.Result, KEY, TIMES, CALLS, st.sampled_from(["ok", "failed", "refused"])),
    st.builds(facts.Spawn, KEY, TIMES, st.sampled_from(NAMES), call=CALLS, failed=st.booleans()),
    st.builds(facts.Compaction, KEY, TIMES),
    st.builds(facts.Gate, KEY, TIMES, st.just("commit"), st.booleans()),
)


@given(st.lists(st.tuples(st.lists(FACTS, max_size=12), st.sampled_from(NAMES)), min_size=3))
def test_any_facts_give_rows_that_add_up(drawn):
    threads = [
        facts.Thread(name, "claude", parent, facts=held)
        for name, (held, parent) in zip(NAMES, drawn, strict=False)
    ]
    everything = [fact for thread in threads for fact in thread.facts]
    for number, fact in enumerate(everything):
        fact.key = str(number)
    linked = link_session(threads, lambda response: (), lambda thread, call: None)
    linked.steps = list(linked.steps)

    calls = sum(type(fact) is facts.Call for fact in everything)
    output = sum(fact.output or 0 for fact in everything if type(fact) is facts.Response)
    assert sum(task.calls for task in linked.tasks) == calls
    for table in (linked.tasks, linked.steps, linked.responses, linked.daily_usage):
        assert sum(row.output_tokens or 0 for row in table) == output
    assert len({step.id for step in linked.steps}) == len(linked.steps)
    assert len({task.task for task in linked.tasks}) == len(linked.tasks)
    assert {step.task for step in linked.steps} == {task.task for task in linked.tasks}
    assert all((step.ms or 0) >= 0 for step in linked.steps)
    for task in linked.tasks:
        split = (task.model_ms, task.tool_ms, task.subagent_ms, task.waiting_ms)
        assert (sum(split), min(split) >= 0) == (task.ms, True)


@pytest.mark.parametrize("lines_before", [0, 1, 2])
def test_a_clock_that_is_set_back_moves_nothing_to_the_task_before(home, ask, lines_before):
    session = ClaudeSession(home).turn("First.", "one")
    lines = [
        lambda: session.prompt("Second."),
        lambda: session.say("Looking."),
        lambda: session.result(session.call(command="two")),
    ]
    session.at += 30_000
    for number, write in enumerate(lines):
        session.at -= 60_000 * (number == lines_before)
        write()
    tasks = "select prompt, calls, (select count(*) from responses where task = tasks.task)"
    assert ask(f"{tasks} from tasks order by number") == [("First.", 1, 2), ("Second.", 1, 2)]


@pytest.mark.parametrize(
    "ending",
    [
        lambda session: session.say("Back."),
        lambda session: session.result("a call that was never written"),
        lambda session: session.prompt("[Request interrupted by user]"),
    ],
)
def test_hours_with_no_response_are_not_the_models(home, ask, ending):
    session = ClaudeSession(home)
    session.prompt("Go.")
    session.result(session.call())
    session.at += 3 * 3_600_000
    ending(session)
    session.say("Done.")
    ((ms, model_ms),) = ask("select ms, model_ms from tasks")
    assert (ms > 3 * 3_600_000, model_ms <= 3000) == (True, True)


def test_a_long_answer_is_the_models_time(home, ask):
    session = ClaudeSession(home)
    session.prompt("Go.")
    session.at += 1_199_000
    session.say("Done.", usage={"input_tokens": 1, "output_tokens": 40_000})
    assert ask("select model_ms from tasks") == [(1_200_000,)]
