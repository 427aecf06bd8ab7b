"""Datasette's pages and JSON, over HTTP on loopback."""

import json
import math
import re
import statistics
import time
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlencode

from agent_record.api import QUERIES
from agent_record.api.catalogue import DEFAULT_LIMIT
from tests.benchmarks.checks import WrongResult, count, require, require_equal
from tests.benchmarks.programs import RIGHT, serve_record
from tests.benchmarks.questions import COMMON_WORD, questions
from tests.benchmarks.report import Target, table

# A page is a shell, and then a request for its data. All but these are reports.
DATA = {"overview": "overview", "session_tasks": "session", "trace": "trace"}
STEP_FACETS = {"session", "subagent", "gate"}


def measure(bench, home=None):
    db = bench.record(home or bench.corpus())
    with serve_record(db) as server:
        get(server, "/-/versions.json")
        rows = [
            (name, *timed(server, paths, check, bench.short_runs))
            for name, paths, check in visits(db)
        ]
    table("Pages", ("Page", "First ms", "Median ms", "KB unpacked", "Result"), rows)
    slowest, _, ms, *_ = max(rows, key=lambda row: row[2])
    yield Target(f"Slowest page: {slowest}", ms, "under", 300, "ms")
    wrong = [f"{name}: {result}" for name, *_, result in rows if result != RIGHT]
    require(not wrong, "; ".join(wrong))


def visits(db):
    """The name of each visit, the paths that it asks for, and a check of the last one's body."""
    yield "overview", page("overview", {}), check_json
    yield "overview, searched", page("overview", {"q": COMMON_WORD}), check_json
    yield "steps, with its facets", ["/record/steps"], partial(check_facets, db)
    for question in questions(db):
        name, parameters = question.query, question.parameters
        limit = DEFAULT_LIMIT if "limit" in QUERIES[name].parameters else math.inf
        check = check_json if name in DATA else partial(check_rows, question, limit)
        yield name, page(name, parameters), check
        path = f"/record/{name}.json?{urlencode(parameters)}"
        yield f"{name}.json", [path], partial(check_rows, question, limit)


def page(name, parameters):
    names = [name, f"-/agent-record/{DATA.get(name, f'reports/{name}')}.json"]
    return [f"/record/{each}?{urlencode(parameters)}" for each in names]


def get(server, path):
    with closing(HTTPConnection(server.origin.removeprefix("http://"), timeout=60)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read()


def timed(server, paths, check, runs):
    times, result = [], RIGHT
    for _ in range(1 + runs):
        started = time.perf_counter()
        statuses, bodies = zip(*[get(server, path) for path in paths], strict=True)
        times.append(1000 * (time.perf_counter() - started))
        try:
            require_equal("status", set(statuses), {200})
            check(bodies[-1].decode())
        except WrongResult as wrong:
            result = str(wrong)
    return times[0], statistics.median(times[1:]), sum(map(len, bodies)) / 1000, result


def check_json(body):
    require('"task":' in body, "no task is named")


def check_rows(question, limit, body):
    question.check(json.loads(body)["rows"], limit)


def check_facets(db, body):
    require("facets-timed-out" not in body, "a facet timed out")
    filled = {name for name in STEP_FACETS if count(db, f"steps where {name} is not null")}
    require(filled <= set(re.findall(r'id="facet-(\w+)"', body)), "a facet is missing")
