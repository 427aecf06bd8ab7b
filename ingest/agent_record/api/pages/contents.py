"""A task's content, in the pieces that its page asks for."""

import re
import shlex
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from msgspec import Struct

from agent_record.api.content import ALL, DIFFS, SAID, StepContent, files_of, task_content
from agent_record.content import Kind
from agent_record.store.content import ContentStore
from agent_record.text.markdown import Node, tree
from agent_record.text.paths import NO_FILE
from agent_record.times import from_iso

HEAD_LENGTH = 240
KINDS: dict[str, Collection[Kind]] = {"say": {Kind.SAY}, "thinking": {Kind.THINKING}, "diff": DIFFS}

_CHANGES = "select step, path from changes where session = ? and task = ?"
_MARKUP = re.compile(r"\*\*|`+|^#+ ", re.M)


class Heading(Struct, gc=False):
    """Something said or thought, as a row of the timeline."""

    id: str
    subagent: str | None
    kind: str
    start: int
    head: str


class Headings(Struct):
    said: list[Heading]
    absent: str | None


class ChangedFile(Struct, omit_defaults=True):
    path: str
    diff: str
    added: int
    removed: int
    change: str | None = None  # "new", "deleted" or "moved from ..."


class Content(Struct, omit_defaults=True):
    """A call's, or else the text and tree of something said."""

    command: str | None = None
    arguments: Any = None  # but for the command
    output: str | None = None
    files: list[ChangedFile] = []
    cut: dict[str, int] = {}
    absent: str | None = None
    text: str | None = None
    tree: list[Node] | None = None


class TaskContents(Struct):
    items: dict[str, Content]
    absent: str | None


class WordMatches(Struct):
    """For each word searched for, the ids of what holds it."""

    holders: list[list[str]]


def headings(
    db: sqlite3.Connection, session: str, task: str, opened: ContentStore | None = None
) -> Headings:
    began = from_iso(_of_task(db, session, task, "at"))
    content = task_content(db, session, task, SAID, opened=opened)
    said = [
        Heading(it.id, it.subagent, it.kind, start=from_iso(it.at) - began, head=_head(it.text))
        for it in content.said
    ]
    return Headings(said, content.absent)


def _head(text: str) -> str:
    head = " ".join(_MARKUP.sub("", text[:HEAD_LENGTH]).split())
    return f"{head}…" if len(text) > HEAD_LENGTH else head


def contents(
    db: sqlite3.Connection,
    session: str,
    task: str,
    kind: str = "",
    only: str | None = None,
    opened: ContentStore | None = None,
) -> TaskContents:
    """By row id: all of the task's, or those of one of `KINDS`, or `only` one."""
    project = _of_task(db, session, task, "project")
    content = task_content(db, session, task, KINDS.get(kind, ALL), only, opened)
    in_checkout = defaultdict(list)
    for id_, path in db.execute(_CHANGES, [session, task]):
        in_checkout[id_].append(path)
    items = {
        id_: _of_call(step, partial(_shortened, project, in_checkout[id_]))
        for id_, step in content.steps.items()
        if not step.absent or step.absent != content.absent
    }
    items |= {said.id: Content(text=said.text, tree=tree(said.text)) for said in content.said}
    return TaskContents(items, content.absent)


def find(db: sqlite3.Connection, session: str, task: str, words: Sequence[str]) -> WordMatches:
    content = task_content(db, session, task)
    texts = {said.id: said.text.lower() for said in content.said}
    for id_, step in content.steps.items():
        texts[id_] = "\n".join(filter(None, (step.input, step.output, step.diff))).lower()
    return WordMatches([[id_ for id_, text in texts.items() if word in text] for word in words])


def _of_task(db: sqlite3.Connection, session: str, task: str, column: str) -> str:
    sql = f"select ifnull({column}, '') from tasks where session = ? and task = ?"
    return str(db.execute(sql, [session, task]).fetchone()[0])


def _of_call(step: StepContent, shortened: Callable[[str], str]) -> Content:
    command, arguments = _command_apart(step.arguments)
    files = [_changed(file.path, file.diff, shortened) for file in files_of(step.diff or "")]
    return Content(command, arguments, step.output, files, step.cut, step.absent)


def _command_apart(arguments: Any) -> tuple[str | None, Any]:
    if type(arguments) is dict:
        for name in ("command", "cmd"):
            command = arguments.get(name)
            if type(command) is list and all(type(word) is str for word in command):
                command = shlex.join(command)
            if type(command) is str:
                return command, {key: it for key, it in arguments.items() if key != name} or None
    return None, arguments or None


def _shortened(project: str, in_checkout: list[str], path: str) -> str:
    """As the repository names it, if the edit was applied there; else within the project."""
    slashed = path.replace("\\", "/")
    if known := [each for each in in_checkout if f"/{slashed}".endswith(f"/{each}")]:
        return max(known, key=len)
    inside = project and path.startswith((f"{project}/", f"{project}\\"))
    return path[len(project) + 1 :] if inside else path


def _changed(path: str, diff: str, shortened: Callable[[str], str]) -> ChangedFile:
    before, after, hunks = diff.split("\n", 2)
    old, new = before.removeprefix("--- "), after.removeprefix("+++ ")
    change = None
    if new == NO_FILE:
        change = "deleted"
    elif old != new:
        change = "new" if old == NO_FILE else f"moved from {shortened(old)}"
    return ChangedFile(shortened(path), diff, hunks.count("\n+"), hunks.count("\n-"), change)
