"""Datasette's pages and JSON, over HTTP on loopback."""

import json
import math
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlencode

from agent_record.api import QUERIES
from agent_record.api.catalogue import DEFAULT_LIMIT
from tests.benchmarks.checks import WrongResult, count, require, require_equal
from tests.benchmarks.programs import RIGHT, serve_record
from tests.benchmarks.questions import COMMON_WORD, largest_call, questions
from tests.benchmarks.report import Target, table

# A page is a shell, and then its data, all at once. All but these are reports.
DATA = {"overview": "overview", "session_tasks": "session", "trace": "trace"}
ADVICE = (
    *("cost_by_cause", "changes_worth_making", "approval_waits"),
    *("dearest_results", "starting_context"),
)
ZONE = {"tz": "Europe/Berlin"}  # a page always gives its reader's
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
    searched, call = {"q": COMMON_WORD}, largest_call(db)
    yield "overview", page("overview", {}), check_json
    yield "overview, searched", page("overview", searched), check_json
    yield "its first matches in content", [data("grep", searched)], check_json
    findings = [data(f"reports/{name}", {}) for name in ADVICE]
    yield "findings", ["/record/advice", *findings, data("overview", {})], check_json
    yield (
        "the largest task",
        [*page("trace", call), data("said", call)],
        partial(check_json, text="said"),
    )
    content = [data("details", call), data("content", call)]
    yield "a step's content", content, partial(check_json, text=call["only"])
    yield "steps, with its facets", ["/record/steps"], partial(check_facets, db)
    for question in questions(db):
        name, parameters = question.query, question.parameters
        limit = DEFAULT_LIMIT if "limit" in QUERIES[name].parameters else math.inf
        check = check_json if name in DATA else partial(check_rows, question, limit)
        if name == "usage_by_day":  # whose days depend on the zone
            check = partial(check_json, text="rows")
        yield name, page(name, parameters), check
        path = f"/record/{name}.json?{urlencode(parameters)}"
        yield f"{name}.json", [path], partial(check_rows, question, limit)


def page(name, parameters):
    shell = f"/record/{name}?{urlencode(parameters)}"
    return [shell, data(DATA.get(name, f"reports/{name}"), parameters)]


def data(name, parameters):
    return f"/record/-/agent-record/{name}.json?{urlencode(ZONE | parameters)}"


def get(server, path):
    with closing(HTTPConnection(server.origin.removeprefix("http://"), timeout=60)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read()


def timed(server, paths, check, runs):
    times, result = [], RIGHT
    for _ in range(1 + runs):
        started = time.perf_counter()
        answers = [get(server, paths[0])]
        with ThreadPoolExecutor() as browser:
            answers += browser.map(partial(get, server), paths[1:])
        statuses, bodies = zip(*answers, strict=True)
        times.append(1000 * (time.perf_counter() - started))
        try:
            require_equal("status", set(statuses), {200})
            check(bodies[-1].decode())
        except WrongResult as wrong:
            result = str(wrong)
    return times[0], statistics.median(times[1:]), sum(map(len, bodies)) / 1000, result


def check_json(body, text="task"):
    require(f'"{text}":' in body, f"{text} is not named")


def check_rows(question, limit, body):
    question.check(json.loads(body)["rows"], limit)


def check_facets(db, body):
    require("facets-timed-out" not in body, "a facet timed out")
    filled = {name for name in STEP_FACETS if count(db, f"steps where {name} is not null")}
    require(filled <= set(re.findall(r'id="facet-(\w+)"', body)), "a facet is missing")
