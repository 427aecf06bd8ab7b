"""Checks that history is being saved."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from shutil import which
from typing import NamedTuple

from agent_record.errors import UserError
from agent_record.setup import state
from agent_record.setup.clients import Client, clients, found_clients
from agent_record.setup.hooks import JsonHook
from agent_record.setup.schedule import schedulers
from agent_record.setup.state import Choices, LastIngest
from agent_record.setup.unattended import Share
from agent_record.store import content_file, files
from agent_record.sync.changes import find_changes
from agent_record.sync.discover import Unread, discover
from agent_record.text.figures import counted

DAY = 86_400
_SILENT_DAYS = 3  # a schedule does not run on a machine that is off for a weekend
_NEAR_DAYS = 7
_LISTED = 10
_SETUP = "Run `agent-record setup`."
_INGEST = "Run `agent-record ingest`."


class Check(NamedTuple):
    what: str
    fix: str | None = None  # a problem has one


def examine(db: Path) -> Iterator[Check]:
    """With the variables that unattended ingests have."""
    state.restore_environment(db)
    # With none found, the hook that setup would install is the one to look for.
    hooks = [_hook(client, db) for client in found_clients() or clients()[:1]]
    rest = [check(db) for check in (_schedule, _sharing, _transcripts, _record, _content)]
    for checks in (_last_ingest(db), *hooks, *rest):
        try:
            yield from checks
        except (UserError, OSError, sqlite3.Error) as error:
            yield Check(*state.cause_and_fix(error))


def warning(db: Path) -> str | None:
    """One line for the overview. It runs no program, and names no path, since anyone may see it."""
    last, choices = state.load(db, LastIngest), state.load(db, Choices)
    if not last:  # not ingested here: a snapshot, a team's record or the sample
        return None
    hooks = [words for client in clients() for words in _commands(client)]
    if not (choices or hooks):
        return "History is not saved automatically, and agents delete theirs. " + _SETUP
    is_broken = any(not which(words[0]) for words in hooks)
    is_undone = choices and not (hooks or choices.is_scheduled)
    if last.failure or is_broken or is_undone or (choices and _is_silent(choices)):
        return "Saving history has stopped. Run `agent-record doctor`."
    return None


def _last_ingest(db: Path) -> Iterator[Check]:
    if not (last := state.load(db, LastIngest)):
        yield Check("No ingest is known to have run.", _INGEST)
    elif failure := last.failure:
        yield Check(f"The last ingest, {_when(last.began)}, failed. {failure[0]}", failure[1])
    else:
        how = "succeeded" if last.has_ended else "is still running"
        yield Check(f"The last ingest, {_when(last.began)}, {how}.")


def _hook(client: Client, db: Path) -> Iterator[Check]:
    hook = client.hook
    if not (commands := hook.commands()):
        yield Check(f"{client.name} has no hook to save a session when it ends.", _SETUP)
    elif isinstance(hook, JsonHook) and hook.settings().get("disableAllHooks"):
        yield Check(f"{client.name} runs no hooks.", f"Take disableAllHooks out of {hook.path}.")
    else:
        yield from (_runs(f"{client.name}'s hook", words, db) for words in commands)


def _commands(client: Client) -> list[list[str]]:
    with suppress(UserError, OSError):
        return client.hook.commands()
    return []


def _runs(what: str, words: list[str], db: Path) -> Check:
    if not which(words[0]):
        return Check(f"{what} runs {words[0]}, which does not exist or cannot be run.", _SETUP)
    target = words[words.index("--db") + 1] if "--db" in words[:-1] else db
    if os.path.realpath(target) != os.path.realpath(db):
        fix = f"Name that record with --db, or run `agent-record setup` for {db}."
        return Check(f"{what} saves to another record, {target}.", fix)
    return Check(f"{what} runs {words[0]}.")


def _schedule(db: Path) -> Iterator[Check]:
    choices = state.load(db, Choices)
    if choices and not choices.is_scheduled:
        yield Check("Setup made no hourly ingest, so only the hooks save history.")
        return
    jobs = [(each.name, words) for each in schedulers() for words in each.commands()]
    yield from (_runs(f"The schedule, in {name},", words, db) for name, words in jobs)
    if not jobs:
        yield Check("No hourly ingest is scheduled.", _SETUP)
    elif choices and _is_silent(choices):
        fix = f"Check that {jobs[0][0]} is running, and may start that program."
        yield Check(f"The schedule last ran {_when(choices.ran)}.", fix)


def _is_silent(choices: Choices) -> bool:
    return choices.is_scheduled and time.time() - choices.ran > _SILENT_DAYS * DAY


def _sharing(db: Path) -> Iterator[Check]:
    if (choices := state.load(db, Choices)) and choices.share:
        snapshot = Share(**choices.share).snapshot
        if error := choices.share_error:
            yield Check(f"{snapshot} is not kept up. {error[0]}", f"{error[1]} Then: {_SETUP}")
        else:
            yield Check(f"{snapshot} is kept up for your team.")


def _transcripts(db: Path) -> Iterator[Check]:
    found = discover()
    unread, problems = list(found.files), found.problems
    with suppress(UserError, sqlite3.Error):  # a record that cannot be read holds none of them
        if files.format_version(db) == files.FORMAT_VERSION:
            with closing(files.open_unchanged(db)) as record:
                changes = find_changes(record, found, refills=False)
            unread, problems = [each.path for each in changes.to_read], problems + changes.problems
    at_risk = sorted(
        (left, path)
        for client in clients()
        for path, days in _lifetimes(client, unread)
        if (left := days - (time.time() - found.files[path].st_mtime) / DAY) <= _NEAR_DAYS
    )
    if at_risk:
        lines = [f"{path} ({counted(max(0, int(left)), 'day')} left)" for left, path in at_risk]
        yield Check(_listing("Unread, and soon to be deleted", lines), _INGEST)
    else:
        of_all = f"{len(unread):,} of {len(found.files):,} unread"
        yield Check(f"No unread transcript is near its deletion ({of_all}).")
    if lines := [f"{each.path}: {each.cause}" for each in problems if isinstance(each, Unread)]:
        yield Check(_listing("Could not be read", lines), "Mend each, or move it away.")


def _lifetimes(client: Client, paths: list[str]) -> Iterator[tuple[str, float]]:
    """How many days the client keeps each of its own."""
    if not (client.keeps and isinstance(client.hook, JsonHook)):
        return
    folder = os.path.join(client.folder.resolve(), "")
    try:
        settings = client.hook.settings()
    except (UserError, OSError):  # reported with its hook
        settings = {}
    for path in paths:
        if path.startswith(folder) and f"{os.sep}plugins{os.sep}" not in path[len(folder) - 1 :]:
            with suppress(AttributeError, TypeError, ValueError):  # a misshapen setting
                if (days := client.keeps(settings, path)) is not None:
                    yield path, float(days)


def _listing(title: str, lines: list[str]) -> str:
    more = [f"and {len(lines) - _LISTED:,} more"] if len(lines) > _LISTED else []
    return "\n".join([f"{title}: {counted(len(lines), 'file')}.", *lines[:_LISTED], *more])


def _record(db: Path) -> Iterator[Check]:
    files.existing_version(db)
    with closing(files.open_unchanged(db)) as record:
        damage = files.find_damage(record, db.resolve())
    fix = "Put a backup in its place, or move it away and run `agent-record ingest`."
    yield Check(f"{db} is damaged: {damage}.", fix) if damage else Check(f"{db} is sound.")


def _content(db: Path) -> Iterator[Check]:
    path = content_file.content_path(db)
    refill = "`agent-record ingest`, which refills what the transcripts still hold."
    try:
        content = content_file.open_to_read(db)
        damage = content and files.find_damage(content, path)
    except content_file.UNUSABLE as error:
        content, damage = None, str(error)
    is_behind = False
    with suppress(UserError, sqlite3.Error):  # reported with the record
        files.existing_version(db)
        with closing(files.open_unchanged(db)) as record:
            is_behind = content_file.is_kept(record) and content_file.is_behind(content, record)
    if content:
        content.close()
    if damage:
        yield Check(f"{path} is damaged: {damage}.", f"Move it away, and run {refill}")
    elif is_behind:
        yield Check(f"{path} is missing, or older than the record.", f"Run {refill}")
    elif content:
        yield Check(f"{path} is sound.")


def _when(moment: float) -> str:
    age = max(0, time.time() - moment)
    units = (("day", DAY), ("hour", 3600))
    unit, seconds = next((each for each in units if age >= each[1]), ("minute", 60))
    at = time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))
    return f"at {at} ({counted(int(age // seconds), unit)} ago)"
