"""Time this project and its peers on real and generated transcripts, and print Markdown tables.

Each program runs in a scratch home with an empty environment. The exit status is 1 when a result
is wrong; a missed target is only reported. Linux only.
"""

import argparse
import os
import platform
import shutil
import sys
import time
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.bench import FULL_MB, Bench
from tests.benchmarks.checks import WrongResult
from tests.benchmarks.processes import run
from tests.benchmarks.programs import AgentsView, Ccusage
from tests.benchmarks.report import show_targets
from tests.benchmarks.suites import SUITES


def parse_arguments():
    parser = argparse.ArgumentParser(
        prog="python -m tests.benchmarks",
        description=__doc__,
        epilog="suites:\n" + "\n".join(f"  {name:9}{s.__doc__}" for name, s in SUITES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add, usual = parser.add_argument, [name for name in SUITES if name != "tenfold"]
    add("--work", type=Path, required=True, metavar="DIR", help="keeps the inputs between runs")
    add("--only", nargs="+", choices=SUITES, default=usual, metavar="SUITE", help="see below")
    add("--runs", type=int, default=3, metavar="N", help="default 3; short work 3N, long work N/3")
    add("--mb", type=float, default=FULL_MB, metavar="N", help="default 500; scales every input")
    add("--seed", type=int, default=1, metavar="N", help="default 1")
    add("--real", type=Path, metavar="HOME", help="a copy of a home of real sessions")
    for peer in ("agentsview", "ccusage"):
        found = shutil.which(peer)
        add(f"--{peer}", type=program, default=found, metavar="PATH", help="default: from PATH")
    arguments = parser.parse_args()
    if arguments.runs < 1 or arguments.mb < 1:
        parser.error("--runs and --mb must be at least 1")
    return arguments


def program(path):
    if not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"{path} is not a file")
    return Path(path).resolve()


def describe(bench):
    print(f"# Benchmark\n\n{bench.mb:g} MB corpus, seed {bench.seed}, warm page cache.", end=" ")
    print(f"Medians of {bench.runs}, of {bench.short_runs} for short work,", end=" ")
    print(f"and of {bench.long_runs} for the shapes and the clients' large inputs.", end=" ")
    print("CPU time includes workers; peak memory is the largest process's.")
    if bench.mb != FULL_MB:
        print(f"The targets are set for {FULL_MB} MB, so their verdicts here are only a guide.")
    cores, load = len(os.sched_getaffinity(0)), os.getloadavg()[0]
    print(f"\n- {platform.system()} {platform.machine()}, {cores} cores, load {load:.1f}")
    print(f"- Python {platform.python_version()}, Datasette {version('datasette')}")
    for each in bench.programs:
        print(f"- {run([*each.command, '--version'], bench.scratch).output.strip()}")


def run_suite(name, bench):
    """Say whether every result was right."""
    print(f"\n## {name.capitalize()}", flush=True)
    started, targets, wrong = time.monotonic(), [], None
    try:
        for target in SUITES[name].measure(bench):
            targets.append(target)
    except WrongResult as error:
        wrong = error
    if targets:
        show_targets(targets)
    if wrong:
        print(f"\n**Wrong result:** {wrong}", flush=True)
    print(f"{name} took {time.monotonic() - started:.0f} s", file=sys.stderr)
    return not wrong


def main():
    given = parse_arguments()
    inputs = given.work.resolve() / "inputs"
    inputs.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="scratch-", dir=inputs.parent) as scratch:
        bench = Bench(
            inputs,
            Path(scratch),
            given.mb,
            given.seed,
            given.runs,
            given.agentsview and AgentsView(given.agentsview),
            given.ccusage and Ccusage(given.ccusage),
            given.real and given.real.resolve(),
        )
        describe(bench)
        were_right = [run_suite(name, bench) for name in given.only]
    return 0 if all(were_right) else 1


if __name__ == "__main__":
    sys.exit(main())
