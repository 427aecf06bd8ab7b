"""The static site's pages, modules and data in one file, which opens from disk."""

import json
import posixpath
import re
import sqlite3
from base64 import b64encode
from html import escape
from pathlib import Path

from agent_record.api.pages.shell import STATIC, folders_of, navigation, script_hash, site_assets
from agent_record.api.pages.site import pack_site
from agent_record.share.options import Sharing

START = "<!doctype html><!-- agent-record export html -->\n"

# A module that is a data: URL has no folder, so each import is given a name in the import map.
_IMPORT = re.compile(r"""(?<=from ["`])\.\.?/[^"`]+|(?<=import\(`)\.\.?/[^`]+""")
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_OPEN_PAGE = """
const named = (name) => document.querySelector(`template[data-name="${CSS.escape(name)}"]`);
const wanted = new URLSearchParams(location.search).get("page") ?? "";
if (!named(wanted)) history.replaceState(null, "", document.body.dataset.oneFile + location.hash);
const page = named(new URLSearchParams(location.search).get("page"));
document.body.dataset.page = page.dataset.page;
document.body.prepend(page.content);
for (const style of document.querySelectorAll("link[data-folder]"))
  if (page.dataset.folders.split(" ").includes(style.dataset.folder)) style.media = "all";
addEventListener("load", () => import(`static/${page.dataset.page}/main.js`));
"""


def one_file(snapshot: sqlite3.Connection, sharing: Sharing, opening: str) -> str:
    """`opening` is the query of the page that it opens at."""
    site = pack_site(snapshot, sharing.text, sharing.note)
    assets = {path: _data_url(path) for path in site_assets()}
    modules = {f"static/{path}": url for path, url in assets.items() if path.endswith(".js")}
    import_map = json.dumps({"imports": modules})
    policy = (
        f"default-src 'none'; script-src data: {script_hash(import_map)} {script_hash(_OPEN_PAGE)};"
        " style-src data:; img-src data:; base-uri 'none'"
    )
    order = list(dict.fromkeys(each for page in site.pages.values() for each in folders_of(page)))
    styles = [
        f'<link rel="stylesheet" media="not all" data-folder="{folder}" href="{url}">'
        for folder in sorted(order, key=lambda folder: (folder != "shared", folder != "lists"))
        for path, url in assets.items()
        if path.startswith(f"{folder}/") and path.endswith(".css")
    ]
    pages = [
        f'<template data-name="{name}" data-page="{page}"'
        f' data-folders="{" ".join(folders_of(page))}">'
        f"{navigation(page, '.', live=False)}</template>"
        for name, page in site.pages.items()
    ]
    data = [
        f'<script type="application/gzip" id="{name}">{b64encode(content).decode()}</script>'
        for name, content in site.files.items()
    ]
    lines = [
        '<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<meta name="color-scheme" content="light dark">',
        '<meta name="referrer" content="no-referrer">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        f'<title>Agent record</title><link rel="icon" href="{assets["icon.svg"]}">',
        *styles,
        f'<script type="importmap">{import_map}</script></head>',
        f'<body data-source="site" data-base="." data-contents="{site.contents.file}"'
        f' data-one-file="?{escape(opening)}">',
        "<noscript>This page needs JavaScript. Save it, and open it in a browser.</noscript>",
        *pages,
        *data,
        f"<script>{_OPEN_PAGE}</script></body></html>\n",
    ]
    return START + "\n".join(lines)


def _data_url(path: str) -> str:
    def name(found: re.Match[str]) -> str:
        return posixpath.normpath(f"static/{path}/../{found[0]}")

    text = (STATIC / path).read_text("utf-8")
    content = _IMPORT.sub(name, text) if path.endswith(".js") else text
    kind = _TYPES[Path(path).suffix]
    return f"data:{kind};charset=utf-8;base64,{b64encode(content.encode()).decode()}"
