"""The timeline in Chromium: opening it, moving in a long one, and watching one grow."""

import statistics
import time

from tests.benchmarks.checks import count, require, require_equal
from tests.benchmarks.chromium import chromium, frame_ms, load, opened, timeline_url
from tests.benchmarks.growing import GrowingHome, largest_transcript
from tests.benchmarks.processes import serving
from tests.benchmarks.programs import AGENT_RECORD, record_in, serve_record
from tests.benchmarks.questions import largest_task, ordinary_task
from tests.benchmarks.report import Target, ratio, table

SCROLL = "scrollBy(0, 120)"
ZOOM = """document.querySelector(".plot").dispatchEvent(new WheelEvent("wheel", {
  ctrlKey: true, deltaY: frame < 60 ? -5 : 5, clientX: 900, bubbles: true, cancelable: true,
}))"""
# At 60 Hz, a frame that is late by one takes 33 ms. An answer within 100 ms feels immediate.
SMOOTH_MS, USABLE_MS = 34, 100
IDLE_SECONDS = 5


def measure(bench):
    with chromium(bench.folder()) as browser:
        for part in (largest_session, long_tasks, watched_task):
            yield from part(bench, browser)


def largest_session(bench, browser):
    home = bench.corpus()
    db, session = bench.record(home), largest_transcript(home).stem
    with serve_record(db) as server:
        ours = load(browser, timeline_url(server.origin, largest_task(db, session)), bench.runs)
    rows, theirs = [("agent-record: its largest task", *ours)], (None, None)
    if peer := bench.agentsview:
        with peer.serve(home, bench.store(peer, home)) as server:
            url = f"{server.origin}/sessions/{session}"
            theirs = load(browser, url, bench.runs, ".virtual-row .message")
        rows.append(("agentsview: the session", *theirs))
    table("Opening the largest session", ("Page", "Drawn s", "KB moved"), rows)
    speed, size = ratio(theirs[0], ours[0]), ratio(ours[1], theirs[1])
    yield Target("Largest task: speed against agentsview", speed, "at least", 3, "times")
    yield Target("Largest task: bytes against agentsview", size, "at most", 0.1, "times")


def long_tasks(bench, browser):
    rows = [long_task(bench, browser, bench.scaled(calls)) for calls in (5_000, 50_000)]
    frames = ("Scroll: median ms", "95th percentile", "Zoom: median ms", "95th percentile")
    table("Long tasks", ("Calls", "Drawn s", "KB moved", *frames), rows)
    yield Target(f"{rows[0][0]:,} calls: drawn", rows[0][1], "at most", 0.7, "s")
    for (calls, _, _, *frames), bound in zip(rows, (SMOOTH_MS, USABLE_MS), strict=True):
        work = f"{calls:,} calls: 95th percentile frame, scrolling or zooming"
        yield Target(work, max(frames), "at most", bound, "ms")


def long_task(bench, browser, calls):
    db = bench.record(bench.home("make_corpus", "--one-task", calls, "--hook-log"))
    with serve_record(db) as server:
        url = timeline_url(server.origin, ordinary_task(db))
        loading = load(browser, url, bench.runs)
        with opened(browser, url) as (page, _):
            require_equal("steps on the timeline", tally(page), count(db, "steps"))
            scrolling = frame_ms(page, SCROLL)
            require(page.evaluate("scrollY"), "the timeline did not scroll")
            zooming = frame_ms(page, ZOOM)
            page.wait_for_url(lambda url: "zoom=" in url)
    return calls, *loading, *scrolling, *zooming


def watched_task(bench, browser):
    growing, db = GrowingHome(bench.corpus(), bench.folder()), record_in(bench.folder())
    bench.ours.read(growing.home, db.parent)  # else `serve` would still be reading older sessions
    command = [AGENT_RECORD, "serve", "--no-open", "--port", 0, "--db", db]
    with serving(command, growing.home) as server:
        url = timeline_url(server.origin, {"session": growing.transcript.stem})
        with opened(browser, url) as (page, _):
            delays = []
            for number in range(bench.short_runs):
                time.sleep(number / bench.short_runs)  # to meet the page's polling at every phase
                grown = page.locator(".tally", has_text=f"{tally(page) + 1:,} steps")
                started = time.perf_counter()
                growing.add_call()
                grown.evaluate("() => {}")
                delays.append(time.perf_counter() - started)
            watched = idle_percent(server)
        alone = idle_percent(server)
    columns = ("Shown after: median s", "Worst s", "Idle CPU %, page open", "Idle CPU %, no page")
    table("A watched task", columns, [(statistics.median(delays), max(delays), watched, alone)])
    yield Target("A new call shows on an open timeline, at worst", max(delays), "at most", 2, "s")
    yield Target("Idle CPU of `serve`", alone, "at most", 1, "%")


def tally(page):
    return int(page.locator(".tally").inner_text().split()[0].replace(",", ""))


def idle_percent(server):
    before = server.cpu_seconds()
    time.sleep(IDLE_SECONDS)
    return 100 * (server.cpu_seconds() - before) / IDLE_SECONDS
