"""The example in docs/writing-a-reader.md, run as an installed plugin."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

from tests.support import rows

PAGE = Path(__file__).parents[2] / "docs" / "writing-a-reader.md"
BLOCKS = dict(re.findall(r"^```(\w+)\n(.*?)^```$", PAGE.read_text("utf-8"), re.M | re.S))


def install(site):
    """Lay the plugin out as an installer would, from the page's own pyproject.toml."""
    project = tomllib.loads(BLOCKS["toml"])["project"]
    ((group, points),) = project["entry-points"].items()
    ((name, module),) = points.items()
    info = site / f"{module}-{project['version']}.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    (info / "entry_points.txt").write_text(f"[{group}]\n{name} = {module}\n")
    (site / f"{module}.py").write_text(BLOCKS["python"])
    return site / f"{module}.py"


def ingest_with(site, db):
    command = [sys.executable, "-c", "from agent_record.cli import main; main()"]
    environment = {**os.environ, "PYTHONPATH": str(site)}
    subprocess.run([*command, "ingest", "--db", db], env=environment, check=True)


def test_the_example_plugin_is_found_and_reads_a_growing_transcript(home, tmp_path):
    site, db, log = tmp_path / "site", tmp_path / "record.db", home / ".quill/logs/first.jsonl"
    install(site)
    log.parent.mkdir(parents=True)
    lines = BLOCKS["json"].splitlines(keepends=True)
    for count in (2, 4):
        log.write_text("".join(lines[:count]))
        ingest_with(site, db)

    assert rows(db, "select session, client, prompt, reply, input_tokens from tasks") == [
        ("q-81f3", "quill", "Commit the fix.", "It was already committed.", 2500)
    ]
    assert rows(db, "select name, git, ms, outcome, error from steps where step = 'tool'") == [
        ("run", "commit", 500, "failed", "nothing to commit")
    ]


def test_the_example_for_a_database_follows_a_row_that_changes(home, tmp_path):
    site, db, quill = tmp_path / "site", tmp_path / "record.db", home / ".quill/quill.db"
    module = install(site)
    plugin = module.read_text().replace(":QuillReader", ":QuillDatabaseReader")
    module.write_text(plugin.replace('"logs"', '"quill.db"') + BLOCKS["py"])
    quill.parent.mkdir()
    rows(quill, "create table log (session, n, line, updated)")
    for number, line in enumerate(BLOCKS["json"].splitlines()):
        rows(quill, "insert into log values ('q-81f3', ?, ?, 1)", number, line)
    ingest_with(site, db)
    rows(quill, "update log set line = replace(line, 'already', 'since'), updated = 2")
    ingest_with(site, db)
    assert rows(db, "select reply, calls from tasks") == [("It was since committed.", 1)]
