"""Running a question by name."""

import re
import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from agent_record.api.catalogue import DEFAULT_LIMIT, GROUPINGS, QUERIES
from agent_record.api.filters import QUERY_OPTIONS, Filter, Given
from agent_record.api.prefixes import bindable, resolve_session, resolve_task
from agent_record.api.rows import Row, columns_of
from agent_record.api.times import bad_parameter, moment, offsets, zone_named
from agent_record.errors import UserError


class QueryResult(NamedTuple):
    columns: list[str]
    rows: list[Row]
    has_more: bool  # the query's own `limit` held rows back
    parameters: dict[str, str]


def resolve_filter(db: sqlite3.Connection, given: Given) -> Filter:
    """With each prefix replaced by the id that it names. A form's empty field sets nothing."""
    chosen = Filter.parse({name: filled(given, name) for name in QUERY_OPTIONS})
    return replace(chosen, session=tuple(resolve_session(db, each) for each in chosen.session))


def resolve(db: sqlite3.Connection, name: str, given: Given) -> dict[str, str]:
    """Every parameter of a query, checked. Those that it does not take are ignored."""
    query = QUERIES[name]
    chosen = resolve_filter(db, {key: given.get(key) for key in query.takes})
    filtered = chosen.parameters()
    parameters = {key: filtered.get(key, first(given, key)) for key in query.parameters}
    if "offsets" in parameters and chosen.tz not in ("", "UTC"):
        span = db.execute("select min(at), max(ended) from tasks").fetchone()
        parameters["offsets"] = offsets(zone_named(chosen.tz), *span) if span[0] else ""
    for key in ("limit", "offset"):
        if not re.fullmatch("[0-9]{0,99}", parameters.get(key, "")):
            raise bad_parameter(key, parameters[key], "a whole number, such as 500")
    if parameters.get("kind"):
        kinds = [kind for (kind,) in db.execute("select kind from finding_kinds order by 1")]
        _check_choice("kind", parameters["kind"], kinds)
    if parameters.get("by"):
        _check_choice("by", parameters["by"], GROUPINGS)
    if parameters.get("date") or parameters.get("by") == "date":
        parameters["date"] = moment("date", parameters["date"], zone_named(chosen.tz))
    if query.needs_session and len(chosen.session) > 1:
        raise UserError("bad_parameter", f"{query.title} is about one session.", "Name only one.")
    if query.needs_session and not chosen.session:
        resolve_session(db, "")  # which says how to find one
    if "task" in parameters:
        task = resolve_task(db, parameters["session"], parameters["task"])
        parameters["task"] = task if parameters["task"].strip() else ""
    return parameters


def _check_choice(name: str, text: str, choices: Sequence[str]) -> None:
    if text not in choices:
        raise bad_parameter(name, text, f"one of {', '.join(choices)}")


def ask(db: sqlite3.Connection, name: str, given: Given) -> QueryResult:
    parameters = resolve(db, name, given)
    limit = int(parameters.get("limit") or 0) or DEFAULT_LIMIT
    # One row more than is wanted tells whether there are more.
    cursor = db.execute(QUERIES[name].sql, parameters | {"limit": str(limit + 1)})
    rows = cursor.fetchall()
    kept = rows[:limit] if "limit" in parameters else rows
    return QueryResult(columns_of(cursor), kept, len(kept) < len(rows), parameters)


def run(db: sqlite3.Connection, name: str, /, **given: str) -> tuple[list[str], list[Row]]:
    """The columns and the rows alone."""
    return ask(db, name, given)[:2]


def first(given: Given, name: str) -> str:
    return bindable(next(iter(filled(given, name)), ""))


def filled(given: Given, name: str) -> list[str]:
    value = given.get(name) or ()
    return [value] if isinstance(value, str) else [each for each in value if each]
