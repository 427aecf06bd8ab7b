"""However a home arrives, its record ends the same."""

import random
import shutil
from pathlib import Path

import pytest

from agent_record.sync.discover import discover
from tests.content.support import all_content
from tests.support import HOMES, RECORDED, ingest_home, tables

ROUNDS = 5
OUTPUT_SUFFIXES = (".txt", ".log", ".out", ".output")


def grow_in_pieces(source, home, db, seed):
    chance = random.Random(seed)
    writes = [[] for _ in range(ROUNDS)]
    for path in sorted(each for each in source.rglob("*") if each.is_file()):
        size = path.stat().st_size
        # Long output is saved before the line that names it.
        if path.suffix in OUTPUT_SUFFIXES or path.parent.name == "tool-output":
            writes[0].append((path, size))
            continue
        rounds = sorted(chance.sample(range(ROUNDS), chance.randint(1, ROUNDS)))
        cuts = [*sorted(chance.randint(0, size) for _ in rounds[1:]), size]
        for number, cut in zip(rounds, cuts, strict=True):
            writes[number].append((path, cut))
    home.mkdir()
    for round_of_writes in writes:
        for path, cut in round_of_writes:
            target = home / path.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(path.read_bytes()[:cut])
        ingest_home(home, db)


@pytest.mark.parametrize(
    ("source", "seed"),
    [(home, seed) for home in HOMES for seed in range(4 if home in RECORDED else 1)],
    ids=lambda value: getattr(value, "name", value),
)
def test_files_cut_at_any_byte_and_grown_in_any_order(source, seed, tmp_path):
    grow_in_pieces(source, tmp_path / "home", tmp_path / "pieces.db", seed)
    assert tables(tmp_path / "pieces.db") == tables(ingest_home(source, tmp_path / "cold.db"))
    assert all_content(tmp_path / "pieces.db") == all_content(tmp_path / "cold.db")


@pytest.mark.parametrize("source", RECORDED, ids=lambda home: home.name)
def test_files_named_one_at_a_time_in_any_order(source, tmp_path):
    paths = sorted(discover([source]).files)
    random.Random(1).shuffle(paths)
    for path in paths:
        ingest_home(Path(path), tmp_path / "singly.db")
    assert tables(tmp_path / "singly.db") == tables(ingest_home(source, tmp_path / "cold.db"))


SAVED = {
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
    "no final newline": lambda data: data.rstrip(b"\n"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("source", RECORDED, ids=lambda home: home.name)
def test_files_as_people_save_them(source, saved, tmp_path):
    home = shutil.copytree(source, tmp_path / "copie de données (1)")
    for path in [*home.rglob("*.jsonl"), *home.rglob("*.json")]:
        path.write_bytes(SAVED[saved](path.read_bytes()))
    cold = tables(ingest_home(source, tmp_path / "cold.db"))
    assert tables(ingest_home(home, tmp_path / "saved.db")) == cold


@pytest.mark.parametrize("source", RECORDED, ids=lambda home: home.name)
def test_a_clients_folder_under_another_name(source, tmp_path):
    (folder,) = [path for path in source.iterdir() if path.is_dir()]
    shutil.copytree(folder, tmp_path / "backups" / "old laptop")
    cold = tables(ingest_home(source, tmp_path / "cold.db"))
    assert tables(ingest_home(tmp_path / "backups", tmp_path / "copy.db")) == cold
