"""Content leaves only with --content, for the chosen tasks, and scrubbed."""

import platform
import stat

import pytest

from agent_record.store.content_file import content_path
from agent_record.times import to_iso
from tests.content.support import all_content, stored_bytes
from tests.publish.command import publish, published
from tests.share.support import exported_page, exported_spans, refusal, snapshot
from tests.support import ClaudeSession, ingest_home, rows, run

TOKEN = "ghp_" + "Xk29fLq0" * 4 + "Zp7w"
CONTENT = (b"xqoutput", b"xqdiff", b"xqremark", b"xqthought", b"xqargument")
NEVER = (b"zorblatt", b"quuxbook", TOKEN[4:].encode(), b"xqelse", b".jsonl")


@pytest.fixture
def planted(home, tmp_path, monkeypatch):
    """A record, the options that choose a fork's last task, and what must not go."""
    monkeypatch.setattr(platform, "node", lambda: "quuxbook")
    original = ClaudeSession(home, "original")
    original.cwd = "/home/zorblatt/shop"
    original.prompt("First")
    original.result(original.call(command="ls"), "xqelse")
    original.say("Done.")
    fork = original.fork("fork", forkedFrom={"sessionId": original.id})
    fork.cwd = original.cwd
    fork.prompt("Second")
    fork.result(fork.call(command="ls"), "xqelse")
    fork.say("xqelse")
    since = to_iso(fork.at + 1)
    private = f"/home/zorblatt/a zorblatt on quuxbook {TOKEN} {original.id} {original.path}"
    fork.prompt("Third")
    fork.respond({"type": "thinking", "thinking": f"xqthought {private}"})
    fork.say(f"xqremark {private}")
    fork.result(fork.call(command="ls"), f"{'padding ' * 40_000}xqoutput {private}")
    fork.result(fork.call("mcp__a__b", tree={private: [f"xqargument {private}"]}))
    edit = {"file_path": "/home/zorblatt/shop/a.py", "old_string": private, "new_string": "xqdiff"}
    fork.result(fork.call("Edit", **edit))
    fork.say("Done.")
    db = ingest_home(home, tmp_path / "data" / "record.db")
    return db, ["--session", fork.id, "--since", since], (*NEVER, original.id.encode())


def as_snapshot(db, folder, *options):
    return stored_bytes(snapshot(db, folder / "part.db", *options))


def as_merged(db, folder, *options):
    part = snapshot(db, folder.parent / "part.db", *options, "--content")
    flag = {"--content"}.intersection(options)
    assert run("merge", part, "--db", folder / "team.db", *flag).exit_code == 0
    return stored_bytes(folder / "team.db")


def as_site(db, folder, *options):
    assert publish(db, folder, *options).exit_code == 0
    return published(folder / "record" / "data").encode()


def as_page(db, folder, _, session, __, since, *options):
    ((task,),) = rows(db, "select task from tasks where session = ? and at > ?", session, since)
    run("export", "html", session, "--task", task, "--db", db, "-o", folder / "a.html", *options)
    return exported_page(folder / "a.html").encode()


@pytest.mark.parametrize("share", [as_snapshot, as_merged, as_site, as_page])
def test_it_goes_only_when_asked_for_and_is_scrubbed(planted, tmp_path, share):
    db, choice, never = planted
    shared = share(db, tmp_path / "out", *choice, "--content")
    assert [word for word in (*CONTENT, *never) if word in shared] == list(CONTENT)
    shared = share(db, tmp_path / "plain", *choice, "--text", "full")
    assert [word for word in (*CONTENT, *never) if word in shared] == []


def test_otlp_never_carries_it(planted):
    db = planted[0]
    spans = repr(exported_spans(db, "--text", "full")).encode()
    assert [word for word in CONTENT if word in spans] == []
    assert run("export", "otlp", "--db", db, "-o", "-", "--content").exit_code == 2


@pytest.mark.parametrize("level", ["none", "brief", "full"])
def test_show_with_a_level_prints_what_a_snapshot_holds(planted, level):
    db, (_, session, *_), never = planted
    ((step,),) = rows(db, "select id from steps where name = 'Edit'")
    for words in ([session], ["--step", step]):
        assert "zorblatt" in run("show", *words, "--db", db).output
        shown = run("show", *words, "--db", db, "--text", level, "--format", "json").stdout_bytes
        assert [word for word in (*CONTENT, *never) if word in shown] == []
        assert (b"a.py" in shown) == (level != "none")


def test_a_snapshot_reads_as_the_record_does(home, tmp_path):
    session = ClaudeSession(home).turn("One")
    session.result(session.call(command="make"), "built")
    db = ingest_home(home, tmp_path / "record.db")
    part = snapshot(db, tmp_path / "out" / "part.db", "--content")
    assert all_content(part) == all_content(db)
    assert stat.S_IMODE(content_path(part).stat().st_mode) == 0o600

    snapshot(db, part)
    assert {path.name for path in part.parent.iterdir()} == {"part.db", "part.metadata.yml"}
    assert "not shared" in all_content(part).popitem()[1].absent


def test_a_lower_level_or_a_records_own_content_file_is_refused(planted, tmp_path):
    db, output = planted[0], tmp_path / "part.db"
    command = ("snapshot", "--db", db, "-o", output)
    assert "[content_needs_full_text]" in refusal(*command, "--content", "--text", "brief")
    content_path(output).write_bytes(kept := content_path(db).read_bytes())
    assert "[output_exists]" in refusal(*command)
    assert content_path(output).read_bytes() == kept
