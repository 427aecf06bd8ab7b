"""An hourly ingest, by whichever of launchd, systemd, cron and Task Scheduler there is."""

import os
import plistlib
import re
import shlex
import subprocess
import sys
from html import escape, unescape
from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory
from typing import NamedTuple, Protocol

from agent_record.errors import UserError
from agent_record.setup import changes, command
from agent_record.setup.changes import Change

NAME = "agent-record"
MINUTE = 17


class Scheduler(Protocol):
    name: str

    def is_usable(self) -> bool: ...

    def commands(self) -> list[list[str]]:
        """The ingests that it will run."""

    def plan(self, db: Path | None) -> list[Change]:
        """Install the job for this record, or with None remove it."""


def schedulers() -> list[Scheduler]:
    """The best first."""
    if sys.platform == "win32":
        return [TaskScheduler()]
    return [Launchd(), Cron()] if sys.platform == "darwin" else [Systemd(), Cron()]


def _job(db: Path) -> list[str]:
    return [*command.program(), *command.ingest(db, detaches=False)]


class _Ran(NamedTuple):
    words: tuple[str, ...]
    status: int
    output: str
    errors: str


def _run(*words: str, given: str = "") -> _Ran:
    """In bytes, so that a crontab's line endings and encoding come back as they were."""
    if not (program := which(words[0])):
        return _Ran(words, 127, "", "it is not on the PATH")
    try:
        ran = subprocess.run(
            [program, *words[1:]],
            input=os.fsencode(given),
            capture_output=True,
            env=os.environ | {"LC_ALL": "C"},
            timeout=60,
        )
    except subprocess.TimeoutExpired:
        return _Ran(words, 124, "", "it did not answer")
    encoding = "oem" if os.name == "nt" else sys.getfilesystemencoding()
    output, errors = (each.decode(encoding, "surrogateescape") for each in (ran.stdout, ran.stderr))
    return _Ran(words, ran.returncode, output, errors)


def _succeeds(*words: str) -> bool:
    return _run(*words).status == 0


def _check(ran: _Ran) -> None:
    if ran.status:
        said = ran.errors.strip().rstrip(".") or f"status {ran.status}"
        fix = "Put that right and run setup again, or give --no-schedule."
        raise UserError("schedule_failed", f"`{shlex.join(ran.words)}` failed: {said}.", fix)


class Launchd:
    name = "launchd"
    _LABEL = f"io.datasette.{NAME}"

    def __init__(self) -> None:
        self._path = Path.home() / f"Library/LaunchAgents/{self._LABEL}.plist"
        self._domain = f"gui/{os.getuid()}"
        self._service = f"{self._domain}/{self._LABEL}"

    def is_usable(self) -> bool:
        return _succeeds("launchctl", "print", self._domain)

    def commands(self) -> list[list[str]]:
        if not (self._path.exists() and _succeeds("launchctl", "print", self._service)):
            return []
        return [plistlib.loads(self._path.read_bytes())["ProgramArguments"]]

    def plan(self, db: Path | None) -> list[Change]:
        if db is None:
            return [Change(f"Remove {self._path}", self._remove)] if self._path.exists() else []
        if self.commands() == [words := _job(db)]:
            return []
        return [Change(f"Ingest hourly by launchd, in {self._path}", lambda: self._install(words))]

    def _install(self, words: list[str]) -> None:
        # By the calendar, so that a run that was slept through is made up for.
        job = {"Label": self._LABEL, "ProgramArguments": words, "ProcessType": "Background"}
        hourly = {"StartCalendarInterval": {"Minute": MINUTE}}
        self._remove()
        changes.write(self._path, plistlib.dumps({**job, **hourly}).decode())
        _check(_run("launchctl", "bootstrap", self._domain, str(self._path)))

    def _remove(self) -> None:
        _run("launchctl", "bootout", self._service)  # fails when it is not loaded
        changes.delete(self._path)


class Systemd:
    name = "systemd"
    _TIMER = f"{NAME}.timer"
    _UNIT = "[Unit]\nDescription=Save coding agents' transcripts\n\n"
    _HOURLY = "[Timer]\nOnCalendar=hourly\nPersistent=true\n\n[Install]\nWantedBy=timers.target\n"

    def __init__(self) -> None:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        self._timer = config / "systemd/user" / self._TIMER
        self._service = self._timer.with_suffix(".service")

    def is_usable(self) -> bool:
        return _succeeds("systemctl", "--user", "show-environment")

    def commands(self) -> list[list[str]]:
        line = re.search(r"(?m)^ExecStart=:?(.*)", changes.read(self._service) or "")
        is_on = line and _succeeds("systemctl", "--user", "is-active", self._TIMER)
        return [shlex.split(line[1].replace("%%", "%"))] if line and is_on else []

    def plan(self, db: Path | None) -> list[Change]:
        if db is None:
            return [Change(f"Remove {self._timer}", self._remove)] if self._timer.exists() else []
        if self.commands() == [words := _job(db)]:
            return []
        return [Change(f"Ingest hourly by systemd, in {self._timer}", lambda: self._install(words))]

    def _install(self, words: list[str]) -> None:
        quoted = (re.sub(r'["\\]', r"\\\g<0>", word).replace("%", "%%") for word in words)
        line = " ".join(f'"{word}"' if re.search(r"[^\w/.-]", word) else word for word in quoted)
        literally = ":" if "$" in line else ""  # else systemd would expand it
        service = f"[Service]\nType=oneshot\nNice=10\nExecStart={literally}{line}\n"
        changes.write(self._service, self._UNIT + service)
        changes.write(self._timer, self._UNIT + self._HOURLY)
        _check(_run("systemctl", "--user", "daemon-reload"))
        _check(_run("systemctl", "--user", "enable", "--now", self._TIMER))

    def _remove(self) -> None:
        _run("systemctl", "--user", "disable", "--now", self._TIMER)
        changes.delete(self._service)
        changes.delete(self._timer, folders=2)
        _run("systemctl", "--user", "daemon-reload")


class Cron:
    name = "cron"

    def is_usable(self) -> bool:
        return bool(which("crontab"))

    def commands(self) -> list[list[str]]:
        jobs = (
            re.match(r"\s*(?:@\w+|[\d*]\S*(?:\s+\S+){4})\s+(.*)", each) for each in self._lines()
        )
        found = (command.words_of(job[1].replace("\\%", "%")) for job in jobs if job)
        return [words for words in found if words]

    def plan(self, db: Path | None) -> list[Change]:
        ours = []
        if db:
            line = shlex.join(_job(db)).replace("%", "\\%")
            ours = [f"{MINUTE} * * * * {line} >/dev/null 2>&1"]
        if list(filter(command.is_ours, self._lines())) == ours:
            return []
        what = "Ingest hourly by a line in" if db else "Remove the hourly ingest from"
        return [Change(f"{what} your crontab", lambda: self._replace(ours))]

    def _lines(self) -> list[str]:
        if not self.is_usable():
            return []
        listed = _run("crontab", "-l")
        # One that cannot be read must not be taken for empty, and then overwritten.
        if not re.search(r"(?i)no crontab|no such file|\A\s*\Z", listed.errors):
            _check(listed)
        return listed.output.removesuffix("\n").split("\n") if listed.output else []

    def _replace(self, ours: list[str]) -> None:
        if before := self._lines():
            changes.write(Path.home() / ".crontab.agent-record.bak", "\n".join(before) + "\n")
        lines = [line for line in before if not command.is_ours(line)] + ours
        _check(_run("crontab", "-", given="".join(f"{line}\n" for line in lines)))


class TaskScheduler:
    name = "Task Scheduler"
    # From XML, since /TR holds 261 characters and its tasks do not run on a battery.
    _TASK = """<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><TimeTrigger>
    <Repetition><Interval>PT1H</Interval></Repetition>
    <StartBoundary>2026-01-01T00:{minute}:00</StartBoundary>
  </TimeTrigger></Triggers>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
  </Settings>
  <Actions><Exec><Command>{program}</Command><Arguments>{arguments}</Arguments></Exec></Actions>
</Task>
"""

    def is_usable(self) -> bool:
        return bool(which("schtasks"))

    def commands(self) -> list[list[str]]:
        task = _run("schtasks", "/Query", "/TN", NAME, "/XML").output
        if not (run := re.search(r"(?s)<Command>(.*)</Command>.*<Arguments>(.*)</Arg", task)):
            return []
        words = [run[1], *re.findall(r'"[^"]*"|\S+', unescape(run[2]))]
        return [[unescape(word).strip('"') for word in words]]

    def plan(self, db: Path | None) -> list[Change]:
        words = [*command.windowless_program(), *command.ingest(db, detaches=False)] if db else []
        if self.commands() == ([words] if db else []):
            return []
        if db is None:
            return [Change(f"Delete the scheduled task {NAME}", self._remove)]
        return [Change(f"Ingest hourly by the scheduled task {NAME}", lambda: self._install(words))]

    def _install(self, words: list[str]) -> None:
        program, arguments = escape(words[0]), escape(subprocess.list2cmdline(words[1:]))
        with TemporaryDirectory() as folder:
            path = Path(folder, "task.xml")
            task = self._TASK.format(minute=MINUTE, program=program, arguments=arguments)
            path.write_text(task, "utf-16")
            _check(_run("schtasks", "/Create", "/TN", NAME, "/XML", str(path), "/F"))

    def _remove(self) -> None:
        _check(_run("schtasks", "/Delete", "/TN", NAME, "/F"))
