"""From what someone typed to the projects that it names. The rule is sql/parts/fitting.sql."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable
from pathlib import Path

from agent_record.api.prefixes import bindable
from agent_record.api.rows import expand
from agent_record.errors import UserError
from agent_record.text.paths import checkout_of

_AMONG = """with every_project (path) as (select value from json_each(:paths)), {fitting project}
select path from fitting_project"""


def projects_named(db: sqlite3.Connection, name: str, among: Iterable[str]) -> set[str]:
    parameters = {"project": name, "paths": json.dumps(list(among))}
    return {path for (path,) in db.execute(expand(_AMONG), parameters)}


def one_project(db: sqlite3.Connection, name: str, shared_as: Callable[[str], str]) -> set[str]:
    """For sharing, where a name that fits several is refused.

    Paths that are shared alike are one project, which that spelling names too. So does a path from
    the current folder.
    """
    rows = db.execute("select project from sessions union select project from tasks")
    shared = {path: shared_as(path) for (path,) in rows if path}
    here = os.path.abspath(os.path.expanduser(name))
    spellings = {*shared, *shared.values()}
    meant = here if name and name not in spellings and here in shared else name
    # `.` is no part of a name, though many paths hold one.
    named = projects_named(db, meant, spellings) if meant.strip("./\\") else {meant}
    found = {path for path in shared if {path, shared[path]} & named}
    if len({shared[path].replace("\\", "/").rstrip("/") for path in found}) == 1:
        return found
    listed = "".join(f"\n  {path}" for path in sorted(found or shared)[:20])
    if found:
        cause = f"'{name}' matches {len(found)} projects."
        raise UserError("ambiguous_project", cause, f"Give more of its path.{listed}")
    cause = f"No project in the record is called '{name}'."
    raise UserError("unknown_project", cause, f"Give its path or its folder's name.{listed}")


def latest_session_in(db: sqlite3.Connection, folder: Path) -> str | None:
    """The latest that ran in this folder; else anywhere in the git checkout that holds it."""
    top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
    sql = """select id from sessions
        where id = root and exists (select 1 from tasks where session = id)
          and (project in (:here, :top) or instr(project, :top || :slash) = 1)
        order by project = :here desc, ended desc"""
    places = {"here": checkout_of(str(folder)), "top": top and checkout_of(str(top))}
    row = db.execute(
        sql, {name: path and bindable(path) for name, path in places.items()} | {"slash": os.sep}
    ).fetchone()
    return row[0] if row else None
