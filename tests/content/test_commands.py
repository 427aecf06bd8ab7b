"""`show` and `grep`."""

import pytest
from markdown_it import MarkdownIt

from agent_record.api.grep import grep
from tests.content.support import ask, ran
from tests.support import ClaudeSession, ingest_home, rows, run


def show(db, *words):
    result = run("show", *words, "--db", db)
    assert result.exit_code == 0, result.output
    return result.stdout


def long_task(session, calls):
    session.prompt("Tidy the shop. " * 200)
    for number in range(calls):
        if number % 5 == 0:
            session.say(f"Now part {number}. " + "It needs care. " * 30)
        command = f"go test ./part{number} " + "-run LongName " * 30
        ran(session, command, "no such part\n" * 50, error=number % 40 == 39)
    session.say("All tidy. " * 300)


def test_a_task_reads_from_top_to_bottom_with_its_subagent_in_place(session, home, db):
    session.prompt("Fix the total.")
    session.say("First, a look.")
    call = session.call("Agent", description="Find it")
    child = session.subagent("a1234567", call)
    child.prompt("Find it.")
    ran(child, "rg total", "no such file", error=True)
    session.at = child.at
    session.result(call, "Not found.")
    session.say("Fixed.")
    text = show(ingest_home(home, db), session.id)
    ((step,),) = rows(db, "select id from steps where detail = 'rg total'")
    wanted = ["2 calls (1 failed)", "> Fix the total.", "“First, a look.”", "- Agent `Find it`"]
    wanted += [f"\n    - Bash `rg total` **failed** `no such file` {step}", "> Fixed."]
    assert [text.index(each) for each in wanted] == sorted(text.index(each) for each in wanted)
    assert "cut" not in text
    alone = show(db, "a1234567")
    assert ("rg total" in alone, "First, a look" in alone) == (True, False)
    assert "## Output\n\n```\nno such file\n```" in show(db, "--step", step[:10])


@pytest.mark.parametrize("calls", [127, 2000])
def test_a_long_task_fits_and_says_what_is_cut(calls, session, home, db):
    long_task(session, calls)
    text = show(ingest_home(home, db), session.id)
    assert len(text.encode()) <= 12_000
    assert all(each in text for each in ("`--full` gives all", "Tidy the shop.", "All tidy."))
    steps = rows(db, "select id, outcome from steps where step = 'tool'")
    missing = [outcome for step, outcome in steps if step not in text]
    assert set(missing) == (set() if calls == 127 else {"ok"})
    assert ("left out" in text) == bool(missing)
    assert show(db, session.id, "--full").count("-run LongName") == 30 * calls


@pytest.mark.parametrize(
    "text",
    [
        "<img src=x>",
        "![a](https://x.example)",
        "\\<b>",
        "` <b> `` [a](b)",
        "```\n<b>",
        "\x1b[2J<b>",
    ],
)
def test_transcript_text_is_neither_markup_nor_a_terminal_code(text, session, home, db):
    session.prompt(f"Say {text}")
    session.say(text)
    ran(session, text, text, error=True)
    session.say(text)
    ((step,),) = rows(ingest_home(home, db), "select id from steps where step = 'tool'")
    for shown in (show(db, session.id), show(db, "--step", step)):
        html = MarkdownIt("commonmark", {"html": True}).render(shown)
        assert not any(each in html for each in ("<img", "<b>", "<a ", "\x1b"))


def test_with_no_prefix_it_is_this_folders_latest_session(home, db, tmp_path, monkeypatch):
    shop = tmp_path / "shop"
    (shop / ".git").mkdir(parents=True)
    (shop / "src").mkdir()
    for at, name, folder in [(1, "old", shop), (2, "new", shop), (3, "other", tmp_path / "shop2")]:
        ClaudeSession(home, name, at=at * 10**12).prompt(f"Task {name}.", cwd=str(folder))
    ingest_home(home, db)
    for folder in (shop, shop / "src"):
        monkeypatch.chdir(folder)
        assert "Task new." in show(db)
    monkeypatch.chdir(tmp_path)
    assert ask(db, "show")["rows"] == []


def test_grep_finds_each_step_once_newest_first(session, home, db):
    session.prompt("Look.")
    first = ran(session, 'echo "Café\nau lait"', "café au lait")
    other = ClaudeSession(home, "other", at=session.at + 5000)
    other.prompt("Look too.")
    other.say("No CAFÉ here.")
    session.at += 60_000
    last = ran(session, "menu", "x" * 500 + " un café\n" + "y" * 500)
    session.fork("fork").turn("Sort the rows.")
    steps = dict(rows(ingest_home(home, db), "select call, id from steps"))
    found = ask(db, "grep", "café")["rows"]
    assert [(row["session"], row["part"]) for row in found] == [
        (session.id, "output"), (other.id, "said"), (session.id, "output"),
    ]  # fmt: skip
    assert [found[0]["step"], found[2]["step"]] == [steps[last], steps[first]]
    assert found[0]["excerpt"] == f"…{'x' * 76} un café {'y' * 79}…"
    assert ask(db, "show", "--step", found[1]["step"])["output"] == "No CAFÉ here."
    assert len(ask(db, "grep", '"café\nau')["rows"]) == 1
    assert len(ask(db, "grep", "café", "--session", other.id)["rows"]) == 1
    assert ask(db, "grep", "café", "--rows", 2)["truncated"]
    assert ask(db, "grep", "caf.")["rows"] == ask(db, "grep", "--nothing")["rows"] == []


def test_grep_prints_a_tables_first_row_before_the_search_goes_on(session, home, db, monkeypatch):
    session.prompt("Look.")
    ran(session, "menu", "tea \u202e")
    ran(session, "menu again", "more tea")
    ingest_home(home, db)
    words = "grep", "tea", "--format", "table", "--db", db
    header, newest, older, _, summary = run(*words).stdout.splitlines()
    assert header.split() == ["at", "session", "task", "step", "name", "part", "excerpt"]
    assert newest.endswith("more tea")
    assert "\u202e" not in older
    assert summary.startswith("2 steps")

    def interrupted(*given):
        yield next(filter(None, grep(*given)))
        raise KeyboardInterrupt

    monkeypatch.setattr("agent_record.cli.grep.grep", interrupted)
    assert run(*words).stdout.splitlines() == [header, newest]
