import pytest

from agent_record.facts import AnyFact, Call, Thread, declared
from agent_record.share.levels import Texts
from agent_record.text.capping import Masked
from agent_record.text.prepare import protect
from tests.share.support import shared_rows, snapshot, snapshot_bytes
from tests.support import ClaudeSession, ingest_home, rows


def test_every_field_of_a_fact_is_decided():
    """Give a new field one of the types at the top of facts.py, or snapshots will lack it."""
    undecided = [
        f"{holder.__name__}.{field.name}"
        for holder in (*AnyFact.__args__, Thread)
        for field in declared(holder)
        if field.shared is None
    ]
    assert undecided == []


def test_a_column_or_table_that_the_user_added_is_private(small, tmp_path):
    rows(small, "alter table tasks add column mood text not null default 'grumpy'")
    rows(small, "create table notes as select 'grumpy'")
    assert b"grumpy" not in snapshot_bytes(snapshot(small, tmp_path / "part.db", "--text", "full"))


def test_a_field_that_declares_nothing_is_masked_capped_and_private():
    class Later(Call):
        note: str | None = None
        size: int = 0

    call = Later("key", 1, "id", "Bash", note=f"PASSWORD=hunter2Swordfish {'. ' * 5000}", size=3)
    protect(call, Masked())
    assert "hunter2" not in call.note
    assert len(call.note) <= 2048
    Texts("full", str).restrict(call)
    assert call == Later("key", 1, "id", "Bash")


@pytest.mark.parametrize(
    ("level", "task", "command", "gate", "subagent"),
    [
        ("none", (None, None, None), (None, None), (None, None), (None, None, None)),
        (
            "brief",
            ("~/shop", "Fix the cart", None),
            (None, "Exit code 2"),
            ("~/shop", "not reviewed"),
            ("Look around", None, "~/shop/cart.py"),
        ),
        (
            "full",
            ("~/shop", "Fix the cart", "Fixed."),
            ("make test", "Exit code 2\nno rule"),
            ("~/shop", "not reviewed"),
            ("Look around", "Find the cart", "~/shop/cart.py"),
        ),
    ],
)
def test_what_each_level_shows(small, level, task, command, gate, subagent):
    def shown(sql):
        (row,) = shared_rows(small, sql, text=level)
        return row

    assert shown("select project, prompt, reply from tasks") == task
    assert shown("select detail, error from steps where name = 'Bash'") == command
    assert shown("select repo, code from steps where gate = 'commit'") == gate
    assert subagent == shown(
        "select title, brief, target from sessions join steps on subagent = sessions.id"
        " where name = 'Read'"
    )
    assert shown(
        "select count(host) from (select host from sessions union select host from tasks)"
    ) == (0,)


def test_brief_shows_the_head_of_opening_prompts_only(home, tmp_path):
    ClaudeSession(home).turn("long " * 100).turn("no, the other one")
    db = ingest_home(home, tmp_path / "record.db")
    assert shared_rows(db, "select kind, text from prompts order by at") == [
        ("task", "long " * 40 + "…"),
        ("correction", None),
    ]


def test_a_damaged_line_is_placed_without_its_file(home, tmp_path):
    session = ClaudeSession(home).turn("One")
    session.write(b"{broken\n")
    session.turn("Two")
    db = ingest_home(home, tmp_path / "record.db")
    sql = "select detail from gaps where kind = 'unreadable_line'"
    assert shared_rows(db, sql) == [(None,)]
    assert shared_rows(db, sql, text="full") == [
        ("line 5: it is cut off, or is not a JSON object",)
    ]
