"""Running a question by name."""

import re
import sqlite3
from collections.abc import Mapping

from agent_record.api.catalogue import QUERIES
from agent_record.api.prefixes import bindable, resolve_session, resolve_task
from agent_record.errors import UserError

Cell = str | int | float | None
Row = tuple[Cell, ...]

_COUNT = (r"[0-9]{1,99}", "a whole number, such as 500")
_TIME = (
    r"\d{4}(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01])(T\d\d(:\d\d(:\d\d(\.\d{3}Z)?)?)?)?)?)?",
    "a UTC date or time, such as 2026-10-11 or 2026-10-11T09:30",
)
_FORMS = {"limit": _COUNT, "offset": _COUNT, "since": _TIME, "until": _TIME}


def resolve(db: sqlite3.Connection, name: str, given: Mapping[str, str]) -> dict[str, str]:
    """Every parameter of a query, checked, with each prefix replaced by the id that it names."""
    parameters = {
        key: bindable(given.get(key, default)) for key, default in QUERIES[name].parameters.items()
    }
    for key, (form, wanted) in _FORMS.items():
        if parameters.get(key) and not re.fullmatch(form, parameters[key]):
            cause = f"'{parameters[key]}' is not a value for {key}."
            raise UserError("bad_parameter", cause, f"Give {wanted}.")
    if parameters.get("session") or QUERIES[name].needs_session:
        session = parameters["session"] = resolve_session(db, parameters["session"])
        if "task" in parameters:
            task = resolve_task(db, session, parameters["task"])
            parameters["task"] = task if parameters["task"].strip() else ""
    return parameters


def run(db: sqlite3.Connection, name: str, /, **given: str) -> tuple[list[str], list[Row]]:
    """The columns and all the rows. Parameters that the query does not take are ignored."""
    cursor = db.execute(QUERIES[name].sql, resolve(db, name, given))
    return [column[0] for column in cursor.description], [tuple(row) for row in cursor]
