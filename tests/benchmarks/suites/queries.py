"""Each canned query through the command line, as a whole process."""

from functools import partial

import toons

from agent_record.cli.answers import CLI_NAMES
from tests.benchmarks.processes import Run, in_turn, run
from tests.benchmarks.programs import AGENT_RECORD
from tests.benchmarks.questions import questions
from tests.benchmarks.report import Target, ratio, table

ROWS = 200
MAIN_QUERIES = ("query tasks", "query trace")


def measure(bench):
    home = bench.corpus()
    jobs = query_jobs(bench.record(home))
    if bench.ccusage:
        jobs["ccusage claude daily"] = partial(bench.ccusage.read, home, None)
    runs = in_turn(bench.short_runs, jobs)
    rows = [(name, *each.figures) for name, each in runs.items()]
    table("Queries", ("Command", *Run.COLUMNS), rows)
    report = bench.ccusage and runs["ccusage claude daily"].wall
    for name in MAIN_QUERIES:
        speed = ratio(report, runs[name].wall)
        yield Target(f"`{name}`: speed against ccusage", speed, "at least", 4, "times")


def query_jobs(db):
    def ask(name, question):
        given = question.parameters
        arguments = [given[key] for key in ("session", "q") if key in given]
        arguments += ["--task", given["task"]] if "task" in given else []
        done = run([AGENT_RECORD, *name.split(), *arguments, "--db", db], db.parent)
        question.check(toons.loads(done.output)["result"]["rows"], ROWS)
        return done

    jobs = {}
    for question in questions(db):
        name = f"query {CLI_NAMES[question.query]}"
        jobs[name] = partial(ask, name, question)
    return jobs
