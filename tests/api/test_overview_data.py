from contextlib import closing

import pytest

from agent_record.api.pages import DATA
from agent_record.sync.upgrade import open_record
from tests.api.scripts import new_home, record_of, start
from tests.support import ClaudeSession, ingest_home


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
    child.unread = 100_000
    child.read("a.py", "b.py")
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


def test_a_session_s_prefix_chooses_its_value_in_the_facet(overview):
    values = overview(session="EAR").facets["session"].values
    assert [(it.value, it.count) for it in values if it.is_chosen] == [("early", 1)]


@pytest.fixture(scope="module")
def wordy(tmp_path_factory):
    home = new_home()
    early = start(home, "early", "shop", days_ago=2)
    early.ask(f"The plan. {'Filler words. ' * 100}Mind the café haystack.")
    early.gated("echo needle", "review", "no_verdict", "Have it reviewed.")
    early.say("Blocked.")
    late = start(home, "late", "deploy")
    late.ask("Say it often.")
    for _ in range(2100):
        late.bash("echo needle")
    with closing(open_record(record_of(home, tmp_path_factory.mktemp("wordy") / "r.db"))) as db:
        yield lambda **parameters: DATA["overview"].build(db, parameters)


def test_a_search_is_filtered_before_it_is_cut(wordy):
    whole, narrowed = wordy(q="needle"), wordy(q="needle", gate="review")
    assert (whole.totals.tasks, whole.hit_count, len(whole.hits)) == (2, 2101, 20)
    assert (narrowed.totals.tasks, [hit.session for hit in narrowed.hits]) == (1, ["early"])


@pytest.mark.parametrize("words", ["the haystack", "CAFE", "mind/the"])
def test_a_match_deep_in_a_long_prompt_is_quoted(wordy, words):
    [hit] = wordy(q=words).hits
    assert "Mind the café haystack" in hit.excerpt


def test_an_invalid_call_is_no_denial(made):
    made.session("s", tasks=())
    made.task("s", "invalid", 1, refused_calls=2, invalid_calls=2)
    made.task("s", "both", 2, refused_calls=2, invalid_calls=1)
    problems = DATA["overview"].build(made.db, {}).facets["problem"].values
    assert {it.value: it.count for it in problems} == {"invalid_call": 2, "refused_call": 1}


def test_pages_count_the_subagents_that_the_timeline_draws(home, tmp_path):
    session = ClaudeSession(home)
    session.prompt("Go.")
    session.subagent("a0000001").turn("Warmup")
    call = session.call("Agent")
    session.at = session.subagent("a0000002", call).turn("Look.").at
    session.result(call)
    with closing(open_record(ingest_home(home, tmp_path / "record.db"))) as db:
        assert db.execute("select count(*) from sessions where id <> root").fetchone() == (2,)
        [task] = DATA["overview"].build(db, {}).recent
        agents = DATA["trace"].build(db, {"session": task.session}).agents
    assert task.subagents == len([agent for agent in agents if agent.subagent]) == 1
