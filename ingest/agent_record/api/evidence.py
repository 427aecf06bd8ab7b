"""Which tasks are behind a commit. Commits are rebased and squashed, so a hash alone finds few."""

import json
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection
from operator import attrgetter
from typing import Literal, NamedTuple

from agent_record.api.content import DIFFS, StepContent, files_of, task_content
from agent_record.api.git import Commit
from agent_record.content import Kind
from agent_record.text.masking import mask
from agent_record.times import from_iso, to_iso

MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000
CLOCK_ERROR = 2 * MINUTE
OLDEST_EDIT = 30 * DAY
MOST_TASKS = 150  # whose diffs are read, latest first
LEAST_SHARE = 0.25  # of a commit's lines, for its tasks together
ENOUGH_LINES = 5  # however large the commit
LEAST_KEPT = 0.5  # of an edit's lines, in the commit
TELLING_SUBJECT = 20  # characters. A shorter one must have been given just as the commit was made

_FORMATTING = str.maketrans("", "", " \t\r\"',;")

Kinds = Literal["hash", "message", "lines", "path", "link"]
TaskId = tuple[str, str]


class Evidence(NamedTuple):
    session: str
    task: str
    kind: Kinds
    step: str | None
    detail: str


class FileEdit(NamedTuple):
    session: str
    task: str
    step: str
    at: str
    held: str  # the path as the record has it; empty for a shell command
    path: str  # and as the repository does


def behind_commit(db: sqlite3.Connection, commit: Commit) -> list[Evidence]:
    """The task that made it, then those that wrote it, then one that only copied it."""
    printed, named = by_hash(db, commit.hash), _by_message(db, commit)
    since, until = commit.authored - OLDEST_EDIT, commit.committed + CLOCK_ERROR
    changes = changes_to(db, commit.diffs, since, until)
    changes = sorted([*changes, *_shell_writes(db, commit)], key=attrgetter("at"), reverse=True)
    wrote, unseen = by_lines(db, changes, "\n".join(commit.diffs.values()))
    # A cherry-pick or a rebase prints the hash of other work. Rows are by task, first come.
    sessions = {each.session for each in (*named, *wrote)}
    is_copy = commit.committed > commit.authored + CLOCK_ERROR
    own = [each for each in printed if each.session in sessions or not is_copy]
    return [*own, *named, *wrote, *printed] or _by_path(unseen, commit)


def by_hash(db: sqlite3.Connection, commit: str) -> list[Evidence]:
    shorter = json.dumps([commit[:length] for length in range(7, len(commit))])
    rows = db.execute(
        "select session, task, step, hash from commits"
        " where hash in (select value from json_each(?1))"
        " or (hash >= ?2 and hash < ?2 || '~') order by at desc",
        [shorter, commit],
    )
    return [
        Evidence(session, task, "hash", step, f"Its commit printed {printed}.")
        for session, task, step, printed in rows
    ]


def _by_message(db: sqlite3.Connection, commit: Commit) -> list[Evidence]:
    """A squashed pull request's subject is its title, with its number."""
    subject = _unquoted(mask(re.sub(r" \(#\d+\)$", "", commit.subject)))
    reach = OLDEST_EDIT if len(subject) >= TELLING_SUBJECT else CLOCK_ERROR
    rows = db.execute(
        "select session, task, id, at, coalesce(ended, at), detail from steps where id in ("
        " select step from commits where at between ?1 and ?2"
        " union select step from pull_requests where at between ?1 and ?2)",
        [to_iso(max(commit.authored - reach - HOUR, 0)), to_iso(commit.committed + CLOCK_ERROR)],
    )
    found = []
    for session, task, step, at, ended, command in rows:
        away = min(_distance(at, ended, moment) for moment in (commit.authored, commit.committed))
        if subject and away <= reach and subject in _unquoted(command or ""):
            evidence = Evidence(session, task, "message", step, "Its command holds the subject.")
            found.append((away, evidence))
    return [evidence for _, evidence in sorted(found)[:1]]


def _unquoted(text: str) -> str:
    return re.sub(r"""["'\\]""", "", text)


def _distance(at: str, ended: str, moment: int) -> int:
    return max(from_iso(at) - moment, moment - from_iso(ended), 0)


def changes_to(
    db: sqlite3.Connection, paths: Collection[str], since: int, until: int
) -> list[FileEdit]:
    """Latest first. A session may have run below the top of the checkout, or above it."""
    by_name = defaultdict(list)
    for path in paths:
        by_name[_name(path)].append(path)
    meant = {
        held: max(alike, key=len)
        for (held,) in db.execute("select distinct path from changes")
        if (same_name := by_name.get(_name(held)))
        if (alike := [path for path in same_name if _end_alike(path, held.replace("\\", "/"))])
    }
    rows = db.execute(
        "select session, task, step, at, path from changes"
        " where path in (select value from json_each(?)) and at between ? and ? order by at desc",
        [json.dumps(list(meant)), to_iso(max(since, 0)), to_iso(until)],
    )
    return [FileEdit._make((*row, meant[row[-1]])) for row in rows]


def _end_alike(one: str, other: str) -> bool:
    return f"/{one}".endswith(f"/{other}") or f"/{other}".endswith(f"/{one}")


def _shell_writes(db: sqlite3.Connection, commit: Commit) -> list[FileEdit]:
    """Commands that name one of its files and hold a here-document, in the hours before."""
    rows = db.execute(
        "select session, task, id, steps.at, detail"
        " from tasks cross join steps using (session, task)"
        " where tasks.at between ?1 and ?3 and tasks.ended >= ?2 and steps.at <= ?3"
        " and outcome = 'ok' and instr(detail, '<<')",
        [to_iso(max(commit.authored - each, 0)) for each in (7 * DAY, 6 * HOUR, -1000)],
    )
    names = set(map(_name, commit.diffs))
    return [
        FileEdit(session, task, step, at, held="", path="")
        for session, task, step, at, command in rows
        if any(name in command for name in names)
    ]


def _lines(diff: str, marks: str) -> set[str]:
    """Those so marked that are more than punctuation, less what a formatter may change."""
    marked = "\n".join(re.findall(rf"^(?!--- |\+\+\+ )[{marks}](.*)", diff, re.M))
    return {line for line in marked.translate(_FORMATTING).split("\n") if len(line) > 5}


def by_lines(
    db: sqlite3.Connection, changes: list[FileEdit], diff: str, least_kept: float = LEAST_KEPT
) -> tuple[list[Evidence], list[FileEdit]]:
    """The tasks whose edits made a diff's lines, and the changes whose own diffs were not kept."""
    mark, other = ("+", "-") if _lines(diff, "+") else ("-", "+")
    changed = _lines(diff, mark)
    # A line that is moved, or copied from nearby, was written for some earlier commit.
    wanted = changed - _lines(diff, f" {other}") or changed
    by_task: dict[TaskId, list[FileEdit]] = {}
    for change in changes:
        by_task.setdefault((change.session, change.task), []).append(change)
    left, unseen = set(wanted), []
    made: dict[TaskId, Counter[str]] = defaultdict(Counter)
    for task, its_changes in list(by_task.items())[:MOST_TASKS]:
        if not left:
            break
        kinds = DIFFS if all(change.held for change in its_changes) else DIFFS | {Kind.INPUT}
        steps = task_content(db, *task, kinds).steps
        for change in its_changes:
            if not (its_diff := _diff_of(change, steps.get(change.step))):
                unseen += [change] if change.held else []
                continue
            own = _lines(its_diff, mark)
            # Any edit shares some stock lines with a commit. A line is the last writer's.
            if (found := own & left) and len(own & changed) >= len(own) * least_kept:
                made[task][change.step] += len(found)
                left -= found
    if len(wanted) - len(left) < min(len(wanted) * LEAST_SHARE, ENOUGH_LINES):
        return [], unseen
    ranked = sorted(made.items(), key=lambda entry: -entry[1].total())
    return [
        Evidence(*task, "lines", steps.most_common(1)[0][0], _share(steps.total(), len(wanted)))
        for task, steps in ranked
        if steps.total() >= ranked[0][1].total() / 10
    ], unseen


def _diff_of(change: FileEdit, content: StepContent | None) -> str | None:
    """Of the one file. All that a command holds is taken as added."""
    if content and content.diff:
        files = files_of(content.diff)
        return "".join(diff for path, diff in files if _name(path) == _name(change.held))
    command = content.input if content and not change.held else None
    return command and re.sub("(?m)^", "+", command)


def _name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _share(count: int, of: int) -> str:
    return "Its edit made this line." if of == 1 else f"Its edits made {count:,} of {of:,} lines."


def _by_path(changes: list[FileEdit], commit: Commit) -> list[Evidence]:
    """With no diff to compare: the session that had just edited most of the commit's files."""
    since, until = to_iso(max(commit.authored - HOUR, 0)), to_iso(commit.authored + 1000)
    recent = [change for change in changes if since <= change.at <= until]
    own = [change for change in recent if change.session == recent[0].session]
    count = len({change.path for change in own})
    if count * 2 <= len(commit.diffs):
        return []
    detail = f"Its session edited {count} of {len(commit.diffs)} files in the hour before."
    return [Evidence(own[0].session, own[0].task, "path", own[0].step, detail)]
