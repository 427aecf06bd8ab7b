"""The static site, snapshots, merging and OTLP."""

import json
import sys

from tests.benchmarks.checks import check_record, count, require, require_equal
from tests.benchmarks.chromium import chromium, load, timeline_url
from tests.benchmarks.growing import largest_transcript
from tests.benchmarks.processes import Run, median, run, serving
from tests.benchmarks.programs import AGENT_RECORD, DATASETTE
from tests.benchmarks.questions import largest_task, ordinary_task
from tests.benchmarks.report import Target, table


def measure(bench):
    home = bench.corpus()
    db, rows = bench.record(home), []

    def write(work, name, *command):
        """Time a command that ends with the path to write, each time to a new one."""
        outputs = [bench.folder() / name for _ in range(bench.runs)]
        done = median([run([*command, output], output.parent) for output in outputs])
        size = sum(path.stat().st_size for path in outputs[0].parent.rglob("*") if path.is_file())
        rows.append((work, *done.figures, size / 1e6))
        return done, outputs[0]

    published, site = write("publish static", "site", DATASETTE, "publish", "static", db, "-o")
    tasks = f"Published {count(db, 'tasks'):,} tasks"
    require(tasks in published.output, f"expected `{tasks}` in: {published.output}")
    _, snapshot = write("snapshot", "snapshot.db", AGENT_RECORD, "snapshot", "--db", db, "-o")
    check_record(snapshot, home)
    for name, source in (("snapshot", snapshot), ("record", db)):
        _, merged = write(f"merge the {name}", "team.db", AGENT_RECORD, "merge", source, "--db")
        check_record(merged, home)
    _, traces = write("export otlp", "otlp.jsonl", AGENT_RECORD, "export", "otlp", "--db", db, "-o")
    require_equal("spans", spans(traces), count(db, "steps"))
    session = largest_transcript(home).stem
    write("export html", "a.html", AGENT_RECORD, "export", "html", session, "--db", db, "-o")
    write("snapshot --content", "a.db", AGENT_RECORD, "snapshot", "--content", "--db", db, "-o")
    table("Sharing", ("Work", *Run.COLUMNS, "Output MB"), rows)
    yield Target("`publish static`", published.wall, "under", 3, "s")

    chosen = {"An ordinary task": ordinary_task(db), "The largest task": largest_task(db, session)}
    host = [sys.executable, "-u", "-m", "http.server", 0, "--bind", "127.0.0.1"]
    with serving(host, site) as server, chromium(bench.folder()) as browser:
        pages = [
            (name, *load(browser, timeline_url(server.origin, task), bench.runs))
            for name, task in chosen.items()
        ]
    table("The static site, on a host that compresses nothing", ("Page", "Drawn s", "KB"), pages)
    for name, _, kilobytes in pages:
        yield Target(f"{name} on the static site", kilobytes, "under", 300, "KB")


def spans(path):
    with path.open(encoding="utf-8") as lines:
        resources = (each for line in lines for each in json.loads(line)["resourceSpans"])
        return sum(len(scope["spans"]) for each in resources for scope in each["scopeSpans"])
