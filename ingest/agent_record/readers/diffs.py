"""Unified diffs, from each of the ways in which clients describe an edit.

Every file begins with `--- path` and `+++ path`, as the client names it, and then a hunk.
`/dev/null` is the other side of a file that is known to be new or deleted. A hunk whose line
numbers the client did not give begins `@@ @@`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any

from agent_record.text.paths import NO_FILE

UNNUMBERED = "@@ @@"
CONTEXT_LINES = 3
MAX_COMPARED_LINES = 1000  # matching is quadratic, so a longer change is shown as replaced whole

_REPLACEMENTS = (
    ("old_string", "new_string"),
    ("oldText", "newText"),
    ("oldString", "newString"),
    ("old_str", "new_str"),
    ("old_text", "new_text"),
)
_PATCHED_FILE = re.compile(
    r"\n\*\*\* (Add|Update|Delete) File: ([^\r\n]+)\r?(?:\n\*\*\* Move to: ([^\r\n]+)\r?)?"
)
_NUMBERED_LINE = re.compile(r"([-+ ]) *(\d{1,9})(?:[ |](.*))?", re.S)
_FIRST_HUNK = re.compile(r"^@@", re.M)


def file_diff(old_path: str, new_path: str, hunks: str) -> str:
    """One file's hunks under our header, in place of any that they came with."""
    first = _FIRST_HUNK.search(hunks)
    hunks = hunks[first.start() :] if first else UNNUMBERED
    ending = "" if hunks.endswith("\n") else "\n"
    return f"--- {_one_line(old_path)}\n+++ {_one_line(new_path)}\n{hunks}{ending}"


def hunk(lines: list[str], old_start: int | None = None, new_start: int | None = None) -> str:
    """`lines` each begin with a space, `-` or `+`."""
    header, body = UNNUMBERED, "\n".join(["", *lines, ""])
    if old_start is not None and new_start is not None:
        count = len(lines) - body.count("\n\\")
        old, new = count - body.count("\n+"), count - body.count("\n-")
        header = f"@@ -{_range(old_start, old)} +{_range(new_start, new)} @@"
    return header + body


def written(path: str, text: str, *, is_new: bool = False) -> str:
    return file_diff(NO_FILE if is_new else path, path, compared("", text, 1, 1))


def deleted(path: str, text: str) -> str:
    return file_diff(path, NO_FILE, compared(text, "", 1, 1) if text else "")


def compared(old: str, new: str, old_start: int | None = None, new_start: int | None = None) -> str:
    """The hunks that turn one text into another, given the line at which each begins."""
    before, after = _lines(old), _lines(new)
    return "".join(_hunks(_marked(before, after), old_start, new_start))


def asked_for(path: str, given: Mapping[str, Any]) -> str | None:
    """What an edit tool's arguments would change: one replacement, or a list of `edits`."""
    edits = given.get("edits")
    hunks = []
    for edit in edits if isinstance(edits, list) else [given]:
        for old_name, new_name in _REPLACEMENTS:
            if isinstance(edit, dict) and (old_name in edit or new_name in edit):
                old, new = edit.get(old_name) or "", edit.get(new_name) or ""
                if isinstance(old, str) and isinstance(new, str):
                    hunks.append(compared(old, new))
    return file_diff(path, path, "".join(hunks)) if hunks else None


def patched_files(patch: str) -> list[str]:
    return [found[2] for found in _PATCHED_FILE.finditer(f"\n{patch}")]


def from_patch(patch: str) -> str | None:
    """From the `*** Begin Patch` format of OpenAI's models, which has no line numbers."""
    parts = _PATCHED_FILE.split(f"\n{patch}".partition("\n*** End Patch")[0])[1:]
    diffs = []
    for action, path, moved_to, body in zip(*(parts[n::4] for n in range(4)), strict=True):
        lines = [line for line in _lines(body)[1:] if not line.startswith("*** ")]
        if action == "Add":
            diffs.append(file_diff(NO_FILE, path, hunk(lines, 1, 1)))
        elif action == "Delete":
            diffs.append(deleted(path, ""))
        else:
            lines = [UNNUMBERED + ln[2:] if ln.startswith("@@") else ln or " " for ln in lines]
            opening = [] if lines and lines[0].startswith("@@") else [UNNUMBERED]
            diffs.append(file_diff(path, moved_to or path, "\n".join(opening + lines)))
    return "".join(diffs) or None


def from_numbered(path: str, listing: str) -> str | None:
    """From pi's listing, as `+12 text`: an added line has its new number, and others their old."""
    runs: list[tuple[list[str], int, int]] = []
    shift, next_old = 0, None
    for found in filter(None, map(_NUMBERED_LINE.fullmatch, _lines(listing))):
        mark = found[1]
        old = int(found[2]) - (shift if mark == "+" else 0)
        if old != next_old:
            runs.append(([], old, old + shift))
        runs[-1][0].append(mark + (found[3] or ""))
        next_old = old if mark == "+" else old + 1
        shift += {"+": 1, "-": -1, " ": 0}[mark]
    return file_diff(path, path, "".join(hunk(*run) for run in runs)) if runs else None


def _marked(before: list[str], after: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Runs of lines that are kept, removed and added."""
    head = _common(before, after)
    tail = _common(reversed(before[head:]), reversed(after[head:]))
    old, new = before[head : len(before) - tail], after[head : len(after) - tail]
    yield " ", before[:head]
    if max(len(old), len(new)) > MAX_COMPARED_LINES or set(old).isdisjoint(new):
        yield from (("-", old), ("+", new))
    else:
        for change, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            if change == "equal":
                yield " ", old[start:end]
            else:
                yield from (("-", old[start:end]), ("+", new[new_start:new_end]))
    yield " ", before[len(before) - tail :]


def _hunks(
    runs: Iterable[tuple[str, list[str]]], old_start: int | None, new_start: int | None
) -> Iterator[str]:
    """Only the kept lines that are near a change are shown."""
    runs = [run for run in runs if run[1]]
    lines: list[str] = []
    old = new = began_old = began_new = 0

    def shown() -> str:
        if old_start is None or new_start is None:
            return hunk(lines)
        return hunk(lines, old_start + began_old, new_start + began_new)

    for number, (mark, run) in enumerate(runs):
        old += 0 if mark == "+" else len(run)
        new += 0 if mark == "-" else len(run)
        trailing = CONTEXT_LINES if lines else 0
        leading = CONTEXT_LINES if number < len(runs) - 1 else 0
        if mark == " " and len(run) > trailing + leading:
            if lines:
                lines += [f" {line}" for line in run[:trailing]]
                yield shown()
            lines, run = [], run[len(run) - leading :]
            began_old, began_new = old - leading, new - leading
        lines += [mark + line for line in run]
    if lines:
        yield shown()


def _common(first: Iterable[str], second: Iterable[str]) -> int:
    count = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        count += 1
    return count


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _range(start: int, count: int) -> str:
    """An empty range is named by the line before it."""
    return f"{start if count else max(start - 1, 0)},{count}"


def _one_line(path: str) -> str:
    return path.replace("\n", " ")
