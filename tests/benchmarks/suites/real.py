"""Real sessions, from the home that --real names: a cold ingest, and reading content back."""

from functools import partial

from tests.benchmarks.checks import count, require
from tests.benchmarks.processes import Run, in_turn, run
from tests.benchmarks.programs import WithoutContent, record_in
from tests.benchmarks.report import Target, ratio, table
from tests.benchmarks.suites.ingest import megabytes
from tests.support import rows

LARGEST = "select session, task from tasks order by calls desc limit 1"


def measure(bench):
    home, ours, agentsview = bench.real, bench.ours, bench.agentsview
    if home is None:
        print("\nNot measured: name a home with --real.")
        return
    programs = [each for each in (ours, WithoutContent(), agentsview) if each]
    runs = in_turn(bench.runs, {each: partial(bench.read_cold, each, home) for each in programs})
    sizes = {each: megabytes(bench.stores[each, home]) for each in programs}
    db = record_in(bench.stores[ours, home])
    # Nobody knows the true totals of real sessions, so this only guards against reading nothing.
    require(calls := count(db, "steps where step = 'tool'"), f"{home} holds no call")
    read = sum(path.stat().st_size for path in home.rglob("*.jsonl")) / 1e6
    table(
        f"Cold ingest of {read:,.0f} MB, with {calls:,} calls",
        ("Program", *Run.COLUMNS, "Kept MB"),
        [(each.name, *runs[each].figures, sizes[each]) for each in programs],
    )
    speed = ratio(agentsview and runs[agentsview].wall, runs[ours].wall)
    yield Target("Cold: speed against agentsview", speed, "at least", 6, "times")
    size = ratio(sizes[ours], sizes.get(agentsview))
    yield Target("Both files against agentsview's", size, "at most", 0.4, "times")
    yield from reading_back(bench, db)


def reading_back(bench, db):
    ((session, task),) = rows(db, LARGEST)
    sql = "select max(id) from steps where session = ? and task = ? and step = 'tool'"
    ((step,),) = rows(db, sql, session, task)
    commands = {
        "show, the largest task": ("show", session, "--task", task),
        "show --step": ("show", "--step", step),
        "grep, a common word": ("grep", "error"),
        "grep, text that is nowhere": ("grep", "no such quokka"),
    }
    jobs = {
        name: partial(run, [*bench.ours.command, *words, "--db", db], db.parent)
        for name, words in commands.items()
    }
    runs = in_turn(bench.short_runs, jobs)
    table(
        "Reading content back",
        ("Command", *Run.COLUMNS),
        [(name, *each.figures) for name, each in runs.items()],
    )
    for name in list(commands)[:3]:
        yield Target(name, runs[name].wall * 1000, "under", 300, "ms")
