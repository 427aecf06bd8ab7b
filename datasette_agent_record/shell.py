"""The empty page that the JavaScript modules draw into."""

from functools import cache
from html import escape
from pathlib import Path
from string import Template

from markupsafe import Markup

ASSETS = "/-/static-plugins/datasette_agent_record"
STATIC = Path(__file__).with_name("static")
TEMPLATES = STATIC.with_name("templates")

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'"
)
# A file host sends no headers of ours, so the static site states its policy in the page.
_POLICY_TAG = f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'


# A section's page, its name, and the other pages that stand under it.
_SECTIONS = (("overview", "Overview", ()), ("reports", "Reports", ("report",)))


def navigation(page: str, base: str, *, live: bool, logout: str | None = None) -> Markup:
    """The links that every page has, ours and Datasette's alike."""
    ours = Markup('<a href="{0}/{1}" data-filtered="{1}"{2}>{3}</a>')
    current = Markup(' aria-current="page"')
    links = [
        ours.format(base, name, current * (page in (name, *below)), label)
        for name, label, below in _SECTIONS
    ]
    if live:
        links.append(Markup('<a href="{}"{}>Tables</a>').format(base, current * (page == "tables")))
    if logout:
        links.append(Markup('<a href="{}">Sign out</a>').format(logout))
    return Markup('<nav class="sections" aria-label="Sections">{}</nav>').format(
        Markup().join(links)
    )


def shell(
    page: str, *, database: str, base: str, assets: str, live: bool, logout: str | None = None
) -> str:
    """`base` is the database's URL path and `assets` that of static/. Either may be relative."""
    source = "live" if live else "site"
    assets = escape(assets.rstrip("/"))
    lists = () if page in ("trace", "session_tasks") else ("lists",)
    # Naming every module up front fetches them in one wave, not one import at a time.
    links = [
        f'<link rel="{"stylesheet" if path.endswith(".css") else "modulepreload"}" '
        f'href="{assets}/{path}">'
        for folder in ("shared", *lists, page, source)
        for path in _assets_in(folder)
    ]
    if live:
        links.insert(0, f'<script type="module" async src="{assets}/live/first.js"></script>')
    return _template().substitute(
        page=page,
        database=escape(database),
        base=escape(base.rstrip("/")),
        assets=assets,
        source=source,
        policy="" if live else _POLICY_TAG,
        links="\n".join(links),
        navigation=navigation(page, base.rstrip("/"), live=live, logout=logout),
    )


@cache
def _template() -> Template:
    return Template((TEMPLATES / "agent_record_shell.html").read_text(encoding="utf-8"))


@cache
def _assets_in(folder: str) -> list[str]:
    paths = sorted((STATIC / folder).glob("*"))
    return [f"{folder}/{path.name}" for path in paths if path.suffix in (".css", ".js")]
