import re
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]


def test_each_line_of_datasette_is_accepted_from_the_version_that_ci_tries():
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    [accepted] = [each.specifier for each in map(Requirement, needs) if each.name == "datasette"]
    stable, alpha = re.findall(r" ==([\d.]+[.a])(\d+)", (ROOT / ".ci/run").read_text("utf-8"))
    for line, lowest in (stable, alpha):
        versions = [f"{line}{number}" for number in range(int(lowest) + 1)]
        assert list(accepted.filter(versions, prereleases=True)) == versions[-1:]
    assert list(accepted.filter(["0.64.8", "0.66", "1.0", "1.1", "2.0"])) == []
    assert not accepted.prereleases
