"""One ingest. With nothing to read it takes no lock, and imports no reader."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from agent_record.store import content_file
from agent_record.store.files import (
    FORMAT_VERSION,
    format_version,
    open_unchanged,
    set_setting,
    writing,
)
from agent_record.sync import upkeep
from agent_record.sync.changes import find_changes
from agent_record.sync.discover import Problem, discover
from agent_record.sync.report import Report

Progress = Callable[[int, int], None]  # bytes done, and in all


def ingest(
    db: Path,
    paths: Sequence[Path] = (),
    progress: Progress | None = None,
    on_wait: Callable[[str], None] | None = None,
    keep_content: bool | None = None,
    newest_only: bool = False,
) -> Report:
    """The record remembers `keep_content`. See `Changes.newest` for `newest_only`."""
    found = discover(paths)
    report = Report(found.places, len(found.files), found.problems)
    settled: set[str] = set()
    if format_version(db) == FORMAT_VERSION:
        with closing(open_unchanged(db)) as record:
            is_kept = content_file.is_kept(record)
            changes = find_changes(record, found, refills=is_kept)
            is_switched = keep_content not in (None, is_kept)
            if not (changes or is_switched or upkeep.is_due(record)):
                report.problems += changes.problems
                report.count_record(record)
                return report
            # Under the lock, only these need a second look.
            settled = found.files.keys() - {changed.path for changed in changes.to_read}

    with _without_collector():
        from agent_record.sync.content import ContentWriter
        from agent_record.sync.update import update

        with writing(db, on_wait) as record:
            if keep_content is not None:
                set_setting(record, "keeps_content", keep_content)
            with closing(ContentWriter(record, adds=content_file.is_kept(record))) as content:
                changes = find_changes(record, found, settled, refills=content.adds)
                changes = changes.newest() if newest_only else changes
                report.is_partial = bool(changes.bytes_left)
                update(record, changes, content, report, progress)
                damaged = record.execute("select 1 from _sources where stamp = ''").fetchone()
                if damaged and not report.is_partial:
                    # Link found damaged facts, which their files can give again.
                    changes = find_changes(record, found, refills=False)._replace(problems=[])
                    update(record, changes, content, report, progress)
                content.tell(report)
            if problem := upkeep.scrub_if_due(record, report.notes.append):
                report.problems.append(Problem(str(db), problem))
            report.count_record(record)
    return report


@contextmanager
def _without_collector() -> Iterator[None]:
    """An ingest makes millions of objects and no cycles: looking for them only costs time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
