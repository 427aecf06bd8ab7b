import gzip
from pathlib import Path

import pytest

from agent_record.store.files import FORMAT_VERSION
from tests.support import rows

FIXTURES = Path(__file__).parents[1] / "store" / "formats"


@pytest.mark.parametrize("immutable", [False, True])
@pytest.mark.parametrize("fixture", ["format-1", "format-1-snapshot"])
async def test_a_released_versions_file_is_served_whole(fixture, immutable, serve, other, tmp_path):
    old = tmp_path / "old.db"
    old.write_bytes(before := gzip.decompress((FIXTURES / f"{fixture}.db.gz").read_bytes()))
    tasks = rows(old, "select session, task from tasks")
    client = await (serve(other, immutables=[str(old)]) if immutable else serve(old))
    for session, task in tasks:
        asked = {"session": session, "task": task}
        assert (await client.get("/old/-/agent-record/trace.json", params=asked)).status_code == 200
        assert (await client.get("/old/trace.json?_shape=array", params=asked)).status_code == 200
    assert len((await client.get("/old/tasks.json?_shape=array")).json()) == len(tasks)
    if immutable or "snapshot" in fixture:
        assert old.read_bytes() == before
    else:
        assert rows(old, "pragma user_version") == [(FORMAT_VERSION,)]
