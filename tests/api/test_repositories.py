"""A repository is one, whatever folders it was checked out in."""

import pytest

from agent_record.api import ask
from agent_record.api.pages import DATA
from tests.api.records import T0, at

SHOP, FORK = "github.com/acme/shop", "github.com/bo/workshop"
REQUEST = f"https://{SHOP}/pull/7"


@pytest.fixture
def db(made):
    places = {
        "a": (SHOP, "main", 1),
        "b": (SHOP, "fix", 2),
        "c": (SHOP, "fix", 4),
        "d": (FORK, "fix", 8),
    }
    for session, (repository, branch, cost) in places.items():
        made.session(session, tasks=())
        where = {"project": f"/home/{session}/cli", "repository": repository, "branch": branch}
        made.task(session, "t", 1, cost=cost, at=at(cost), **where)
        made.add(
            "changes", session=session, task="t", step=session, at=at(cost), path="src/cart.py"
        )
    made.add("commits", session="b", task="t", step="b", at=T0, hash="abc1234")
    made.add("pull_requests", session="c", task="t", step="c", at=at(9), url=REQUEST)
    return made.db


def answer(db, name, columns, **given):
    result = ask(db, name, given)
    places = [result.columns.index(column) for column in columns.split()]
    return [tuple(row[place] for place in places) for row in result.rows]


@pytest.mark.parametrize(
    ("given", "sessions"),
    [
        ({"repository": "shop"}, "cba"),
        ({"repository": "sho"}, "dcba"),
        ({"repository": SHOP, "branch": "fix"}, "cb"),
    ],
)
def test_queries_and_the_overview_choose_alike(db, given, sessions):
    assert "".join(it for (it,) in answer(db, "costliest_tasks", "session", **given)) == sessions
    assert "".join(it.session for it in DATA["overview"].build(db, given).recent) == sessions


def test_a_file_is_one_in_every_checkout(db):
    assert answer(db, "files_changed", "repository tasks", q="CART") == [(SHOP, 3), (FORK, 1)]
    history = answer(db, "file_history", "session", path="src/cart.py", repository=SHOP)
    assert history == [("c",), ("b",), ("a",)]


def test_cost_by_branch_and_by_pull_request(db):
    assert answer(db, "cost_by_branch", "repository branch tasks cost") == [
        (FORK, "fix", 1, 8),
        (SHOP, "fix", 2, 6),
        (SHOP, "main", 1, 1),
    ]
    assert answer(db, "cost_by_pull_request", "url tasks cost session") == [(REQUEST, 2, 6, "c")]


def test_a_task_that_served_two_pull_requests_is_not_counted_twice(db, made):
    made.add("pull_requests", session="c", task="t", at=at(9), url=f"{REQUEST}0")
    assert answer(db, "cost_by_pull_request", "cost shared_tasks") == [(4, 1), (2, 1)]


@pytest.mark.parametrize(("text", "count"), [("abc", 1), ("ABC1234" + "0" * 33, 1), ("bc1", 0)])
def test_a_commit_is_found_by_a_shorter_or_longer_hash(db, text, count):
    assert len(answer(db, "commits_made", "hash", q=text)) == count
