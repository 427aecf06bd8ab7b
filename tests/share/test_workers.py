"""A large record is shared with the help of other processes, which must change nothing."""

import os
import subprocess
import sys
from functools import partial

import pytest

from agent_record.errors import UserError
from agent_record.sync.pool import in_a_worker
from tests.share.support import snapshot
from tests.support import tables

IN_WORKERS = """
import os
from agent_record.api.pages import packs
from agent_record.share import snapshot
from agent_record.sync import pool
from {} import {} as main

os.cpu_count = lambda: 2
pool.start_method = lambda: {!r}
snapshot.WORKER_BYTES = packs.STEPS_FOR_A_WORKER = {}
main()
"""
AGENT_RECORD, DATASETTE = ("agent_record.cli", "main"), ("datasette.cli", "cli")


def run_with(program, method, *arguments):
    script = IN_WORKERS.format(*program, method, 1 if method else 10**12)
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_site_is_the_same(method, recorded, tmp_path):
    for way, name in ((None, "alone"), (method, "helped")):
        publish = "publish", "static", recorded, "--content", "-o", tmp_path / name
        done = run_with(DATASETTE, way, *publish)
        assert done.returncode == 0, done.stderr
    assert files_in(tmp_path / "helped") == files_in(tmp_path / "alone")


def test_a_snapshot_is_the_same(recorded, tmp_path):
    output = tmp_path / "helped.db"
    assert not run_with(AGENT_RECORD, "fork", "snapshot", "--db", recorded, "-o", output).returncode
    assert tables(output) == tables(snapshot(recorded, tmp_path / "alone.db"))


def test_a_refusal_in_a_worker_is_shown_and_nothing_is_written(small, tmp_path):
    output = tmp_path / "shared.db"
    choice = "--since", "2099-01-01"
    done = run_with(AGENT_RECORD, "fork", "snapshot", "--db", small, "-o", output, *choice)
    assert done.returncode == 1
    assert done.stderr.startswith("Error [nothing_chosen]")
    assert not output.exists()


def test_a_worker_that_dies_is_not_taken_to_have_finished():
    with pytest.raises(UserError, match="died"):
        list(in_a_worker(partial(map, os._exit, [1])))
