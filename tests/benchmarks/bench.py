"""What the suites share: the options, the inputs, and each program's store of an input."""

import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from tests.benchmarks.processes import in_turn
from tests.benchmarks.programs import AgentRecord, AgentsView, Ccusage, record_in

FULL_MB = 500
CHECKOUT = Path(__file__).parents[2]


@dataclass
class Bench:
    inputs: Path  # kept between runs
    scratch: Path  # removed after each, since the programs may have changed
    mb: float
    seed: int
    runs: int
    agentsview: AgentsView | None
    ccusage: Ccusage | None
    real: Path | None  # a home of real sessions
    ours: AgentRecord = field(default_factory=AgentRecord)
    stores: dict = field(default_factory=dict)

    @property
    def programs(self):
        return [program for program in (self.ours, self.agentsview, self.ccusage) if program]

    @property
    def short_runs(self):
        """Work that takes a fraction of a second is noisier, and cheap to repeat."""
        return 3 * self.runs

    @property
    def long_runs(self):
        """For the many large inputs of the clients and the shapes."""
        return max(1, self.runs // 3)

    def scaled(self, full_size):
        return max(1, round(full_size * self.mb / FULL_MB))

    def folder(self):
        return Path(mkdtemp(dir=self.scratch))

    def home(self, generator, *arguments, seed=None):
        """The home that a generator writes, made once and read into the page cache."""
        arguments = [*map(str, arguments), "--seed", str(self.seed if seed is None else seed)]
        home = self.inputs / "-".join(word.lstrip("-") for word in (generator, *arguments))
        if not home.exists():
            print(f"Making {home.name}", file=sys.stderr)
            unfinished = self.folder()
            command = [sys.executable, "-m", f"{__package__}.{generator}", unfinished, *arguments]
            subprocess.run(command, cwd=CHECKOUT, stdout=subprocess.DEVNULL, check=True)
            unfinished.rename(home)
        for path in (*home.rglob("*.json*"), *home.rglob("*.db")):
            with path.open("rb") as file:
                while file.read(1 << 20):
                    pass
        return home

    def corpus(self, times=1, seed=None):
        return self.home("make_corpus", "--mb", f"{self.mb * times:g}", "--hook-log", seed=seed)

    def read_cold(self, program, home, client="claude"):
        if earlier := self.stores.get((program, home)):
            shutil.rmtree(earlier)
        store = self.stores[program, home] = self.folder()
        return program.read(home, store, client)

    def race(self, programs, home, runs, client="claude"):
        """Each program's median for a cold read of the home, and whether it was right."""
        jobs = {each: partial(self.read_cold, each, home, client) for each in programs}
        return {
            program: (run, program.judge(home, self.stores[program, home], run.output))
            for program, run in in_turn(runs, jobs).items()
        }

    def store(self, program, home):
        if (program, home) not in self.stores:
            output = self.read_cold(program, home).output
            program.judge(home, self.stores[program, home], output)
        return self.stores[program, home]

    def record(self, home):
        return record_in(self.store(self.ours, home))
