"""What a long history must not slow: the first page, one changed session and one hook line."""

import json
import shutil
import sqlite3
import statistics
import time
from contextlib import closing, contextmanager
from functools import partial
from urllib.request import ProxyHandler, build_opener

from agent_record.times import to_iso
from tests.benchmarks.checks import require_equal, totals
from tests.benchmarks.growing import GrowingHome
from tests.benchmarks.newer_clients import OpenCode
from tests.benchmarks.processes import Run, in_turn, median, run, serving
from tests.benchmarks.programs import AGENT_RECORD, record_in
from tests.benchmarks.report import Target, ratio, table
from tests.benchmarks.transcript import PROJECT, Clock

LINES_IN_A_SESSION = 100


def measure(bench):
    for part in (first_page, long_session, database, hook_log):
        yield from part(bench)


def first_page(bench):
    tiny = bench.home("make_shapes", "tiny_files", bench.scaled(20_000))
    yield from first_pages(bench, {"The corpus": bench.corpus(), "Tiny files": tiny})


def first_pages(bench, histories):
    homes = {"The sample": (bench.folder(), "--demo")}
    homes |= {name: (home,) for name, home in histories.items()}
    rounds = [[until_tasks(bench, *given) for given in homes.values()] for _ in range(bench.runs)]
    demo, *others = seconds = [statistics.median(each) for each in zip(*rounds, strict=True)]
    table(
        "From `serve` until the overview has tasks",
        ("History", "s"),
        zip(homes, seconds, strict=True),
    )
    yield Target("First page, against the sample's", max(others) / demo, "at most", 1.5, "times")


def until_tasks(bench, home, *options):
    command = [AGENT_RECORD, "serve", "--no-open", "--port", 0, "--db", record_in(bench.folder())]
    started = time.perf_counter()
    with serving([*command, *options], home) as server:
        url = f"{server.origin}/record/-/agent-record/overview.json"
        with build_opener(ProxyHandler({})).open(url) as response:
            require_equal("tasks shown", bool(json.load(response)["recent"]), True)
        return time.perf_counter() - started


def long_session(bench):
    rows, ours, agentsview = [], bench.ours, bench.agentsview
    for tasks in (bench.scaled(200), bench.scaled(4000)):
        growing = GrowingHome(bench.home("make_shapes", "long_session", tasks), bench.folder())
        stores = {each: bench.folder() for each in (ours, agentsview) if each}
        jobs = {each: partial(each.read, growing.home, store) for each, store in stores.items()}
        in_turn(1, jobs)
        rounds = []
        for _ in range(bench.short_runs):
            growing.add_task()
            rounds.append(in_turn(1, jobs))
        ours.judge(growing.home, stores[ours], "", growing.added_calls)
        runs = {each.name: median([one[each] for one in rounds]) for each in jobs}
        trace = ["query", "trace", growing.transcript.stem, "--db", record_in(stores[ours])]
        runs["query trace"] = run([AGENT_RECORD, *trace], growing.home)
        rows.append((tasks, runs))
    figures = [(tasks, name, *each.figures) for tasks, runs in rows for name, each in runs.items()]
    table("One task appended to a session", ("Tasks", "Program", *Run.COLUMNS), figures)
    (_, short), (_, long) = rows
    for name in (ours.name, "query trace"):
        growth = long[name].cpu / short[name].cpu
        yield Target(f"The long session against the short: {name}", growth, "at most", 1.5, "times")
    speed = ratio(agentsview and long[agentsview.name].wall, long[ours.name].wall)
    yield Target("The long session: speed against agentsview", speed, "at least", 2, "times")


def database(bench):
    made = bench.home("other_clients", "--client", "opencode", "--mb", bench.scaled(1000))
    home, store, ours = shutil.copytree(made, bench.folder() / "home"), bench.folder(), bench.ours
    runs = {"Cold": ours.read(home, store), "Nothing changed": ours.read(home, store)}
    ours.judge(home, store, "")
    session = OpenCode(home, Clock(seed=0))
    session.prompt("Run the tests.")
    for calls in (1, 2):
        session.run("make test")
        session.save()
        runs["One session changed"] = ours.read(home, store)
        ours.judge(home, store, "", added_calls=calls)
    name = f"An OpenCode database of {totals(home)['bytes'] / 1e6:,.0f} MB"
    table(name, ("Work", *Run.COLUMNS), [(work, *run.figures) for work, run in runs.items()])
    share = runs["One session changed"].cpu / runs["Cold"].cpu
    yield Target("One changed session in it, against all", share, "at most", 0.1, "times")


def hook_log(bench):
    rows = []
    for lines in (bench.scaled(1000), bench.scaled(1_000_000)):
        home, store = bench.folder(), bench.folder()
        log = home / ".claude/plugins/data/gates/events.jsonl"
        log.parent.mkdir(parents=True)
        with log.open("w") as file:
            file.writelines(map(gate_line, range(lines)))
        bench.ours.read(home, store)
        # An open reader keeps the WAL, whose size is then all that the ingest wrote.
        with reading(record_in(store)), log.open("a") as file:
            print(gate_line(lines), end="", file=file, flush=True)
            run = bench.ours.read(home, store)
            written = sum(path.stat().st_size for path in store.glob("*-wal")) / 1000
        rows.append((lines, *run.figures, written))
    table("One line appended to a hook log", ("Lines", *Run.COLUMNS, "KB written"), rows)
    growth = rows[1][-1] / rows[0][-1]
    yield Target("What that writes, the long log against the short", growth, "at most", 2, "times")


def gate_line(number):
    line = {
        "v": 1, "ts": to_iso(1_790_000_000_000 + 1000 * number), "event": "gate",
        "session": f"session-{number // LINES_IN_A_SESSION}", "agent": None, "cwd": PROJECT,
        "gate": "commit", "decision": "allow", "reason": "pass", "repo": PROJECT,
    }  # fmt: skip
    return f"{json.dumps(line)}\n"


@contextmanager
def reading(db):
    with closing(sqlite3.connect(db)) as connection:
        connection.execute("begin")
        connection.execute("select 1 from _sources").fetchall()
        yield
