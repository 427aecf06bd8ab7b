"""The team's server, as docs/datasette.md sets it up."""

import re
from pathlib import Path

import yaml

MANUAL = (Path(__file__).parents[2] / "docs" / "datasette.md").read_text("utf-8")
NGINX_LOCATION = re.search(r"```nginx\n(.*?)```", MANUAL, re.S)[1]


def documented_team():
    return yaml.safe_load(re.search(r"```yaml\n(# team.yml\n.*?)```", MANUAL, re.S)[1])
