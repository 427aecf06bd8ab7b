"""Which tasks are behind a commit. Commits are rebased and squashed, so a hash alone finds few."""

import json
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Literal, NamedTuple

from agent_record.api.content import DIFFS, task_content
from agent_record.api.git import Commit
from agent_record.text.masking import mask
from agent_record.times import to_iso, to_ms

MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000
CLOCK_ERROR = 2 * MINUTE
OLDEST_EDIT = 30 * DAY
MOST_TASKS = 150  # whose diffs are read, latest first
LEAST_SHARE = 0.25  # of a commit's lines, for its tasks together
TELLING_SUBJECT = 20  # characters. A shorter one must have been given just as the commit was made

Kinds = Literal["hash", "message", "lines", "path", "link"]
TaskId = tuple[str, str]


class Evidence(NamedTuple):
    session: str
    task: str
    kind: Kinds
    step: str | None
    detail: str


class Change(NamedTuple):
    session: str
    task: str
    step: str
    at: str
    held: str  # the path as the record has it
    path: str  # and as the repository does


def behind_commit(db: sqlite3.Connection, commit: Commit) -> list[Evidence]:
    """The task that made it comes first, then those that wrote it."""
    made = by_hash(db, commit.hash) or _by_message(db, commit)
    changes = changes_to(
        db, commit.diffs, commit.authored - OLDEST_EDIT, commit.committed + CLOCK_ERROR
    )
    wrote, unseen = by_lines(db, changes, telling_lines(commit.diffs.values()))
    return [*made, *wrote] or _by_path(unseen, commit)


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
            found.append(
                (away, Evidence(session, task, "message", step, "Its command holds the subject."))
            )
    return [evidence for _, evidence in sorted(found)[:1]]


def _unquoted(text: str) -> str:
    return re.sub(r"""["'\\]""", "", text)


def _distance(at: str, ended: str, moment: int) -> int:
    began, finished = (to_ms(datetime.fromisoformat(each)) for each in (at, ended))
    return max(began - moment, moment - finished, 0)


def changes_to(
    db: sqlite3.Connection, paths: Collection[str], since: int, until: int
) -> list[Change]:
    """Latest first. A session may have run below the top of the checkout, or above it."""
    by_name = defaultdict(list)
    for path in paths:
        by_name[path.rpartition("/")[2]].append(path)
    meant = {
        held: max(alike, key=len)
        for (held,) in db.execute("select distinct path from changes")
        if (same_name := by_name.get(re.split(r"[/\\]", held)[-1]))
        if (alike := [path for path in same_name if _end_alike(path, held.replace("\\", "/"))])
    }
    rows = db.execute(
        "select session, task, step, at, path from changes"
        " where path in (select value from json_each(?)) and at between ? and ? order by at desc",
        [json.dumps(list(meant)), to_iso(max(since, 0)), to_iso(until)],
    )
    return [Change._make((*row, meant[row[-1]])) for row in rows]


def _end_alike(one: str, other: str) -> bool:
    return f"/{one}".endswith(f"/{other}") or f"/{other}".endswith(f"/{one}")


def telling_lines(diffs: Iterable[str]) -> set[str]:
    """The added and removed lines that are more than punctuation, as a formatter leaves them."""
    lines = re.findall(r"^(?!--- |\+\+\+ )[-+].*", "\n".join(diffs), re.M)
    squeezed = (line[0] + re.sub(r"""[\s"',;]+""", "", line[1:]) for line in lines)
    return {line for line in squeezed if len(line) > 6}


def by_lines(
    db: sqlite3.Connection, changes: list[Change], lines: set[str]
) -> tuple[list[Evidence], list[Change]]:
    """The tasks whose edits made these lines, and the changes whose diffs were not kept."""
    wanted = {line for line in lines if line[0] == "+"} or lines
    by_task: dict[TaskId, list[Change]] = {}
    for change in changes:
        by_task.setdefault(change[:2], []).append(change)
    left, unseen = set(wanted), []
    made: dict[TaskId, Counter[str]] = defaultdict(Counter)
    for task, its_changes in list(by_task.items())[:MOST_TASKS]:
        if not left:
            break
        steps = task_content(db, *task, DIFFS).steps
        for change in its_changes:
            if change.step in steps and (diff := steps[change.step].diff):
                # A line belongs to the last task that wrote it.
                if found := left & telling_lines([diff]):
                    made[task][change.step] += len(found)
                    left -= found
            else:
                unseen.append(change)
    if len(left) > len(wanted) * (1 - LEAST_SHARE):
        return [], unseen
    ranked = sorted(made.items(), key=lambda entry: -entry[1].total())
    return [
        Evidence(*task, "lines", steps.most_common(1)[0][0], _share(steps.total(), len(wanted)))
        for task, steps in ranked
        if steps.total() >= ranked[0][1].total() / 10
    ], unseen


def _share(count: int, of: int) -> str:
    return "Its edit made this line." if of == 1 else f"Its edits made {count:,} of {of:,} lines."


def _by_path(changes: list[Change], commit: Commit) -> list[Evidence]:
    """With no diff to compare: the session that had just edited most of the commit's files."""
    since, until = to_iso(max(commit.authored - HOUR, 0)), to_iso(commit.authored + 1000)
    recent = [change for change in changes if since <= change.at <= until]
    own = [change for change in recent if change.session == recent[0].session]
    count = len({change.path for change in own})
    if count * 2 <= len(commit.diffs):
        return []
    detail = f"Its session edited {count} of {len(commit.diffs)} files in the hour before."
    return [Evidence(*own[0][:2], "path", own[0].step, detail)]
