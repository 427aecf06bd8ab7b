"""The price list is a package that is upgraded, and can break, apart from this one."""

import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from agent_record.sync.run import ingest
from tests.support import ClaudeSession, rows

COSTS = "select cost from tasks order by at"


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A copy of genai-prices, which is imported in its place."""
    original = Path(find_spec("genai_prices").origin).parent
    loaded = {name: module for name, module in sys.modules.items() if "genai_prices" in name}
    for name in loaded:
        del sys.modules[name]
    copy = shutil.copytree(original, tmp_path / "site" / "genai_prices")
    monkeypatch.syspath_prepend(copy.parent)
    yield copy
    for name in [name for name in sys.modules if "genai_prices" in name]:
        del sys.modules[name]
    sys.modules.update(loaded)


def append(file, text):
    file.write_text(file.read_text("utf-8") + text, "utf-8")


def test_an_upgrade_under_a_running_process_gives_the_new_rates(home, tmp_path, package):
    db = tmp_path / "record.db"
    ClaudeSession(home).turn("First.")
    ingest(db, [home])
    ((before,),) = rows(db, COSTS)
    data = package / "data.py"
    data.write_text(data.read_text("utf-8").replace("Decimal('15')", "Decimal('150')"), "utf-8")
    (package / "moved.py").write_text("")
    append(data, "\nfrom . import moved\n")
    assert ingest(db, [home]).problems == []
    assert rows(db, COSTS)[0][0] > before


def test_a_broken_price_list_costs_only_prices_until_it_is_mended(home, tmp_path, package):
    db = tmp_path / "record.db"
    session = ClaudeSession(home).turn("First.")
    ingest(db, [home])
    (known,) = rows(db, COSTS)
    append(package / "data.py", "\nimport needed_by_prices\n")
    session.prompt("Second.")
    session.say("Done.", model="claude-opus-4-5")
    for _ in range(2):
        ((what, cause),) = ingest(db, [home]).problems
        assert (what, "needed_by_prices" in cause) == ("genai-prices", True)
        assert rows(db, COSTS) == [known, (None,)]
    (package.parent / "needed_by_prices.py").write_text("")
    assert ingest(db, [home]).problems == []
    assert rows(db, "select count(cost) from tasks") == [(2,)]


def test_the_package_is_not_imported_once_rates_and_their_lack_are_stored(home, tmp_path):
    db = tmp_path / "record.db"
    session = ClaudeSession(home).turn("First.")
    session.say("Done.", model="mock-1")
    ingest(db, [home])
    session.turn("Second.")
    code = f"""
import sys, pathlib
from agent_record.sync.run import ingest
assert ingest(pathlib.Path({str(db)!r}), [pathlib.Path({str(home)!r})]).tasks == 2
assert "genai_prices" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
    assert rows(db, "select count(cost) from tasks") == [(2,)]
