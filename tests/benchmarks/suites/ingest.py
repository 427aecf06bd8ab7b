"""Ingest: cold, with nothing changed, and after two lines are appended."""

from functools import partial

from tests.benchmarks.growing import GrowingHome
from tests.benchmarks.processes import Run, in_turn, median
from tests.benchmarks.programs import WithoutContent
from tests.benchmarks.report import Target, ratio, table

COLD, UNCHANGED, APPENDED = "Cold", "Nothing changed", "Two lines appended"


def measure(bench):
    growing = GrowingHome(bench.corpus(), bench.folder())
    home, ours, agentsview = growing.home, bench.ours, bench.agentsview
    lean = WithoutContent()
    results = {COLD: bench.race([*bench.programs, lean], home, bench.runs)}
    stores = {each: bench.stores[each, home] for each in (ours, agentsview) if each}
    sizes = {each: megabytes(store) for each, store in stores.items()}
    jobs = {each: partial(each.read, home, store) for each, store in stores.items()}

    def judged(runs):
        return {
            each: (run, each.judge(home, stores[each], run.output, growing.added_calls))
            for each, run in runs.items()
        }

    def after_a_call():
        growing.add_call()
        return in_turn(1, jobs)

    results[UNCHANGED] = judged(in_turn(bench.short_runs, jobs))
    rounds = [after_a_call() for _ in range(bench.short_runs)]
    results[APPENDED] = judged({each: median([runs[each] for runs in rounds]) for each in jobs})

    rows = [
        (work, each.name, *run.figures, run.wall / runs[ours][0].wall, result)
        for work, runs in results.items()
        for each, (run, result) in runs.items()
    ]
    table("Ingest", ("Work", "Program", *Run.COLUMNS, "Wall / ours", "Result"), rows)
    table("What is kept", ("Program", "MB"), [(each.name, mb) for each, mb in sizes.items()])

    def figure(work, program, name):
        return program and getattr(results[work][program][0], name)

    for work, program, bound in ((COLD, lean, 12), (UNCHANGED, ours, 2), (APPENDED, ours, 2)):
        speed = ratio(figure(work, agentsview, "wall"), figure(work, program, "wall"))
        label = f"{work}, {program.name}: speed against agentsview"
        yield Target(label, speed, "at least", bound, "times")
    share = ratio(figure(COLD, lean, "cpu"), figure(COLD, bench.ccusage, "cpu"))
    yield Target(f"Cold, {lean.name}: CPU time against ccusage", share, "at most", 2.5, "times")
    yield Target("Cold: largest process", figure(COLD, ours, "peak_mb"), "under", 150, "MB")


def megabytes(store):
    return sum(path.stat().st_size for path in store.glob("*.db*")) / 1e6
