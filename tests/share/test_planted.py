"""Plants what must never be shared, and looks for it in every byte that is."""

import json
import platform
from urllib.parse import quote

import pytest

from agent_record.share.options import LEVELS
from agent_record.store.parts import pack, unpack
from agent_record.times import to_iso
from tests.publish.command import publish, published
from tests.share.support import shared_rows, snapshot, snapshot_bytes
from tests.support import ClaudeSession, ingest_home, rows, run

USER, HOST, STRANGER = "zorblatt", "quuxbook", "wumpuson"
TOKEN = "ghp_" + "Xk29fLq0" * 4 + "Zp7w"
ERROR_BYTES = 4096
PASSWORD = "hunter2Swordfish"
# Each word, with the first level that may show it.
WORDS = {
    "opening": "brief", "target": "brief", "firstline": "brief", "reason": "brief",
    "described": "brief", "tail": "full", "command": "full", "secondline": "full",
    "allowed": "full", "briefed": "full", "report": "full", "reply": "full", "followup": "full",
    "branch": "full", "remark": None, "nickname": None, "subagentchat": None, "copied": None,
    "titled": None, "other": None, "earlier": None, "later": None,
}  # fmt: skip


def word(name):
    return f"xq{name}qx"


@pytest.fixture
def planted(tmp_path, monkeypatch):
    """A record, the choice of one fork's middle task, and what must not go."""
    home = tmp_path / "staff" / USER
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setattr(platform, "node", lambda: f"{HOST}.corp.example")
    other = ClaudeSession(home, "other").turn(word("other"), word("other"), word("other"))
    original = ClaudeSession(home, "original").turn(word("copied"), word("copied"), word("copied"))
    original.write({"type": "custom-title", "customTitle": word("titled")})
    fork = original.fork("fork", forkedFrom={"sessionId": original.id})
    fork.turn(word("earlier"), word("earlier"), word("earlier"))
    since = to_iso(fork.at + 1)
    paths = [
        f"{home}/a", quote(f"{home}/a", safe=""), str(home).replace("/", "-"), f"{USER}@{HOST}",
        f"/home/{STRANGER}/a", rf"C:\Users\{STRANGER}\a", json.dumps(rf"C:\Users\{STRANGER}\a"),
        f"/mnt/c/Users/{STRANGER}", str(other.path), original.id, TOKEN, f"PASSWORD={PASSWORD}",
    ]  # fmt: skip
    plant_task(fork, home, " ".join(paths), paths)
    until = to_iso(fork.at)
    fork.result(fork.call(command=word("followup")))
    fork.say(word("reply"))
    fork.write(b"{broken\n")
    fork.turn(word("later"), word("later"), word("later"))
    db = ingest_home(home, tmp_path / "record.db")
    assert rows(db, "select distinct host from sessions") == [(f"{HOST}.corp.example",)]
    unchosen = "select task from tasks where session != ? or at not between ? and ?"
    never = [
        USER[:5], USER[-5:], HOST, STRANGER[:5], STRANGER[-5:], TOKEN[4:], PASSWORD, other.id,
        original.id, ".jsonl", str(tmp_path),
        *(task for (task,) in rows(db, unchosen, fork.id, since, until)),
    ]  # fmt: skip
    return db, {"sessions": (fork.id,), "since": since, "until": until}, never


def plant_task(session, home, everything, paths):
    # The head ends in the middle of a home folder.
    opening = word("opening").ljust(189, ".")
    session.prompt(f"{opening} /home/{STRANGER}/a {word('tail')} {everything}")
    session.say(word("remark"))
    for path in paths:
        call = session.call("Read", file_path=f"{path} {word('target')}")
        session.result(call, f"{word('firstline')} {path}\n{word('secondline')}", error=True)
    # Ingest cuts the middle out of a long error, here through every part of a home folder.
    for shift in range(len(f"/home/{STRANGER}")):
        edge = "." * (ERROR_BYTES // 2 - 18 + shift)
        error = f"{edge} /home/{STRANGER} {'.' * ERROR_BYTES} /home/{STRANGER} {edge}"
        session.result(session.call(command=f"{word('command')} {everything}"), error, error=True)
    session.log_gate(f"{home}/gate.sh", "deny", f"{word('reason')} {everything}")
    session.log_gate("commit", "allow", f"{word('allowed')} {everything}")
    call = session.call("Agent", description=word("described"), name=word("nickname"), prompt="Go")
    child = session.subagent("a1234567890abcdef", call)
    metadata = {"toolUseId": call, "name": word("nickname")}
    child.path.with_suffix(".meta.json").write_text(json.dumps(metadata))
    child.prompt(f"{word('briefed')} {everything}", gitBranch=word("branch"))
    child.say(word("subagentchat"))
    child.prompt(word("subagentchat"))
    child.say(f"{word('report')} {everything}")
    session.at = child.at
    session.result(call)
    session.prompt(f"no, {word('followup')} {everything}")


def as_site(db, choice, level, folder):
    assert publish(db, folder / "site", *options(choice, level)).exit_code == 0
    return published(folder / "site" / "record" / "data").encode()


def as_snapshot(db, choice, level, folder):
    output = snapshot(db, folder / "part.db", *options(choice, level))
    return snapshot_bytes(output) + (folder / "part.metadata.yml").read_bytes()


def as_otlp(db, choice, level, folder):
    run("export", "otlp", "--db", db, "-o", folder / "spans.jsonl", *options(choice, level))
    return (folder / "spans.jsonl").read_bytes()


def options(choice, level):
    times = ["--since", choice["since"], "--until", choice["until"]]
    return ["--session", *choice["sessions"], *times, "--text", level]


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("share", [as_site, as_snapshot, as_otlp])
def test_nothing_planted_is_shared(planted, tmp_path, share, level):
    db, choice, never = planted
    shared = share(db, choice, level, tmp_path).lower()
    assert [each for each in never if each.lower().encode() in shared] == []
    allowed = {name for name, first in WORDS.items() if first in LEVELS[: LEVELS.index(level) + 1]}
    if share is not as_snapshot:
        allowed.discard("branch")  # a subagent's is in no span or page
    assert {name for name in WORDS if word(name).encode() in shared} == allowed


def test_text_stored_under_older_masking_is_masked_again(small):
    for part, blob in rows(small, "select id, facts from _parts"):
        thread = unpack(blob)
        thread.title = f"Use {TOKEN}"
        rows(small, "update _parts set facts = ? where id = ?", pack(thread).facts, part)
    rows(small, "update _settings set value = 0 where name = 'masking'")
    assert shared_rows(small, "select distinct title from sessions") == [("Use [masked]",)]
