"""The static site, as a path and content for each file."""

import gzip
import json
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from agent_record.api.pages import PAGES
from agent_record.api.pages.packs import Packs
from agent_record.api.pages.site import pack_record
from datasette_agent_record.shell import STATIC, TEMPLATES, shell

# The site works without these, so where the folder has its own they are left to it.
OPTIONAL = frozenset({"index.html", "404.html", ".nojekyll"})


def build_site(db: sqlite3.Connection, database: str, note: str) -> dict[str, bytes]:
    """In the order to put them in place: a file comes after those that it names.

    `note` stands at the foot of every page.
    """
    with ThreadPoolExecutor(1) as compressor:
        packs = Packs(compressor)
        contents = pack_record(db, packs, note)
    pages = {name: name for name in PAGES} | dict.fromkeys(contents.reports, "report")
    return {
        **{f"{database}/data/{name}": file.result() for name, file in packs.files.items()},
        **dict(_assets(database)),
        **dict(_shells(database, {**pages, "search": "overview"})),
        "404.html": (TEMPLATES / "agent_record_not_found.html").read_bytes(),
        ".nojekyll": b"",
        f"{database}/data/site.json": msgspec.json.encode(contents),
    }


def published_sessions(folder: Path) -> set[str] | None:
    """Those of the site that is in the folder. None if there is none that can be read."""
    try:
        (contents,) = folder.glob("*/data/site.json")
        names = json.loads(contents.read_bytes())["names"]
        pieces = (gzip.decompress(contents.with_name(file).read_bytes()) for _, file in names)
        return {root for piece in pieces for _, _, root, *_ in json.loads(piece)}
    except (OSError, EOFError, ValueError, LookupError, TypeError):
        return None


def _assets(database: str) -> Iterator[tuple[str, bytes]]:
    drawn_with = [path for path in STATIC.glob("*/*") if path.parent.name != "live"]
    for path in sorted([STATIC / "icon.svg", *drawn_with]):
        yield f"{database}/assets/{path.relative_to(STATIC).as_posix()}", path.read_bytes()


def _shells(database: str, pages: dict[str, str]) -> Iterator[tuple[str, bytes]]:
    """Some hosts answer /trace with trace.html, and others send it to trace/index.html."""
    places = [("index.html", "overview", database), (f"{database}/index.html", "overview", ".")]
    for name, page in pages.items():
        places.append((f"{database}/{name}.html", page, "."))
        places.append((f"{database}/{name}/index.html", page, ".."))
    for path, page, base in places:
        html = shell(page, database=database, base=base, assets=f"{base}/assets", live=False)
        yield path, html.encode()
