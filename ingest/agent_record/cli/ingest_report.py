"""An ingest's report, for people and for programs."""

from collections.abc import Sequence
from pathlib import Path

from agent_record.sync.report import Report
from agent_record.text.figures import counted

LISTED_PROBLEMS = 20


def as_text(report: Report, db: Path, next_steps: Sequence[str] = ()) -> str:
    lines = [_read(report), f"{db} holds {_holds(report)}."]
    if report.is_partial:
        lines = ["Read the newest sessions. The rest are read while you look at those."]
    for note in (*next_steps, *report.notes):
        lines += ["", note]
    if report.problems:
        lines += ["", "Not read, or not whole:"]
        lines += [f"  {path}: {cause}" for path, cause in report.problems[:LISTED_PROBLEMS]]
        if (more := len(report.problems) - LISTED_PROBLEMS) > 0:
            lines.append(f"  and {more:,} more, which `ingest --format json` lists")
    return "\n".join(lines if report.is_partial else [*lines, *_gaps(report)])


def _gaps(report: Report) -> list[str]:
    """Only those that change a figure are worth a line each."""
    lines = [
        f"  {gap.total:>7,}  {gap.kind:<18}  {gap.missing}"
        for gap in report.gaps
        if gap.changes_figures
    ]
    if lines:
        lines = ["", "What the transcripts lack, which changes some figures:", *lines]
    if minor := [f"{gap.total:,} {gap.kind}" for gap in report.gaps if not gap.changes_figures]:
        lines += ["", f"Gaps that change no figure: {', '.join(minor)}."]
    if common := report.unknown_types.most_common(LISTED_PROBLEMS):
        types = ", ".join(f"{count:,} {name} ({known})" for (known, name), count in common)
        lines += ["", f"Lines of unknown types, passed over: {types}."]
    return lines


def as_json(report: Report, db: Path) -> str:
    import json

    result = {
        "summary": f"{_read(report)} The record holds {_holds(report)}.",
        "rows": [{"kind": g.kind, "count": g.total, "missing": g.missing} for g in report.gaps],
        "db": str(db),
        "places": report.places,
        "files_found": report.files_found,
        "files_read": report.files_read,
        "bytes_read": report.bytes_read,
        "files_deleted": report.files_deleted,
        "sessions": report.sessions,
        "subagents": report.subagents,
        "tasks": report.tasks,
        "steps": report.steps,
        "notes": report.notes,
        "problems": [problem._asdict() for problem in report.problems],
        "unknown_types": [
            {"format": known, "type": name, "count": count}
            for (known, name), count in report.unknown_types.items()
        ],
    }
    return json.dumps({"command": "ingest", "ok": True, "result": result}, ensure_ascii=False)


def _read(report: Report) -> str:
    gone = f" {counted(report.files_deleted, 'file')} went; every row stays."
    gone = gone if report.files_deleted else ""
    if not report.files_found:
        places = report.places
        listed = ", ".join(places if len(places) <= 4 else places[:3])
        if len(places) > 4:
            listed += f" or {len(places) - 3} other places, which `ingest --format json` lists"
        return f"Found no transcript in {listed}.{gone}"
    if not report.files_read and report.problems:
        return f"Read nothing new from {counted(report.files_found, 'file')}.{gone}"
    if not report.files_read:
        return f"Nothing new in {counted(report.files_found, 'file')}.{gone}"
    formats = ", ".join(f"{count:,} {name}" for name, count in report.files_read.most_common())
    size = report.bytes_read
    amount = f"{size / 1e6:,.1f} MB" if size >= 100_000 else counted(size, "byte")
    return f"Read {amount} from {counted(report.files_read.total(), 'file')} ({formats}).{gone}"


def _holds(report: Report) -> str:
    return (
        f"{counted(report.sessions, 'session')}, {counted(report.subagents, 'subagent')},"
        f" {counted(report.tasks, 'task')} and {counted(report.steps, 'step')}"
    )
