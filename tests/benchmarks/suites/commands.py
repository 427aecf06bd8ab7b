"""`show`, `grep` and `why`, each as a whole process."""

import subprocess
from functools import partial

from tests.benchmarks.checks import require
from tests.benchmarks.processes import Run, environment, in_turn, run
from tests.benchmarks.questions import COMMON_WORD, largest_call
from tests.benchmarks.report import Target, table
from tests.support import rows

WHOLE_SCAN = "grep, text that is nowhere"
MOST_EDITED = """select path, max(at) from changes where path not glob '/*'
group by path order by count(*) desc, path limit 1"""


def reading_back(bench, db):
    session, task, step = largest_call(db).values()
    ((path, edited),) = rows(db, MOST_EDITED)
    checkout = checkout_with(bench.folder(), path, edited)
    # The words of each, and text that it must print.
    commands = {
        "show, the largest task": (["show", session, "--task", task], session),
        "show --step": (["show", "--step", step], step),
        "grep, a common word": (["grep", COMMON_WORD], "There are more"),
        WHOLE_SCAN: (["grep", "no such quokka"], "0 steps"),
        "why, the most edited file": (["why", path], f"behind file {path}"),
        "why, a line of it": (["why", f"{path}:1"], "behind line 1"),
        "why, a commit to it": (["why", "HEAD"], "behind commit"),
    }

    def ask(words, printed):
        done = run([*bench.ours.command, *words, "--db", db], checkout)
        require(printed in done.output, f"`{words[0]}` did not print {printed}")
        return done

    runs = in_turn(bench.short_runs, {name: partial(ask, *it) for name, it in commands.items()})
    figures = [(name, *each.figures) for name, each in runs.items()]
    table("Reading content back", ("Command", *Run.COLUMNS), figures)
    for name, each in runs.items():
        if name != WHOLE_SCAN and not name.startswith("why"):
            yield Target(name, each.wall * 1000, "under", 300, "ms")


def checkout_with(folder, path, at):
    """One commit of lines that no task wrote, so that `why` compares every edit to the file."""
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    (folder / path).write_text("".join(f"quokka number {number}\n" for number in range(100)))
    who = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
    dated = environment(folder) | {"GIT_AUTHOR_DATE": at, "GIT_COMMITTER_DATE": at}
    for words in (["init"], ["add", "."], ["commit", "-m", "Count the quokkas one by one"]):
        subprocess.run(
            ["git", *who, *words], cwd=folder, env=dated, check=True, capture_output=True
        )
    return folder
