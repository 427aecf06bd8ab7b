"""Where the money and the time went, and the findings."""

import random

import pytest
from msgspec.structs import replace

from agent_record.facts import (
    Call,
    Compaction,
    Injection,
    Prompt,
    Response,
    Result,
    Say,
    Spawn,
    Thread,
)
from agent_record.link.prices import Rate
from agent_record.link.session import link_session
from agent_record.readers.permissions import rule_for
from agent_record.store.families import Families
from agent_record.store.files import open_unchanged
from tests.support import HOMES, ClaudeSession, ingest_home, rows, run

# In dollars a token, so that each figure below can be worked out by eye.
RATE = Rate(
    since=0, from_time_of_day=0, above_context=-1, input=10, cache_read=1, cache_write=10,
    cache_write_hour=20, output=100, request=0, search=7, is_floor=False,
)  # fmt: skip


class Script:
    """An agent's facts. Times are in seconds."""

    def __init__(self, name="root", **header):
        self.thread = Thread(name, "claude", project="/home/dev/shop", **header)

    def add(self, kind, at, *values, **fields):
        key = f"{self.thread.id}{len(self.thread.facts)}"
        self.thread.facts.append(kind(key, round(at * 1000) + 1000, *values, **fields))
        return self

    def prompt(self, at, origin="typed", size=4):
        return self.add(Prompt, at, origin, "Work", size=size)

    def respond(self, at, read=0, written=100, output=0, model="m", until=None, **fields):
        ended = round((until or at) * 1000) + 1000
        return self.add(Response, at, ended, model, 0, read, written, output, **fields)

    def say(self, at, **usage):
        return self.respond(at, **usage).add(Say, at, "Done.")

    def call(self, at, name, tool="Bash", **fields):
        return self.add(Call, at, name, tool, **fields)

    def edit(self, at, name):
        return self.call(at, name, "Edit", target="/home/dev/shop/a.py", is_instant=True)

    def result(self, at, name, outcome="ok", **fields):
        return self.add(Result, at, name, outcome, **fields)


def link(*scripts, rates=(RATE,)):
    linked = link_session([each.thread for each in scripts], lambda _: rates, rule_for)
    linked.steps = list(linked.steps)
    return linked


def causes(linked, number=1):
    task = linked.tasks[number - 1].task
    return {row.cause: pytest.approx(row.cost) for row in linked.costs if row.task == task}


def by_call(linked, column):
    return {step.call: getattr(step, column) for step in linked.steps if step.step == "tool"}


def two_reads(a=300, b=100, **first):
    script = Script().prompt(0).respond(1, output=10, **first).call(1, "a", size=400).call(1, "b")
    return script.result(2, "a", size=a).result(2, "b", size=b).respond(3, 100, 410)


def test_results_share_the_growth_by_size_and_are_paid_for_while_they_stay():
    linked = link(two_reads().respond(4, 510, 0).respond(5, 510, 0))
    assert by_call(linked, "added_tokens") == {"a": 300, "b": 100}
    assert by_call(linked, "carried_for") == {"a": 3, "b": 3}
    assert by_call(linked, "carried_cost") == {"a": 3600, "b": 1200}
    assert causes(linked) == {"base": 1300, "output": 1120, "result": 4800}


def test_output_that_is_a_floor_takes_its_share_by_bytes():
    assert by_call(link(two_reads(floor=True)), "added_tokens") == {"a": 150, "b": 50}


def test_without_sizes_the_cause_is_known_and_a_step_only_when_it_came_alone():
    script = two_reads(None, None).call(3, "c").result(4, "c").respond(5, 510, 50)
    assert by_call(link(script), "added_tokens") == {"a": None, "b": None, "c": 50}
    assert causes(link(script))["result"] == 4900


def test_a_shrinking_context_shrinks_every_layer_above_the_base():
    linked = link(two_reads().respond(4, 305, 0))
    last = linked.responses[-1]
    assert (last.base_layer, last.output_layer, last.result_layer) == (100, 5, 200)
    assert by_call(linked, "carried_cost") == {"a": 3150, "b": 1050}


def test_a_compaction_leaves_the_base_and_a_summary_and_is_no_miss():
    linked = link(two_reads().add(Compaction, 4).respond(5, 0, 130).respond(6, 130, 0))
    assert by_call(linked, "carried_for") == {"a": 1, "b": 1}
    assert causes(linked) == {"base": 2200, "summary": 330, "output": 1100, "result": 4000}


def test_a_skills_body_belongs_to_its_call_and_other_injected_text_is_a_message():
    script = Script().prompt(0).respond(1).call(1, "s", "Skill", skills=("tdd",))
    script.result(2, "s", size=10).add(Injection, 2, 70, "s", "abc").add(Injection, 2, 20)
    linked = link(script.respond(3, 100, 100))
    assert by_call(linked, "added_tokens") == {"s": 80}
    assert causes(linked)["message"] == 200
    assert [step.skill_hash for step in linked.steps if step.step == "skill"] == ["abc"]


def test_fees_asides_and_sums_over_a_turn_are_other():
    script = Script().prompt(0).respond(1, searches=2).respond(2, aside=True)
    assert causes(link(script.respond(3, several_requests=True))) == {"base": 1000, "other": 2014}


def test_a_later_task_pays_for_history():
    linked = link(two_reads().add(Say, 3, "Done.").prompt(9).say(10, read=510, written=5))
    assert causes(linked, 2) == {"base": 100, "history": 410, "message": 50}
    assert [(row.kind, row.cost) for row in linked.findings] == [("carried_history", 410)]


def test_what_a_fork_inherited_is_history_and_a_shared_task_keeps_its_causes(home, tmp_path):
    def turn(session, prompt, read, written):
        session.prompt(prompt)
        usage = {"cache_read_input_tokens": read, "cache_creation_input_tokens": written}
        session.say("Done.", usage=usage | {"input_tokens": 0, "output_tokens": 0})

    original = ClaudeSession(home)
    turn(original, "First.", 0, 1000)
    turn(original, "Second.", 1000, 4000)
    turn(original.fork("fork"), "Third.", 5000, 10)
    layers = "select base_layer, history_layer, message_layer from responses order by at"
    db = ingest_home(home, tmp_path / "record.db")
    assert rows(db, layers) == [(1000, 0, 0), (1000, 0, 4000), (1000, 4000, 10)]
    ((since,),) = rows(db, "select at from tasks where prompt = 'Second.'")
    run("snapshot", "--db", db, "--since", since, "-o", tmp_path / "part.db")
    assert rows(tmp_path / "part.db", layers) == rows(db, layers)[1:]


@pytest.mark.parametrize(
    ("first", "at", "second", "found"),
    [
        ({}, 400, {}, ("cache_expired", "5-minute cache")),
        ({"cache_write_hour": 6000}, 400, {}, ("cache_broken", None)),
        ({"cache_write_hour": 6000}, 4000, {}, ("cache_expired", "60-minute cache")),
        ({}, 9, {"model": "other"}, ("cache_broken", "change of model")),
        ({}, 9, {"miss_reason": "tools_changed"}, ("cache_broken", "tools_changed")),
    ],
)
def test_a_miss_is_found_with_its_reason(first, at, second, found):
    linked = link(Script().prompt(0).respond(1, 0, 6000, **first).respond(at, 0, 6000, **second))
    assert [(row.kind, row.subject, row.cost) for row in linked.findings] == [(*found, 54_000)]


def test_a_provider_with_no_cache_has_no_miss_to_report():
    script = Script().prompt(0).respond(1, 0, 6000).respond(2, 0, 6000)
    assert link(script, rates=[replace(RATE, cache_read=10)]).findings == []


def test_the_same_failure_three_times_stands_on_the_first():
    script = Script().prompt(0).respond(1)
    for at, given in enumerate([1, 2, 1, 2, 1], 1):
        script.call(at, f"c{at}", input_hash=given).result(at + 0.5, f"c{at}", "failed")
    linked = link(script)
    assert [(row.kind, row.step, row.ms) for row in linked.findings] == [
        ("repeated_failure", by_call(linked, "id")["c1"], 1500)
    ]


def started():
    return Script().prompt(0).respond(1)


@pytest.mark.parametrize(
    ("script", "waits"),
    [
        (started().edit(1, "a").result(61, "a"), {"a": 60_000}),
        (started().edit(1, "a").result(4, "a"), {"a": None}),
        (started().call(1, "a").result(61, "a"), {"a": None}),
        (started().edit(1, "a").result(61, "a", was_asked=False), {"a": 0}),
        (started().call(1, "a").result(61, "a", ran_ms=20_000), {"a": 40_000}),
        (started().call(1, "a").result(61, "a", ran_ms=59_000), {"a": 0}),
        (started().call(1, "a").result(61, "a", approval_ms=900), {"a": 900}),
        (  # held back by a command
            started().edit(1, "a").call(1, "b").result(61, "a").result(61, "b"),
            {"a": None, "b": None},
        ),
        (  # approved one after the other
            started().edit(1, "a").edit(1, "b").result(11, "a").result(41, "b"),
            {"a": 10_000, "b": 30_000},
        ),
        (  # the response was still streaming
            Script().prompt(0).respond(1, until=60).edit(1, "a").result(61, "a"),
            {"a": None},
        ),
    ],
)
def test_approval_needs_evidence_and_is_waiting(script, waits):
    linked = link(script)
    (task,) = linked.tasks
    known = [ms for ms in waits.values() if ms is not None]
    assert by_call(linked, "approval_ms") == waits
    assert (task.approval_ms, task.waiting_ms) == (sum(known) if known else None, sum(known))
    assert len(linked.findings) == sum(ms > 30_000 for ms in known)


def delegating(*names):
    script = started()
    for name in names:
        script.call(1, name, "Agent").add(Spawn, 1, f"{name}@root", call=name)
    return script


def test_a_subagents_wait_is_the_tasks_only_while_nobody_else_works():
    root = delegating("a", "b").result(21, "b").result(61, "a")
    waiting = Script("a@root").prompt(1).respond(1).edit(1, "e").result(61, "e")
    (task,) = link(root, waiting, Script("b@root").prompt(1).say(21)).tasks
    assert (task.approval_ms, task.subagent_ms) == (40_000, 20_000)


def critical(linked):
    return {step.call or step.subagent for step in linked.steps if step.critical} - {None}


def test_the_critical_path_goes_through_what_ended_last():
    slow = Script("a@root").prompt(1).respond(2).call(2, "quick").call(2, "slow")
    slow.result(3, "quick").result(20, "slow").say(21)
    root = delegating("a", "b").result(9, "b").result(22, "a").say(23)
    linked = link(root, slow, Script("b@root").prompt(1).say(8))
    assert critical(linked) == {"a", "a@root", "slow"}
    assert [row.critical for row in linked.responses] == [1, 1, 1, 1, 0]


@pytest.mark.parametrize("awaits", [False, True])
def test_the_critical_path_follows_a_background_subagent(awaits):
    root = delegating("a").result(1.5, "a").respond(2).call(2, "meanwhile").result(3, "meanwhile")
    root.say(4)
    if awaits:
        root.call(4, "wait", awaits_agents=True).result(31, "wait")
    else:
        root.prompt(31, "notice")
    linked = link(root.say(32), Script("a@root").prompt(1).say(30))
    assert critical(linked) - {"wait"} == {"a", "a@root"}


@pytest.mark.parametrize("home", HOMES, ids=lambda home: home.name)
def test_causes_add_up_to_cost_and_the_parts_of_time_to_the_whole(home, tmp_path):
    """On each recording as it is, and with its usage, times and evidence thrown about."""
    db = open_unchanged(ingest_home(home, tmp_path / "record.db"))
    families = Families(db)
    for (root,) in db.execute("select distinct root from sessions").fetchall():
        for seed in range(6):
            threads = [families.own_work(member) for member in families.members(root)]
            for thread in threads if seed else ():
                disturb(thread, random.Random(f"{seed}{thread.id}"))
            assert_adds_up(link_session(threads, lambda _: [RATE], rule_for))
    db.close()


def disturb(thread, chance):
    def count():
        return chance.choice([None, 0, chance.randrange(30_000)])

    for fact in thread.facts:
        fact.at += chance.choice([0, 0, 0, chance.randrange(-60_000, 900_000)])
        if type(fact) is Response:
            fact.input, fact.cache_read, fact.cache_write, fact.output = (count() for _ in "1234")
            fact.floor, fact.several_requests = chance.random() < 0.3, chance.random() < 0.05
        elif type(fact) is Result:
            fact.size, fact.ran_ms, fact.approval_ms = count(), count(), count() or None


def assert_adds_up(linked):
    for task in linked.tasks:
        costs = [row.cost for row in linked.costs if row.task == task.task]
        assert sum(costs) == pytest.approx(task.cost or 0, abs=1e-6)
        assert min(costs, default=0) > -1e-6
        split = (task.model_ms, task.tool_ms, task.subagent_ms, task.waiting_ms)
        assert (sum(split), min(split) >= 0) == (task.ms, True)
        assert 0 <= (task.approval_ms or 0) <= task.waiting_ms
    steps = list(linked.steps)
    assert all(0 <= (step.approval_ms or 0) <= (step.ms or 0) for step in steps)
    results = sum(row.cost for row in linked.costs if row.cause == "result")
    assert sum(step.carried_cost or 0 for step in steps) <= results + 1e-3
    for row in linked.responses:
        layers = [getattr(row, name) for name in row.__struct_fields__ if name.endswith("_layer")]
        if row.base_layer is not None:
            context = (row.input_tokens, row.cache_read_tokens, row.cache_write_tokens)
            assert (sum(layers), min(layers) >= 0) == (sum(filter(None, context)), True)
