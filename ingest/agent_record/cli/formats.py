"""The four ways to print an answer. None lets transcript text drive the terminal."""

from collections.abc import Callable, Mapping

import click

from agent_record.api import Cell
from agent_record.cli.answers import Answer
from agent_record.text.figures import readable
from agent_record.text.terminal import printable

WIDEST_CELL = 72
WIDEST_LAST_CELL = 200
_IDS = ("session", "subagent", "parent", "task")


def _toon(answer: Answer) -> None:
    import toons

    write(printable(toons.dumps(_envelope(answer))) + "\n")


def _json(answer: Answer) -> None:
    import json

    write(printable(json.dumps(_envelope(answer), ensure_ascii=False, indent=2)) + "\n")


def _csv(answer: Answer) -> None:
    from agent_record.text.spreadsheet import neutralise, to_csv

    # Neutralised first, while a leading carriage return is still one.
    rows = (
        [printable(neutralise(cell)) if isinstance(cell, str) else cell for cell in row]
        for row in answer.rows
    )
    write(to_csv([answer.columns, *rows]))
    if answer.truncated or answer.gaps:
        click.echo(_notes(answer), err=True)


def _table(answer: Answer) -> None:
    """For reading: ids are shortened, figures have units, and empty columns are left out."""
    rows = [dict(zip(answer.columns, row, strict=True)) for row in answer.rows]
    if floors := set(answer.floors):
        rows = [row | {"output_is_floor": row["session"] in floors} for row in rows]
    columns = []
    for name in answer.columns:
        widest = WIDEST_LAST_CELL if name == answer.columns[-1] else WIDEST_CELL
        cells = [_cell(name, row, widest) for row in rows]
        if any(cells) and not name.endswith("_is_floor"):
            numeric = not any(isinstance(row[name], str) for row in rows)
            align, width = str.rjust if numeric else str.ljust, max(map(len, [name, *cells]))
            columns.append(
                [align(cell, width) for cell in (name, "-" * min(width, WIDEST_CELL), *cells)]
            )
    lines = ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]
    write("\n".join([*lines, "", _notes(answer)]).lstrip("\n") + "\n")


def write_row(row: Mapping[str, Cell], widths: Mapping[str, int]) -> None:
    """One line of a table that is printed as its rows are found."""
    cells = (_cell(name, row, WIDEST_LAST_CELL).ljust(width) for name, width in widths.items())
    write("  ".join(cells).rstrip() + "\n")


def _cell(column: str, row: Mapping[str, Cell], widest: int) -> str:
    value = row[column]
    text = readable(column, row) or ("" if value is None else " ".join(str(value).split()))
    if column in _IDS and len(text) > 24:
        # What is left still works as a prefix. UUIDs of version 7 begin with the time.
        text = text.partition("@")[0][:18]
    text = printable(text)
    return text if len(text) <= widest else text[: widest - 1] + "…"


def _notes(answer: Answer) -> str:
    gaps = [
        f"Gap {gap.kind} ({gap.count}): {gap.missing} Shown instead: {gap.shown_instead}"
        for gap in answer.gaps or ()
    ]
    return printable("\n".join([answer.summary, *gaps]))


def _envelope(answer: Answer) -> dict[str, object]:
    result: dict[str, object] = {"summary": answer.summary}
    if answer.session:
        result["session"] = answer.session
    if answer.task:
        result["task"] = answer.task
    if answer.gaps is not None:
        keys = ("kind", "count", "missing", "shown_instead", "example")
        result["gaps"] = [{key: getattr(gap, key) for key in keys} for gap in answer.gaps]
    if answer.floors:
        result["output_is_floor"] = answer.floors
    result |= answer.more
    result["truncated"] = answer.truncated
    result["rows"] = [dict(zip(answer.columns, row, strict=True)) for row in answer.rows]
    return {"command": answer.command, "ok": True, "result": result}


def write(text: str) -> None:
    """As UTF-8 whatever the locale, which may have no way to spell a transcript."""
    click.echo(text.encode(), nl=False)


FORMATS: dict[str, Callable[[Answer], None]] = {
    "toon": _toon,
    "json": _json,
    "csv": _csv,
    "table": _table,
}
