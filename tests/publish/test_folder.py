"""Putting a site into a folder: republishing, other people's files, and failures."""

import json
import os

import pytest

from agent_record.errors import UserError
from datasette_agent_record.publish.folder import MANIFEST, put_site
from datasette_agent_record.publish.site import exceeded_limits
from tests.publish.command import files_in

OLD = {"r/data/old": b"old", "r/gone/index.html": b"gone", "index.html": b"1", "r/site": b"old"}
NEW = {"r/data/new": b"new", "index.html": b"2", "r/site": b"new"}


def site_in(folder):
    return {path: content for path, content in files_in(folder).items() if path != MANIFEST}


@pytest.fixture
def folder(tmp_path):
    put_site(tmp_path / "site", OLD, ())
    return tmp_path / "site"


def test_publishing_again_removes_only_its_own_old_files(folder):
    (folder / "CNAME").write_bytes(b"theirs")
    (folder / "r/data/notes").write_bytes(b"theirs")

    assert put_site(folder, NEW, ()).removed == 2
    assert site_in(folder) == NEW | {"CNAME": b"theirs", "r/data/notes": b"theirs"}
    assert not (folder / "r/gone").exists()


@pytest.mark.parametrize("path", ["r/data/new", "r/site", "r/data/old"])
def test_a_file_written_or_changed_by_another_stops_the_run(folder, path):
    (folder / path).write_bytes(b"theirs")
    before = files_in(folder)

    with pytest.raises(UserError, match=path):
        put_site(folder, NEW, ())
    assert files_in(folder) == before


def test_an_optional_file_of_another_stays_theirs(folder):
    (folder / "index.html").write_bytes(b"theirs")

    for _ in range(2):
        assert put_site(folder, NEW, {"index.html"}).left_alone == ["index.html"]
        assert site_in(folder) == NEW | {"index.html": b"theirs"}


def test_nothing_is_written_through_a_link(tmp_path):
    for name in ("site", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "site/r").symlink_to(tmp_path / "elsewhere")

    with pytest.raises(UserError):
        put_site(tmp_path / "site", NEW, ())
    assert files_in(tmp_path) == {}


def test_a_manifest_cannot_claim_a_file_outside_the_folder(folder):
    (folder.parent / "outside").write_bytes(b"old")
    manifest = json.loads((folder / MANIFEST).read_text())
    manifest["files"]["../outside"] = manifest["files"]["r/data/old"]
    (folder / MANIFEST).write_text(json.dumps(manifest))

    with pytest.raises(UserError):
        put_site(folder, NEW, ())
    assert (folder.parent / "outside").exists()


def test_a_damaged_manifest_is_refused(folder):
    (folder / MANIFEST).write_text("{")
    with pytest.raises(UserError, match="damaged"):
        put_site(folder, NEW, ())


@pytest.mark.parametrize("failing", range(4))
def test_a_failed_run_leaves_the_old_site_whole(folder, monkeypatch, failing):
    before, replace, moves = files_in(folder), os.replace, iter(range(99))

    def replace_or_fail(source, target):
        if next(moves) == failing:
            raise OSError("No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_or_fail)
    with pytest.raises(OSError, match="No space"):
        put_site(folder, NEW, ())
    assert files_in(folder) == before


@pytest.mark.parametrize("moves", range(1, 5))
def test_the_run_after_a_killed_one_clears_up(folder, monkeypatch, moves):
    replace, states = os.replace, []

    def replace_and_note(source, target):
        replace(source, target)
        states.append(files_in(folder))

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace_and_note)
        put_site(folder, NEW, ())
    killed = folder.with_name("killed")
    for path, content in states[moves - 1].items():
        (killed / path).parent.mkdir(parents=True, exist_ok=True)
        (killed / path).write_bytes(content)

    put_site(killed, {"r/site": b"third"}, ())
    assert site_in(killed) == {"r/site": b"third"}


@pytest.mark.parametrize(
    ("sizes", "limits"),
    [
        ([1] * 20_000, []),
        ([1] * 20_001, ["Cloudflare Pages' limit of 20,000 files"]),
        ([26 * 2**20], ["Cloudflare Pages' limit of 25 MiB a file"]),
        ([2 * 10**7] * 51, ["GitHub Pages' limit of 1 GB a site"]),
    ],
)
def test_host_limits(sizes, limits):
    assert exceeded_limits(sizes) == limits


def test_a_strangers_file_in_the_staging_folder_stops_the_run(tmp_path):
    (tmp_path / ".agent-record-staging").mkdir()
    (tmp_path / ".agent-record-staging" / "mine").write_text("Keep.")
    with pytest.raises(UserError, match="staging/mine"):
        put_site(tmp_path, NEW, ())
    assert (tmp_path / ".agent-record-staging" / "mine").read_text() == "Keep."
