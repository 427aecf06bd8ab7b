"""A query's JSON and CSV, which we answer in Datasette's place.

It would cut them at `max_returned_rows`, and check no parameter.
"""

import sqlite3
from collections.abc import Iterator
from functools import partial

from datasette.utils.asgi import Request, Response
from msgspec.json import encode

from agent_record.api import ask
from agent_record.api.pages import PAGES, Page
from agent_record.api.times import bad_parameter
from agent_record.text.spreadsheet import to_csv
from datasette_agent_record.records import Record, is_ours
from datasette_agent_record.routes import Route, arguments, respond, route
from datasette_agent_record.versions import IS_1, Datasette

TEXT = "text/plain; charset=utf-8"


def query_routes(datasette: Datasette, record: Record) -> Iterator[Route]:
    for name, query in record.queries.items():
        # A query of the user's own may have taken the name of one that has no page.
        if name in PAGES or is_ours(datasette, record, name):
            yield route(record, f"{name}.json", Page(query.tables, name), partial(_json, name))
            yield route(record, f"{name}.csv", Page(query.tables, name), partial(_csv, name))


def _json(name: str, request: Request, db: sqlite3.Connection) -> Response:
    """As Datasette would, in whatever `_shape` is asked for."""
    columns, rows, has_more, _ = ask(db, name, arguments(request))
    objects = [dict(zip(columns, row, strict=True)) for row in rows]
    envelope = {"ok": True, "columns": columns, "truncated": has_more}
    shapes = {
        "arrays": envelope | {"rows": rows},
        "objects": envelope | {"rows": objects},
        "array": objects,
        "arrayfirst": [row[0] for row in rows],
    }
    shape = request.args.get("_shape", "objects" if IS_1 else "arrays")
    if shape not in shapes:
        raise bad_parameter("_shape", shape, f"one of {', '.join(shapes)}")
    if shape == "array" and request.args.get("_nl"):
        return respond(request, b"\n".join(map(encode, objects)), TEXT)
    return respond(request, encode(shapes[shape]))


def _csv(name: str, request: Request, db: sqlite3.Connection) -> Response:
    columns, rows, *_ = ask(db, name, arguments(request))
    text = to_csv(rows if request.args.get("_header") == "off" else [columns, *rows])
    if not request.args.get("_dl"):
        return respond(request, text, TEXT)
    response = respond(request, text, "text/csv; charset=utf-8")
    response.headers["Content-Disposition"] = f'attachment; filename="{name}.csv"'
    return response
