"""The empty page that the JavaScript modules draw into."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from html import escape
from importlib.util import find_spec
from pathlib import Path
from string import Template
from urllib.parse import urlencode

from markupsafe import Markup

from agent_record.api import Given
from agent_record.api.running import first

# Found without being imported, which would import Datasette.
STATIC = Path(str(getattr(find_spec("datasette_agent_record"), "origin", ""))).with_name("static")
TEMPLATES = STATIC.with_name("templates")

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'"
)
# A host may serve a folder's index without adding the slash that relative addresses need.
_ADD_SLASH = r"""
if (!/\/(index\.html)?$/.test(location.pathname))
  history.replaceState(null, "", location.href.replace(/(\/index)?(?=[?#]|$)/, "/"));
document.write(document.querySelector("template").innerHTML);
"""

# A section's page, its name, and the other pages that stand under it.
_SECTIONS = (
    ("overview", "Overview", ()),
    ("advice", "Findings", ("compare",)),
    ("reports", "Reports", ("report", "file_history")),
)


def navigation(page: str, base: str, *, live: bool, logout: str | None = None) -> Markup:
    """The links that every page has, ours and Datasette's alike."""
    ours = Markup('<a href="{0}/{1}" data-filtered="{1}"{2}>{3}</a>')
    current = Markup(' aria-current="page"')
    links = [
        ours.format(base, name, current if page in (name, *below) else "", label)
        for name, label, below in _SECTIONS
    ]
    if live:
        tables = Markup('<a href="{}"{}>Tables</a>')
        links.append(tables.format(base, current if page == "tables" else ""))
    if logout:
        links.append(Markup('<a href="{}">Sign out</a>').format(logout))
    return Markup('<nav class="sections" aria-label="Sections">{}</nav>').format(
        Markup().join(links)
    )


def live_shell(
    page: str,
    given: Given,
    *,
    database: str,
    base: str,
    assets: str,
    revision: int,
    logout: str | None,
) -> str:
    """`base` is the database's URL path and `assets` that of static/."""
    base = base.rstrip("/")
    # As live/source.js will ask. A script's own request would wait behind every module.
    named = urlencode({name: it for name in ("session", "task") if (it := first(given, name))})
    preload = '<link rel="preload" as="fetch" crossorigin href="-/agent-record/{}.json?{}">'
    ahead = [preload.format(name, escape(named)) for name in ("trace", "said") if page == "trace"]
    return _template().substitute(
        page=page,
        database=escape(database),
        base=escape(base),
        source="live",
        contents="",
        revision=revision,
        head="\n".join([*ahead, _links(page, "live", escape(assets))]),
        navigation=navigation(page, base, live=True, logout=logout),
    )


def site_shell(page: str, *, database: str, base: str, contents: str, is_index: bool) -> str:
    """`base` is the relative path of the database's folder, and `contents` lists its data."""
    links = _links(page, "site", escape(f"{base}/assets"))
    if is_index:
        links = f"<template>\n{links}\n</template>\n<script>{_ADD_SLASH}</script>"
    # A file host sends no headers of ours, so the page states its policy.
    policy = POLICY.replace("script-src", f"script-src {script_hash(_ADD_SLASH)}")
    return _template().substitute(
        page=page,
        database=escape(database),
        base=escape(base),
        source="site",
        contents=contents,
        revision="",
        head=f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n{links}',
        navigation=navigation(page, base, live=False),
    )


def folders_of(page: str) -> tuple[str, ...]:
    """Those of static/ that draw it, in the order of their styles."""
    return ("shared", page) if page in ("trace", "session_tasks") else ("shared", "lists", page)


def site_assets() -> list[str]:
    drawn_with = (path for path in STATIC.glob("*/*") if path.parent.name != "live")
    return sorted(["icon.svg", *(path.relative_to(STATIC).as_posix() for path in drawn_with)])


def script_hash(script: str) -> str:
    return f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"


def _links(page: str, source: str, assets: str) -> str:
    """Naming every module up front fetches them in one wave, not one import at a time."""
    links = [
        f'<link rel="{"stylesheet" if path.endswith(".css") else "modulepreload"}" '
        f'href="{assets}/{path}">'
        for folder in (*folders_of(page), source)
        for path in _assets_in(folder)
    ]
    icon = f'<link rel="icon" href="{assets}/icon.svg">'
    return "\n".join(
        [icon, *links, f'<script type="module" src="{assets}/{page}/main.js"></script>']
    )


@cache
def _template() -> Template:
    return Template((TEMPLATES / "agent_record_shell.html").read_text(encoding="utf-8"))


@cache
def _assets_in(folder: str) -> list[str]:
    paths = sorted((STATIC / folder).glob("*"))
    return [f"{folder}/{path.name}" for path in paths if path.suffix in (".css", ".js")]
