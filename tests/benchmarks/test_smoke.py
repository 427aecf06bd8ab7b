import re
import subprocess
import sys

from agent_record.api import QUERIES
from tests.benchmarks.bench import CHECKOUT


def benchmark(work, *suites):
    options = ("--work", work, "--mb", "1", "--runs", "1", "--only", *suites)
    command = [sys.executable, "-m", "tests.benchmarks", *options]
    # An empty PATH hides any installed peer.
    return subprocess.run(command, cwd=CHECKOUT, env={"PATH": ""}, capture_output=True, text=True)


def test_a_tiny_run_prints_its_tables_and_a_wrong_result_fails_it(tmp_path):
    done = benchmark(tmp_path, "ingest", "queries")

    assert done.returncode == 0, done.stdout + done.stderr
    right = re.findall(r"^\| ([\w ]+) \| agent-record \|.* right \|$", done.stdout, re.M)
    assert right == ["Cold", "Nothing changed", "Two lines appended"]
    assert done.stdout.count("\n| query ") == len(QUERIES)
    assert re.search(r"largest process \| .* \| under 150 MB \| (met|missed) \|", done.stdout)
    assert "against agentsview | - | at least 12 times | not measured |" in done.stdout

    next(tmp_path.glob("inputs/*/.claude/projects/*/*.jsonl")).unlink()
    again = benchmark(tmp_path, "queries")

    assert again.returncode == 1
    assert "**Wrong result:** sessions of" in again.stdout
    assert "Making" not in again.stderr
