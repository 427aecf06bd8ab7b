"""Real sessions, from the home that --real names: a cold ingest, and reading content back."""

from functools import partial

from tests.benchmarks.checks import count, require
from tests.benchmarks.processes import Run, in_turn
from tests.benchmarks.programs import WithoutContent, record_in
from tests.benchmarks.report import Target, ratio, table
from tests.benchmarks.suites.commands import reading_back
from tests.benchmarks.suites.ingest import megabytes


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
