"""Cells of Datasette's own tables: readable figures, and links to the timeline."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from markupsafe import Markup, escape

from agent_record.store.descriptions import TABLES
from agent_record.text.figures import readable

_OUTCOMES = {"ok": ("✓", "#1a7f37"), "failed": ("✗", "#cf222e"), "refused": ("⊘", "#9a6700")}
_AGENTS = ("session", "subagent", "root", "parent")
_SHORT_ID = 8
_LABEL = 40
_SUMMARY = 70


def render(base: str, table: str | None, column: str, source: Any) -> Markup | None:
    """`base` is the database's URL path. None leaves the cell to Datasette."""
    if table is not None and table not in TABLES:
        return None
    row = (
        dict(source) if isinstance(source, dict) else dict(zip(source.keys(), source, strict=True))
    )
    cell = row[column]
    value = _value(cell)
    if figure := readable(column, row):
        return Markup(f'<span title="{escape(value)}">{figure}</span>')
    if not isinstance(value, str) or not value:
        return None
    if target := _timeline_for(table, column, row):
        url, label = f"{base}/trace?{urlencode(target)}", _label(table, column, row)
        # Markup.format would double the time that a page of steps takes.
        return Markup(f'<a href="{escape(url)}" title="{escape(value)}">{escape(label)}</a>')
    if column == "outcome" and value in _OUTCOMES:
        mark, colour = _OUTCOMES[value]
        return Markup(f'<span style="color:{colour}">{mark}</span> {value}')
    if isinstance(cell, str) and (len(cell) > _SUMMARY or "\n" in cell):
        summary = escape(_clip(cell, _SUMMARY))
        return Markup(f"<details><summary>{summary}</summary><div>{escape(cell)}</div></details>")
    return None


def _timeline_for(table: str | None, column: str, row: Mapping[str, object]) -> dict[str, object]:
    """The timeline's parameters for a cell that names a session, task or step."""
    if column in _AGENTS:
        return {"session": _value(row[column])}
    if table == "sessions" and column in ("title", "label") and "id" in row:
        return {"session": row["id"]}
    session = _value(row.get("session") or row.get("root"))
    if not isinstance(session, str) or not row.get("task"):
        return {}
    task = {"session": session.rpartition("@")[2], "task": row["task"]}
    if column == "task":
        return task
    if column == "step_id":
        return task | {"select": row[column]}
    if table == "steps" and column == "step" and "id" in row:
        return task | {"select": row["id"]}
    return {}


def _value(cell: object) -> object:
    """Datasette turns a foreign key into its value and the label of the row that it names."""
    return cell["value"] if isinstance(cell, dict) else cell


def _label(table: str | None, column: str, row: Mapping[str, object]) -> str:
    cell = row[column]
    value = str(_value(cell))
    if isinstance(cell, dict) and cell["label"] not in (None, "", value):
        return _clip(str(cell["label"]), _LABEL)
    if (table, column) == ("tasks", "task") and row.get("prompt"):
        return _clip(str(row["prompt"]), _SUMMARY)
    return _clip(value, _LABEL) if column in ("title", "label", "step") else value[:_SHORT_ID]


def _clip(text: str, length: int) -> str:
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else line[: length - 1] + "…"
