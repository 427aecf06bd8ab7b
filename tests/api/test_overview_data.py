from contextlib import closing

import pytest

from agent_record.api.pages import DATA
from agent_record.sync.upgrade import open_record
from tests.api.scripts import new_home, record_of, start


@pytest.fixture(scope="module")
def overview(tmp_path_factory):
    home = new_home()
    early = start(home, "early", "shop", days_ago=2)
    early.ask("Commit the cart.")
    early.gated("git commit", "review", "no_verdict", "Have it reviewed.")
    early.say("Blocked.", final_count=False)
    late = start(home, "late", "deploy")
    late.ask("Survey the cart.")
    child = late.spawn("Explore", "Look", "Look.")
    child.read("a.py", "b.py", tokens=50_000)
    child.give_up("API Error: 529")
    late.join(child)
    late.say("It failed.")
    late.ask("Write the summary.", after=5)
    late.say("Written.")
    with closing(open_record(record_of(home, tmp_path_factory.mktemp("pages") / "r.db"))) as db:
        yield lambda **parameters: DATA["overview"].build(db, parameters)


@pytest.mark.parametrize(
    ("parameters", "verbs"),
    [
        ({}, ["Write", "Survey", "Commit"]),
        ({"rows": "1"}, ["Write"]),
        ({"rows": "many"}, ["Write", "Survey", "Commit"]),
        ({"session": "late"}, ["Write", "Survey"]),
        ({"subagent": "Explore"}, ["Survey"]),
        ({"gate": "review"}, ["Commit"]),
        ({"problem": "blocked"}, ["Commit"]),
        ({"problem": "failed_subagent"}, ["Survey"]),
        ({"project": "/home/dev/code/shop", "client": "claude"}, ["Commit"]),
        ({"project": "/home/dev/code/shop", "subagent": "Explore"}, []),
        ({"host": "elsewhere"}, []),
        ({"since": "2024-10-04"}, ["Write", "Survey"]),
        ({"until": "2024-10-02"}, ["Commit"]),
        ({"q": "cart"}, ["Survey", "Commit"]),
        ({"q": "cart", "gate": "review"}, ["Commit"]),
        ({"q": '"(* OR'}, []),
    ],
)
def test_filters(overview, parameters, verbs):
    assert [task.prompt.split()[0] for task in overview(**parameters).recent] == verbs


def test_a_facet_is_counted_under_the_other_filters_only(overview):
    facets = overview(session="early").facets
    assert [(it.value, it.count) for it in facets["session"].values] == [("late", 2), ("early", 1)]
    assert facets["subagent"].values == []


def test_a_floor_makes_every_sum_that_it_joins_a_floor(overview):
    page = overview()
    assert {day: its.tokens_are_floor for day, its in page.days.items()} == {
        "2024-10-02": True,
        "2024-10-04": False,
    }
    assert page.totals.tokens_are_floor and page.totals.cost_is_floor
    assert page.totals.tokens == sum(day.tokens for day in page.days.values())


def test_a_task_is_ranked_with_its_subagents(overview):
    dearest = overview(session="late").costliest[0]
    assert (dearest.prompt, dearest.failed_subagents) == ("Survey the cart.", 1)
