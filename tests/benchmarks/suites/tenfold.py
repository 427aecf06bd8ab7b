"""Ten times the corpus: ingest, queries, commands and pages. Run only when named."""

from functools import partial

from tests.benchmarks.checks import check_record
from tests.benchmarks.processes import Run, in_turn
from tests.benchmarks.report import Target, table
from tests.benchmarks.suites import histories, pages
from tests.benchmarks.suites.commands import reading_back
from tests.benchmarks.suites.queries import MAIN_QUERIES, query_jobs

# "No slower" allows for how much one process's start differs from the next one's.
NO_SLOWER = 1.1


def measure(bench):
    homes, ours = (bench.corpus(), bench.corpus(times=10)), bench.ours
    cold = in_turn(bench.runs, {home: partial(bench.read_cold, ours, home) for home in homes})
    jobs = {}
    for home in homes:
        check_record(bench.record(home), home)
        unchanged = {"ingest, nothing changed": partial(ours.read, home, bench.store(ours, home))}
        for name, job in (unchanged | query_jobs(bench.record(home))).items():
            jobs.setdefault(name, {})[home] = job
    pairs = {"ingest, cold": cold} | {name: in_turn(bench.short_runs, jobs[name]) for name in jobs}

    growth, rows = {}, []
    for name, pair in pairs.items():
        small, large = pair.values()
        growth[name] = large.wall / small.wall, large.peak_mb / small.peak_mb
        rows.append((name, small.wall, *large.figures, *growth[name]))
    columns = ("Command", "Corpus: wall s", *Run.COLUMNS, "Wall ratio", "Memory ratio")
    table(f"{10 * bench.mb:,g} MB against the corpus", columns, rows)
    time, memory = growth["ingest, cold"]
    yield Target("Ten times the input: ingest time", time, "at most", 11, "times")
    yield Target("Ten times the input: ingest memory", memory, "at most", 2, "times")
    for name in MAIN_QUERIES:
        work = f"Ten times the input: `{name}` is no slower"
        yield Target(work, growth[name][0], "at most", NO_SLOWER, "times")
    yield from reading_back(bench, bench.record(homes[1]))
    yield from pages.measure(bench, homes[1])
    yield from histories.first_pages(bench, {"Ten times the corpus": homes[1]})
