"""From a commit, a file, a line or a pull request to the tasks behind it."""

import json
import os
import re
import sqlite3
from pathlib import Path
from typing import NamedTuple

from agent_record.api.evidence import (
    Evidence,
    FileEdit,
    behind_commit,
    by_hash,
    by_lines,
    changes_to,
)
from agent_record.api.git import Repository
from agent_record.api.prefixes import bindable
from agent_record.api.rows import expand
from agent_record.errors import UserError
from agent_record.text.git_output import pull_request_in
from agent_record.text.paths import main_checkout, plain_path
from agent_record.times import LATEST

PROMPT_CHARACTERS = 300
SURE_OF_FILES = 3  # a checkout that shares this many files with the repository, and most of its own

# As editors, compilers, grep and the hosts write a place: a.py:4, a.py:4:17: and a.py#L4.
_LINE = re.compile(r"(?P<path>.+?)(?::|#L)(?P<line>\d{1,9})(?:(?P<range>[-,]L?\d+)|(?::\d+)?:?)")


class Reason(NamedTuple):
    session: str
    task: str
    evidence: str
    detail: str
    step: str | None
    at: str
    cost: float | None
    cost_is_floor: int
    prompt: str | None
    corrections: str | None
    files_changed: int


_TASK = f"""select at, cost, cost_is_floor, substr(prompt, 1, {PROMPT_CHARACTERS}), (
  select group_concat(substr(text, 1, {PROMPT_CHARACTERS}), char(10)) from prompts
  where session = ?1 and task = ?2 and kind = 'correction'
), (
  select count(distinct path) from changes where session = ?1 and task = ?2
) from tasks where session = ?1 and task = ?2"""
_PULL_REQUEST = """with {pull_request_tasks}
select session, task, step, is_linked from pull_request_tasks
where url = ? collate nocase order by is_linked desc, step is null, at"""


def why(db: sqlite3.Connection, asked: str, folder: Path) -> tuple[str, list[Reason]]:
    """What was taken to be meant, and its tasks, best first."""
    meant, found = _evidence(db, bindable(asked), folder)
    reasons: dict[tuple[str, str], Reason] = {}
    # A task's edit says more than its commit does.
    edits = {(it.session, it.task): it.step for it in reversed(found) if it.kind == "lines"}
    for each in found:
        if (task := (each.session, each.task)) not in reasons:
            step, about = edits.get(task, each.step), db.execute(_TASK, task).fetchone()
            reasons[task] = Reason(*task, each.kind, each.detail, step, *about)
    return meant, list(reasons.values())


def _evidence(db: sqlite3.Connection, asked: str, folder: Path) -> tuple[str, list[Evidence]]:
    if pull := pull_request_in(asked):
        return f"pull request {pull[0]}", _behind_pull_request(db, pull[0])
    if url := re.fullmatch(r"https?://.*?(?:/commits?/([0-9a-f]{7,64}).*)?", asked):
        if not url[1]:
            cause = f"{asked} is not the URL of a pull request or a commit."
            raise UserError("bad_parameter", cause, "Give one, or a commit, a file or FILE:LINE.")
        asked = url[1]
    repository = Repository(folder)
    is_there = os.path.lexists(folder / asked)
    if not is_there and (place := _LINE.fullmatch(asked)):
        if place["range"]:
            fix = f"Name one, as {place['path']}:{place['line']}."
            raise UserError("bad_parameter", f"{asked} is a range of lines.", fix)
        if not repository.exists:
            cause = f"{folder} is not in a git repository, so no line can be traced."
            raise UserError("no_repository", cause, "Name the checkout with --repo.")
        path, line = _path_in(repository, folder, place["path"]), int(place["line"])
        return f"line {line} of {path}", _behind_line(db, repository, path, line)
    if not is_there:
        if commit := repository.commit(asked):
            return f"commit {commit.hash[:12]}", behind_commit(db, commit)
        if re.fullmatch("[0-9a-fA-F]{7,64}", asked):
            return f"commit {asked}, which git does not have here", by_hash(db, asked.lower())
    path = _path_in(repository, folder, asked)
    if below := [each for each in repository.files if path == "." or each.startswith(f"{path}/")]:
        return f"folder {path}", _behind_files(db, repository, folder, below)
    is_known = is_there or path in repository.files
    meant = f"file {path}" if is_known else f"{asked}, which is no commit or file here"
    return meant, _behind_files(db, repository, folder, [path])


def _path_in(repository: Repository, folder: Path, given: str) -> str:
    """From the top of the repository. It may be given from there, or from the folder."""
    top, path = (repository.top or folder).resolve(), Path(os.path.abspath(folder / given))
    path = path.parent.resolve() / path.name
    if path.is_relative_to(top) and (os.path.lexists(path) or given not in repository.files):
        return path.relative_to(top).as_posix()
    return given


def _behind_pull_request(db: sqlite3.Connection, url: str) -> list[Evidence]:
    details = {1: "It opened or named the pull request.", 0: "It worked on the same branch."}
    rows = db.execute(expand(_PULL_REQUEST), [url])
    return [
        Evidence(session, task, "link", step, details[is_linked])
        for session, task, step, is_linked in rows
    ]


def _behind_line(
    db: sqlite3.Connection, repository: Repository, path: str, number: int
) -> list[Evidence]:
    """The task that wrote this very line, if that can be told; else those behind its commit."""
    blame = repository.blame(path, number)
    commit = repository.commit(blame.commit) if blame.commit else None
    changes = changes_to(db, [blame.path], 0, commit.committed + 1000 if commit else LATEST)
    behind = behind_commit(db, commit) if commit else []
    if behind:
        sessions = {each.session for each in behind if each.kind == "lines"}
        changes = [change for change in changes if change.session in sessions]
    else:
        changes = _in_repository(db, repository, repository.top, changes)
    return [*by_lines(db, changes, f"+{blame.text}", least_kept=0)[0], *behind]


def _behind_files(
    db: sqlite3.Connection, repository: Repository, folder: Path, paths: list[str]
) -> list[Evidence]:
    changes = [
        change
        for change in changes_to(db, paths, 0, LATEST)
        # Another file of the repository may end the same way.
        if change.held == change.path or change.held not in repository.files
    ]
    return [
        Evidence(change.session, change.task, "path", change.step, f"It edited {change.path}.")
        for change in _in_repository(db, repository, repository.top or folder, changes)
    ]


def _in_repository(
    db: sqlite3.Connection, repository: Repository, top: Path | None, changes: list[FileEdit]
) -> list[FileEdit]:
    """Other repositories have files of the same name. A session may have run in any checkout of
    this one, so it is known by its remote or its folder, or by the files that it changed."""
    name_of = dict(db.execute("select id, repository from sessions where id = root"))
    here = plain_path(main_checkout(str(top or "")))
    own_names = {each.rpartition("/")[2] for each in (here, *repository.remotes)}
    likeness: dict[str | None, int] = {}
    for name in {name_of[change.session] for change in changes}:
        changed = db.execute(
            "select distinct +path from changes where session in (select value from json_each(?))"
            " and path not glob '/*' and path not glob '?:*'",
            [json.dumps([session for session, its in name_of.items() if its == name])],
        ).fetchall()
        shared = sum(path in repository.files for (path,) in changed)
        is_named = plain_path(name or "").rpartition("/")[2] in own_names
        is_alike = 0 < len(changed) <= shared * 2
        is_sure = is_named or (is_alike and shared >= SURE_OF_FILES)
        likeness[name] = 2 if is_sure else 1 if is_alike else 0
    best = max([1, *likeness.values()])
    return [change for change in changes if likeness[name_of[change.session]] == best]
