"""One filter chooses the same tasks for every question."""

import pytest

from agent_record.api import QUERIES, Filter, ask
from agent_record.api.pages import DATA
from agent_record.api.projects import one_project
from agent_record.errors import UserError

PROJECTS = {
    "a": "/code/shop",
    "b": "/old/code/shop",
    "c": "/code/workshop",
    "d": "/code/shop-api",
    "e": "C:\\new\\site\\",
}


@pytest.fixture
def db(made):
    for session, project in PROJECTS.items():
        made.session(session, tasks=(), project=project)
        made.task(session, "t", 1, project=project)
        usual = {"responses": 1, "output_is_floor": 0, "cost_is_floor": 0}
        made.add("daily_usage", session=session, day="2026-10-11", model=session, **usual)
    return made.db


@pytest.mark.parametrize(
    ("name", "sessions"),
    [
        ("/code/shop", "a"),
        ("/code/shop/", "a"),
        ("shop", "ab"),
        ("code/shop", "ab"),
        ("old\\code\\shop", "b"),
        ("sho", "abcd"),
        ("C:/new/site", "e"),
        ("site", "e"),
        ('["shop', ""),
        ("%", ""),
    ],
)
def test_a_project_is_its_path_else_its_end_else_text_in_it(db, name, sessions):
    given = {"project": name}
    as_datasette_runs_it = db.execute(
        QUERIES["recent_sessions"].sql, QUERIES["recent_sessions"].parameters | given
    )
    answers = (
        [row[0] for row in as_datasette_runs_it],
        [row[0] for row in ask(db, "costliest_tasks", given).rows],
        [row[1] for row in ask(db, "usage_by_day", given).rows],
        [task.session for task in DATA["overview"].build(db, given).recent],
    )
    assert {"".join(sorted(answer)) for answer in answers} == {sessions}
    if len(sessions) == 1:
        assert one_project(db, name, str) == {PROJECTS[sessions]}
    else:
        with pytest.raises(UserError, match="matches" if sessions else "No project"):
            one_project(db, name, str)


def test_several_values_are_each_matched_on_their_own(db):
    given = {"project": ["/code/shop", "work", "site"], "session": ["A", "b", "c"]}
    assert sorted(row[0] for row in ask(db, "costliest_tasks", given).rows) == ["a", "c"]
    assert [task.session for task in DATA["overview"].build(db, given).recent] == ["a", "c"]
    with pytest.raises(UserError, match="one session"):
        ask(db, "trace", given)


@pytest.mark.parametrize(
    ("text", "since", "until"),
    [
        ("2024", "2024-01-01T00:00:00.000Z", "2024-12-31T23:59:59.999Z"),
        ("2024-02", "2024-02-01T00:00:00.000Z", "2024-02-29T23:59:59.999Z"),
        ("20241011", "2024-10-11T00:00:00.000Z", "2024-10-11T23:59:59.999Z"),
        ("2024-10-11 01:30+02:00", "2024-10-10T23:30:00.000Z", "2024-10-10T23:30:59.999Z"),
        ("2024-10-11T09:30:05.120Z", "2024-10-11T09:30:05.120Z", "2024-10-11T09:30:05.120Z"),
    ],
)
def test_a_time_covers_all_that_it_names(text, since, until):
    assert Filter.parse({"since": text, "until": text}) == Filter(since=since, until=until)


@pytest.mark.parametrize(
    ("tz", "day", "since", "until"),
    [
        ("America/Los_Angeles", "2026-10-11", "2026-10-11T07:00", "2026-10-12T06:59"),
        ("Pacific/Auckland", "2026-09-27", "2026-09-26T12:00", "2026-09-27T10:59"),  # 23 hours
        ("America/Santiago", "2026-04-04", "2026-04-04T03:00", "2026-04-05T03:59"),  # 23:00 twice
        ("+05:45", "2026-10-11", "2026-10-10T18:15", "2026-10-11T18:14"),
    ],
)
def test_a_day_is_that_of_its_zone(tz, day, since, until):
    chosen = Filter.parse({"since": day, "until": day, "tz": tz})
    assert (chosen.since[:16], chosen.until[:16]) == (since, until)


@pytest.mark.parametrize("tz", ["Mars/Olympus", "../etc", "America", "+25:00", "a\0"])
def test_an_unknown_zone_is_refused(tz):
    with pytest.raises(UserError, match="is not a value for tz"):
        Filter.parse({"tz": tz})


def test_usage_and_the_overview_go_by_the_zone_s_days_as_its_clocks_change(made):
    made.session("s", tasks=())
    moments = ("2026-07-01T07:30", "2026-11-01T07:30", "2026-11-02T07:30", "2026-11-02T08:30")
    for number, moment in enumerate(moments, 1):
        at = f"{moment}:00.000Z"
        made.task("s", f"t{number}", number, at=at, ended=at)
        made.add("responses", session="s", task=f"t{number}", at=at, output_is_floor=0, cost=1)
    given = {"tz": "America/Los_Angeles"}
    days = {"2026-11-02": 1, "2026-11-01": 2, "2026-07-01": 1}
    assert {row[0]: row[2] for row in ask(made.db, "usage_by_day", given).rows} == days
    overview = DATA["overview"].build(made.db, given)
    assert {day: totals.tasks for day, totals in overview.days.items()} == days


def test_a_query_takes_the_overview_s_client_and_host(made):
    for session, client in zip("abc", ("codex", "claude", "pi"), strict=True):
        made.session(session, tasks=())
        made.task(session, "t", 1, client=client, host=f"{client}-box")
    given = {"client": ["codex", "pi"], "host": ["pi-box", "claude-box"]}
    assert [row[0] for row in ask(made.db, "costliest_tasks", given).rows] == ["c"]


@pytest.mark.parametrize("text", ["garbage", "2026-12-1", "2026-02-30", "2026-10-11T25", "0000"])
@pytest.mark.parametrize("name", ["since", "until"])
def test_the_overview_refuses_a_malformed_time(db, name, text):
    with pytest.raises(UserError, match=f"is not a value for {name}"):
        DATA["overview"].build(db, {name: text})


def test_a_subagent_s_page_has_only_its_own_gaps(made):
    made.session("s")
    for name, parent in (("a@s", None), ("b@s", None), ("c@s", "a@s")):
        made.subagent(name, parent)
    made.add("gaps", session="s", subagent="b@s", task="t", kind="output_floor", count=1)
    made.add("gaps", session="s", subagent="c@s", task="t", kind="unfinished", count=1)
    page = DATA["trace"].build(made.db, {"session": "a@s"})
    assert [gap.kind for gap in page.gaps] == ["unfinished"]
