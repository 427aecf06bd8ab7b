"""A cold ingest of a small and a large input of each client."""

from tests.benchmarks.checks import totals
from tests.benchmarks.processes import Run
from tests.benchmarks.programs import NEWER_CLIENTS
from tests.benchmarks.report import Target, ratio, table


def measure(bench):
    rows, targets = [], []
    for client in bench.ours.clients:
        programs = [program for program in bench.programs if client in program.clients]
        for mb, runs in ((1, bench.runs), (bench.scaled(100), bench.long_runs)):
            generator = ("other_clients", "--client", client)
            home = bench.home(*(("make_corpus",) if client == "claude" else generator), "--mb", mb)
            results, size = bench.race(programs, home, runs, client), totals(home)["bytes"] / 1e6
            ours = results[bench.ours][0]
            rows += [
                (client, size, program.name, *run.figures, run.wall / ours.wall, result)
                for program, (run, result) in results.items()
            ]
        if client in NEWER_CLIENTS:
            speed = ratio(bench.agentsview and results[bench.agentsview][0].wall, ours.wall)
            targets.append(
                Target(f"{client}: speed against agentsview", speed, "at least", 4, "times")
            )
    table("Clients", ("Client", "MB", "Program", *Run.COLUMNS, "Wall / ours", "Result"), rows)
    return targets
