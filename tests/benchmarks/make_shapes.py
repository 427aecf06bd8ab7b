"""Write a Claude Code home of an awkward shape, and its true totals.

python -m tests.benchmarks.make_shapes OUT_HOME forks 500
"""

import argparse
from datetime import date
from functools import partial
from pathlib import Path

from tests.benchmarks.make_corpus import (
    MB,
    Call,
    Corpus,
    Source,
    Transcript,
    make_bash_call,
    make_request,
    run_nested,
    run_tasks,
)

FORKS_OF_A_SESSION = 25
COMMAND_BYTES = 20_000


def short_task(transcript, calls):
    transcript.turn(make_request(transcript.session.src), partial(Transcript.spend, calls=calls))


def tiny_files(corpus, files):
    for _ in range(files):
        corpus.add_session(partial(short_task, calls=0))


def long_session(corpus, tasks):
    """Every twentieth task has a subagent."""

    def write(transcript):
        for number in range(tasks):
            if number % 20 == 10:
                transcript.turn(
                    make_request(transcript.session.src), partial(run_nested, own=2, child=3)
                )
            else:
                short_task(transcript, calls=3)

    corpus.add_session(write)


def huge_session(corpus, megabytes):
    corpus.add_session(partial(run_tasks, size=megabytes * MB))


def huge_transcript(corpus, megabytes):
    """One file with no subagents, written as it goes so that it need not fit in memory."""
    spilled, paths = corpus.home / "spilled", []

    def write(transcript):
        paths.append(transcript.session.folder / f"{transcript.session.id}.jsonl")
        with spilled.open("wb") as file:
            while corpus.totals.bytes < megabytes * MB:
                short_task(transcript, calls=30)
                file.writelines(transcript.chunks)
                transcript.chunks.clear()

    corpus.add_session(write)
    spilled.replace(*paths)


def forks(corpus, count):
    """Each fork copies the one before it, as --fork-session does, and adds a task."""

    def fork(transcript):
        if chain:
            source, session = chain[-1], transcript.session
            old, new = source.session.id.encode(), session.id.encode()
            transcript.chunks += [line.replace(old, new) for line in source.chunks[1:]]
            corpus.totals.bytes += sum(map(len, transcript.chunks[1:]))
            transcript.now, transcript.parent_uuid = source.now, source.parent_uuid
        short_task(transcript, calls=2 if chain else 20)
        chain.append(transcript)

    chain = []
    for _ in range(count):
        if len(chain) > FORKS_OF_A_SESSION:
            chain.clear()
        corpus.add_session(fork)


def long_commands(corpus, calls):
    src = corpus.src

    def run_script(transcript):
        cwd, script = transcript.session.cwd, ""
        while len(script) < COMMAND_BYTES:
            script += f"{make_bash_call(src, cwd, f'{src.name()}.py').input['command']}\n"
        call = Call("Bash", {"command": script}, "done")
        transcript.respond([call])
        transcript.finish([call])

    def write(transcript, scripts):
        for _ in range(scripts):
            transcript.turn(make_request(src), run_script)

    for done in range(0, calls, 20):
        corpus.add_session(partial(write, scripts=min(20, calls - done)))


SHAPES = {
    shape.__name__: shape
    for shape in (tiny_files, long_session, huge_session, huge_transcript, forks, long_commands)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("home", type=Path, metavar="OUT_HOME")
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("size", type=int, help="files, tasks, megabytes, forks or calls")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    args.home.mkdir(parents=True, exist_ok=True)
    if any(args.home.iterdir()):
        parser.error(f"{args.home} is not empty; name a new home")
    corpus = Corpus(args.home, Source(args.seed), date(2027, 1, 1))
    SHAPES[args.shape](corpus, args.size)
    corpus.save_totals()
    corpus.save_expected()


if __name__ == "__main__":
    main()
