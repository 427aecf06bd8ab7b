"""Whatever becomes of a file, the record loses no row and doubles none."""

import gzip
import os
import shutil

import pytest

from agent_record.compression import zstd
from tests.support import RECORDED, ClaudeSession, ingest_home, rows, tables

GONE = ("source_gone",)


class Home:
    def __init__(self, folder):
        self.folder, self.db = folder, folder.parent / "record.db"
        self.session = session = ClaudeSession(folder).turn("Add a column.")
        session.prompt("Survey the cart.")
        call = session.call("Agent", subagent_type="Explore")
        self.child = session.subagent("a1234567", call).turn("Look.", reply="Two files.")
        session.at = self.child.at
        session.result(call)
        self.log = session.log_gate("commit")
        session.log_gate("commit")
        session.say("Surveyed.")
        self.files = {
            "transcript": session.path,
            "subagent": self.child.path,
            "metadata": self.child.path.with_suffix(".meta.json"),
            "hook log": self.log,
        }

    def grow(self):
        self.session.turn("Rename the module.").log_gate("push", "allow")
        self.child.turn("Look again.")

    def ingest(self):
        return tables(ingest_home(self.folder, self.db), GONE)


def compress(module, suffix):
    def fate(path):
        path.with_name(path.name + suffix).write_bytes(module.compress(path.read_bytes()))
        path.unlink()

    return fate


def replace_with_same(path):
    shutil.copy(path, path.with_name("new"))
    os.replace(path.with_name("new"), path)


def keep_lines(chosen):
    return lambda path: path.write_bytes(b"".join(path.read_bytes().splitlines(True)[chosen]))


FATES = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "head dropped": keep_lines(slice(1, None)),
    "tail dropped": keep_lines(slice(None, -1)),
    "respaced": lambda path: path.write_bytes(path.read_bytes().replace(b'": ', b'":')),
    "replaced": replace_with_same,
    "renamed": lambda path: path.rename(path.with_name(f"copy of {path.name}")),
    "zst": compress(zstd, ".zst"),
    "gz": compress(gzip, ".gz"),
}


@pytest.mark.parametrize("fate", FATES)
@pytest.mark.parametrize("file", ["transcript", "subagent", "metadata", "hook log"])
def test_no_row_is_lost_or_doubled_even_when_the_file_grows_again(file, fate, tmp_path):
    harmed, intact = Home(tmp_path / "a" / "home"), Home(tmp_path / "b" / "home")
    before = harmed.ingest()
    FATES[fate](harmed.files[file])
    assert harmed.ingest() == before
    harmed.grow()
    intact.grow()
    assert harmed.ingest() == intact.ingest()


@pytest.mark.parametrize("source", RECORDED, ids=lambda h: h.name)
def test_a_whole_home_deleted_and_restored(source, tmp_path):
    home, db = shutil.copytree(source, tmp_path / "home"), tmp_path / "record.db"
    before = tables(ingest_home(home, db))
    for path in [each for each in home.rglob("*") if each.is_file()]:
        path.unlink()
    assert tables(ingest_home(home, db), GONE) == before
    assert rows(db, "select 1 from gaps where kind = 'source_gone'")
    shutil.copytree(source, home, dirs_exist_ok=True)
    assert tables(ingest_home(home, db)) == before


def test_a_deleted_file_leaves_a_gap_and_a_moved_one_does_not(tmp_path):
    home = Home(tmp_path / "home")
    home.ingest()
    home.child.path.unlink()
    moved = home.session.path.parent.with_name("elsewhere")
    moved.mkdir()
    home.session.path.rename(moved / home.session.path.name)
    home.ingest()
    gone = rows(home.db, "select subagent from gaps where kind = 'source_gone'")
    assert gone == [(f"a1234567@{home.session.id}",)]


def test_another_session_under_the_same_name(tmp_path):
    first, db = ClaudeSession(tmp_path / "home").turn("First."), tmp_path / "record.db"
    ingest_home(tmp_path / "home", db)
    second = ClaudeSession(tmp_path / "other", "two").turn("Second.").turn("Third.")
    os.replace(second.path, first.path)
    ingest_home(tmp_path / "home", db)
    assert rows(db, "select session, prompt from tasks order by prompt") == [
        (first.id, "First."), (second.id, "Second."), (second.id, "Third."),
    ]  # fmt: skip


def test_an_edit_that_keeps_the_length_does_not_replace_what_was_stored(tmp_path):
    home = Home(tmp_path / "home")
    before = home.ingest()
    path = home.session.path
    path.write_bytes(path.read_bytes().replace(b"Add a column.", b"Xxx x xxxxxx."))
    assert home.ingest() == before


@pytest.mark.parametrize("how", ["folder away", "dangling link", "unreadable"])
def test_a_folder_out_of_reach_is_not_a_deletion(how, tmp_path, monkeypatch):
    home = Home(tmp_path / "home")
    before = tables(ingest_home(home.folder, home.db))
    project = home.session.path.parent
    if how == "folder away":
        project.parent.rename(tmp_path / "unplugged")
    elif how == "dangling link":
        project.rename(tmp_path / "unplugged")
        project.symlink_to(tmp_path / "nowhere")
    else:  # by patching, since a mode does not stop root
        for name in ("scandir", "stat"):
            monkeypatch.setattr(os, name, refusing(getattr(os, name), str(project)))
    assert tables(ingest_home(home.folder, home.db)) == before


def refusing(function, folder):
    def refuse(path, **options):
        if os.fsdecode(path).startswith(folder):
            raise PermissionError(13, "Permission denied")
        return function(path, **options)

    return refuse


def halves(path):
    lines = path.read_bytes().splitlines(True)
    return b"".join(lines[: len(lines) // 2]), b"".join(lines[len(lines) // 2 :])


@pytest.mark.parametrize("source", RECORDED, ids=lambda home: home.name)
def test_every_file_loses_its_first_half(source, tmp_path):
    home, db = shutil.copytree(source, tmp_path / "home"), tmp_path / "record.db"
    before = tables(ingest_home(home, db))
    for path in home.rglob("*.jsonl"):
        path.write_bytes(halves(path)[1])
    assert tables(ingest_home(home, db), GONE) == before


@pytest.mark.parametrize("is_seen_empty", [True, False])
@pytest.mark.parametrize("source", RECORDED, ids=lambda home: home.name)
def test_every_file_is_emptied_halfway_and_its_client_writes_on(source, is_seen_empty, tmp_path):
    home, db = shutil.copytree(source, tmp_path / "home"), tmp_path / "record.db"
    stages = {path: (halves(path)[0], b"", halves(path)[1]) for path in home.rglob("*.jsonl")}
    for stage in (0, 1, 2) if is_seen_empty else (0, 2):
        for path, contents in stages.items():
            path.write_bytes(contents[stage])
        ingest_home(home, db)
    assert tables(db, GONE) == tables(ingest_home(source, tmp_path / "cold.db"))


def test_a_transcript_that_is_emptied_keeps_its_project(tmp_path):
    session = ClaudeSession(tmp_path).turn("First.")
    db = ingest_home(tmp_path, tmp_path / "record.db")
    session.path.write_bytes(b"")
    session.prompt("Second.", cwd="/home/dev/shop/src")
    ingest_home(tmp_path, db)
    assert rows(db, "select distinct project from tasks") == [("/home/dev/shop",)]
