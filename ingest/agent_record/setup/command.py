"""The command that hooks and schedules run: how it is written, and how it is known again."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from shutil import which

from agent_record.errors import UserError

# A project's own modules must not be found first, as they would be without -P.
_AS_MODULE = ["-P", "-m", "agent_record"]
_RUNS_INGEST = r"agent[-_]record(?:\.exe)?[\"']? +(?:ingest|sync)\b"
_THROWAWAY = r"[/\\](?:uv[/\\](?:cache[/\\])?archive-v\d+|\.cache[/\\]pipx|pipx[/\\]\.cache)[/\\]"


def program() -> list[str]:
    """By its full path, since a hook or a schedule has another PATH."""
    if re.search(_THROWAWAY, sys.prefix):
        cause = "This copy of agent-record is in a cache, which will be emptied."
        fix = "Install it with `uv tool install` or `pipx install`, and run setup again."
        raise UserError("not_installed", cause, fix)
    if Path(sys.argv[0]).stem == "agent-record" and (script := which(sys.argv[0])):
        return [os.path.abspath(script)]
    return [sys.executable, *_AS_MODULE]


def windowless_program() -> list[str]:
    return [str(Path(sys.executable).with_name("pythonw.exe")), *_AS_MODULE]


def ingest(db: Path, *, detaches: bool) -> list[str]:
    """Its arguments. A hook must return at once; launchd and systemd end what a job leaves."""
    return ["ingest", "--detach" if detaches else "--unattended", "--db", os.path.abspath(db)]


def detach(db: Path) -> None:
    """Start an ingest that outlives this process, its terminal and the hook that ran it."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    subprocess.Popen(
        [sys.executable, *_AS_MODULE, *ingest(db, detaches=False)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=Path.home(),
        start_new_session=True,
        creationflags=flags,
    )


def as_line(words: list[str], *, for_powershell: bool = False) -> str:
    if for_powershell:
        return "& " + " ".join(_in_powershell(word) for word in words)
    if os.name == "nt":  # as both Git Bash and cmd read it
        return subprocess.list2cmdline([word.replace("\\", "/") for word in words])
    return shlex.join(words)


def _in_powershell(word: str) -> str:
    return word if re.fullmatch(r"[\w-]+", word) else "'{}'".format(word.replace("'", "''"))


def is_ours(line: str) -> bool:
    return bool(re.search(r" ingest --(?:detach|unattended) --db ", line))


def words_of(line: str) -> list[str]:
    """The ingest in a shell's line, from its program on, even one written by hand. Else none."""
    if not (is_ours(line) or re.search(_RUNS_INGEST, line)):
        return []
    try:
        words = shlex.split(line.replace("\\", "/") if os.name == "nt" else line)
    except ValueError:
        return []
    if is_ours(line):
        start = 1 if words[0] == "&" else 0  # PowerShell's call operator
        return words[start : words.index("--db") + 2]
    starts = [at for at, word in enumerate(words) if re.search(r"agent-record(\.exe)?$", word)]
    found = words[starts[0] :] if starts else []
    return [os.path.expanduser(os.path.expandvars(word)) for word in found]
