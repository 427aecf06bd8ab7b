"""Runs and times programs, away from the home and the settings of whoever is measuring."""

import os
import re
import shlex
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

from tests.benchmarks.checks import require

STOPWATCH = (sys.executable, "-I", "-S", Path(__file__).with_name("stopwatch.py"))
SERVER_START_SECONDS = 300
SERVER_STOP_SECONDS = 15


@dataclass
class Run:
    wall: float
    cpu: float
    peak_mb: float
    output: str

    COLUMNS = ("Wall s", "CPU s", "Peak MB")

    @property
    def figures(self):
        return self.wall, self.cpu, self.peak_mb


def environment(home):
    return {
        "HOME": str(home),
        "PATH": os.defpath,
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "DO_NOT_TRACK": "1",
        "AGENTSVIEW_TELEMETRY_ENABLED": "0",
        "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1",
    }


def run(command, home, stdin="", **variables):
    command = [*map(str, command)]
    done = subprocess.run(
        [*STOPWATCH, *command],
        env=environment(home) | variables,
        cwd=home,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
    )
    require(done.returncode == 0, f"`{shlex.join(command)}` failed: {done.stderr[-1000:]}")
    return Run(*map(float, done.stderr.split()[-3:]), done.stdout)


def median(runs):
    """The median of each figure, and the last run's output."""
    figures = zip(*(each.figures for each in runs), strict=True)
    return Run(*map(statistics.median, figures), runs[-1].output)


def in_turn(times, jobs):
    """Each job's median. They take turns, so that a busy moment falls on all alike."""
    rounds = [{name: job() for name, job in jobs.items()} for _ in range(times)]
    return {name: median([each[name] for each in rounds]) for name in jobs}


@dataclass
class Server:
    origin: str
    pid: int

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def serving(command, home, **variables):
    """Start a server that picks its own port, and wait until it says which."""
    with NamedTemporaryFile() as log:
        process = subprocess.Popen(
            [*map(str, command)],
            env=environment(home) | variables,
            cwd=home,
            stdout=log,
            stderr=log,
        )
        try:
            deadline, said = time.monotonic() + SERVER_START_SECONDS, ""
            while not (origin := re.search(r"http://127\.0\.0\.1:[1-9]\d+", said)):
                is_starting = process.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
                said = Path(log.name).read_text()
                require(is_starting, f"{command[0]} did not start: {said[-1000:]}")
            yield Server(origin[0], process.pid)
        finally:
            process.terminate()  # killed, `serve` would leave its reader to slow the next run
            with suppress(subprocess.TimeoutExpired):
                process.wait(SERVER_STOP_SECONDS)
            process.kill()
            process.wait()
