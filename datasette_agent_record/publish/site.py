"""The static site, as a path and content for each file."""

import gzip
import json
import sqlite3
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec

from agent_record.api.pages.shell import STATIC, TEMPLATES, site_assets, site_shell
from agent_record.api.pages.site import Site, pack_site
from agent_record.share.options import Sharing

# The site works without these, so where the folder has its own they are left to it.
OPTIONAL = frozenset({"index.html", "404.html", ".nojekyll"})

# The limits of the free file hosts, as their documentation gives them.
GITHUB_BYTES = 10**9
GITHUB_FILE_BYTES = 100 * 2**20
CLOUDFLARE_FILES = 20_000
CLOUDFLARE_FILE_BYTES = 25 * 2**20


def build_site(db: sqlite3.Connection, database: str, sharing: Sharing) -> dict[str, bytes]:
    """In the order to put them in place: a file comes after those that it names."""
    site = pack_site(db, sharing.text, sharing.note)
    return {
        **{f"{database}/data/{name}": content for name, content in site.files.items()},
        **{f"{database}/assets/{path}": (STATIC / path).read_bytes() for path in site_assets()},
        **dict(_shells(database, site)),
        "404.html": (TEMPLATES / "agent_record_not_found.html").read_bytes(),
        ".nojekyll": b"",
        f"{database}/data/site.json": msgspec.json.encode(site.contents),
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


def _shells(database: str, site: Site) -> Iterator[tuple[str, bytes]]:
    """Some hosts answer /trace with trace.html, and others send it to trace/index.html."""
    places = [("index.html", "overview", database), (f"{database}/index.html", "overview", ".")]
    for name, page in site.pages.items():
        places.append((f"{database}/{name}.html", page, "."))
        places.append((f"{database}/{name}/index.html", page, ".."))
    for path, page, base in places:
        html = site_shell(
            page,
            database=database,
            base=base,
            contents=site.contents.file,
            is_index=path.endswith("index.html"),
        )
        yield path, html.encode()


def exceeded_limits(sizes: Collection[int]) -> list[str]:
    limits = {
        "GitHub Pages' limit of 1 GB a site": sum(sizes) > GITHUB_BYTES,
        "GitHub's limit of 100 MiB a file": max(sizes) > GITHUB_FILE_BYTES,
        "Cloudflare Pages' limit of 20,000 files": len(sizes) > CLOUDFLARE_FILES,
        "Cloudflare Pages' limit of 25 MiB a file": max(sizes) > CLOUDFLARE_FILE_BYTES,
    }
    return [limit for limit, is_exceeded in limits.items() if is_exceeded]
