"""What happened in a task: its calls' input, output and diffs, and what its agents said."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, nullcontext
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from agent_record.content import Entry, Item, Kind
from agent_record.errors import UserError
from agent_record.link.rows import TaskContentRow
from agent_record.store import content_file
from agent_record.store.content import ContentStore
from agent_record.store.files import path_of, setting
from agent_record.store.parts import Provenance
from agent_record.text.arguments import readable
from agent_record.text.content import FILE_HEADER
from agent_record.text.paths import NO_FILE
from agent_record.times import to_iso

ALL = frozenset(Kind)
SAID = frozenset({Kind.SAY, Kind.THINKING})
DIFFS = frozenset({Kind.ASKED_DIFF, Kind.DIFF})
ID_BYTES = 8
SLACK_MS = 86_400_000  # an item is timed by its own line, which need not be its fact's first

_WITHHELD = {
    "secret_file": "Nothing is kept of this call, because it reads or writes a file of secrets.",
    "environment": "Nothing is kept of this call, because it prints the environment.",
}


class StepContent(Struct):
    input: str | None = None
    arguments: Any = None  # the same as a tree
    output: str | None = None
    diff: str | None = None
    cut: dict[str, int] = {}  # the true size in bytes of each that is only a head and a tail
    absent: str | None = None


class Said(Struct, gc=False):
    id: str
    subagent: str | None
    at: str
    kind: Literal["say", "thinking"]
    text: str
    size: int


class TaskContent(Struct):
    steps: dict[str, StepContent] = {}
    said: list[Said] = []  # in time order
    absent: str | None = None  # why some or all of it is missing


class FileDiff(NamedTuple):
    path: str
    diff: str


class Holder(TaskContentRow, gc=False):
    """One agent in one task."""

    def said_ids(self) -> set[bytes]:
        return set(_ids(self.said))

    def step_by_result(self) -> dict[bytes, bytes]:
        ids = _ids(self.results)
        return dict(zip(ids[::2], ids[1::2], strict=True))


def _ids(packed: bytes) -> list[bytes]:
    return [packed[start : start + ID_BYTES] for start in range(0, len(packed), ID_BYTES)]


def holders(db: sqlite3.Connection, where: str, *values: object) -> list[Holder]:
    columns = ", ".join(Holder.__struct_fields__)
    return [
        Holder(*row)
        for row in db.execute(f"select {columns} from _task_content where {where}", values)
    ]


@contextmanager
def reading_content(db: sqlite3.Connection) -> Iterator[ContentStore | None]:
    """One snapshot of the record's content file, if it has one."""
    path = path_of(db)
    try:
        content = content_file.open_to_read(path)
        if content is None:
            yield None
            return
        with closing(content):
            content.execute("begin")
            yield ContentStore(content)
    except sqlite3.DatabaseError as error:
        cause = f"The record's content file cannot be read: {error}."
        fix = "Move it away, and `agent-record ingest` refills it from the transcripts that remain."
        raise UserError("content_unusable", cause, fix) from None


def task_content(
    db: sqlite3.Connection,
    session: str,
    task: str,
    kinds: Collection[Kind] = ALL,
    only: str | None = None,
    opened: ContentStore | None = None,
) -> TaskContent:
    """With its subagents'. `only` is the id of one step, or of one thing said."""
    found = TaskContent()
    calls = db.execute(
        "select subagent, id from steps where session = ? and task = ? and step = 'tool'",
        [session, task],
    )
    steps: dict[str | None, set[bytes]] = {}
    for subagent, step in calls:
        steps.setdefault(subagent, set()).add(bytes.fromhex(step))
    try:
        with nullcontext(opened) if opened else reading_content(db) as store:
            for holder in holders(db, "session = ? and task = ?", session, task):
                _gather(db, store, holder, steps.get(holder.subagent, set()), kinds, only, found)
    except UserError as error:
        found.absent = str(error)
    found.said.sort(key=lambda said: said.at)
    return found


def _gather(
    db: sqlite3.Connection,
    store: ContentStore | None,
    holder: Holder,
    steps: set[bytes],
    kinds: Collection[Kind],
    only: str | None,
    found: TaskContent,
) -> None:
    said, step_of = holder.said_ids(), holder.step_by_result()
    if only is not None:
        said, steps = ({each for each in ids if each.hex() == only} for ids in (said, steps))
    if not (said or steps):
        return
    seen: set[bytes] = set()

    def is_wanted(entry: Entry) -> bool:
        owner = step_of.get(entry.id, entry.id)
        if owner not in (said if entry.kind in SAID else steps):
            return False
        seen.add(owner)
        return entry.kind in kinds or bool(entry.withheld)

    times = holder.first - SLACK_MS, holder.last + SLACK_MS
    ids = said | steps | step_of.keys()
    items = store.items(holder.thread, ids, is_wanted, *times) if store else []
    for item in sorted(items, key=lambda item: item.entry.kind):
        entry = item.entry
        if entry.kind in SAID:
            kind: Literal["say", "thinking"] = "say" if entry.kind is Kind.SAY else "thinking"
            at, text = to_iso(entry.at), item.value()
            found.said.append(Said(entry.id.hex(), holder.subagent, at, kind, text, entry.size))
        else:
            step = step_of.get(entry.id, entry.id).hex()
            _fill(found.steps.setdefault(step, StepContent()), item)
    if store and store.met_damage:
        found.absent = "Some of this content is damaged."
    elif not seen or steps - seen:
        why = why_absent(db, holder)
        found.absent = found.absent or why
        found.steps |= {step.hex(): StepContent(absent=why) for step in steps - seen}


def _fill(step: StepContent, item: Item) -> None:
    """Items come in the order of their kinds, so the client's own diff replaces ours."""
    entry = item.entry
    if entry.withheld:
        step.absent = _WITHHELD[entry.withheld]
        step.input = step.arguments = step.output = step.diff = None
    elif not step.absent:
        name = "diff" if entry.kind in DIFFS else entry.kind.name.lower()
        value = item.value()
        if entry.kind is Kind.INPUT:
            step.arguments, value = value, readable(value)
        setattr(step, name, value)
        step.cut.pop(name, None)
        if entry.is_cut:
            step.cut[name] = entry.size


def why_absent(db: sqlite3.Connection, holder: Holder) -> str:
    provenance, has_content = db.execute(
        "select provenance, has_content from _parts left join _sources on _sources.id = source"
        " where thread = ? order by source is null, provenance",
        [holder.thread],
    ).fetchone() or (Provenance.LOST, None)
    if holder.first < (setting(db, "content_dropped_before") or 0):
        return "This content was dropped with `agent-record forget --content`."
    if provenance >= Provenance.MERGED:
        return "This content was not shared. It is, with `--content`."
    if not content_file.is_kept(db):
        return "Keeping content is turned off. `agent-record ingest --content` turns it on."
    if provenance == Provenance.LOST:
        return "The transcript went before its content was kept."
    if has_content and content_file.content_path(path_of(db)).exists():
        return "The transcript does not hold this content."
    return "This content is not kept yet. Run `agent-record ingest`."


def files_of(diff: str) -> list[FileDiff]:
    """A diff file by file. A deleted file goes by its old path, and any other by its new."""
    headers = list(FILE_HEADER.finditer(diff))
    ends = [header.start() for header in headers[1:]]
    return [
        FileDiff(header[1] if header[2] == NO_FILE else header[2], diff[header.start() : end])
        for header, end in zip_longest(headers, ends)
    ]
