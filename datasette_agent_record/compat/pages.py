"""What we add to Datasette's own pages: the way to the overview, and a parameter's error."""

import json

from datasette.utils.asgi import Request
from markupsafe import Markup, escape

from agent_record.api import resolve
from agent_record.api.pages import PAGES
from agent_record.api.pages.shell import navigation
from agent_record.errors import UserError
from datasette_agent_record.access import may_view
from datasette_agent_record.records import is_ours, read, record_named, records
from datasette_agent_record.routes import arguments
from datasette_agent_record.versions import IS_1, Actor, Datasette, Metadata, logout_url

Link = dict[str, str]

# One line to a row. Thirty column descriptions would push the table off the first screen.
_TIDY_TABLES = """
document.head.appendChild(document.createElement("style")).textContent = `
  table.rows-and-columns td { white-space: nowrap }
  table.rows-and-columns td.type-pk { max-width: 10em; overflow: hidden; text-overflow: ellipsis }
  table.rows-and-columns details div { white-space: pre-wrap }
  .message-error { white-space: pre-line }
  .facet-info { width: 22em }
  .facet-info:not(:has(li)) { display: none }
  nav.sections { display: flex; gap: 1.2em; padding: 0.6em 1rem; border-bottom: 1px solid #ddd }
  nav.sections [aria-current] { font-weight: bold }
  @view-transition { navigation: none }
  .facet-info ul { max-height: 13em; overflow-y: auto }
  .facet-info ul li { word-break: normal; overflow-wrap: anywhere }`;
for (const list of document.querySelectorAll("dl.column-descriptions")) {
  const fold = document.createElement("details");
  fold.appendChild(document.createElement("summary")).textContent = "What the columns mean";
  list.replaceWith(fold);
  fold.append(list);
}"""


def body_script(datasette: Datasette, database: str, request: Request) -> str:
    """Our navigation goes under Datasette's header, which has no slot for it."""
    base, logout = datasette.urls.database(database), logout_url(datasette, request)
    html = json.dumps(navigation("tables", base, live=True, logout=logout)).replace("<", "\\u003c")
    return (
        f'{_TIDY_TABLES}\ndocument.querySelector("header")?.insertAdjacentHTML("afterend", {html});'
    )


async def overview_links(datasette: Datasette, actor: Actor, only: str | None = None) -> list[Link]:
    """To each overview that the actor may see, or to that of one database."""
    return [
        {
            "href": f"{datasette.urls.database(record.name)}/overview",
            "label": f"Overview of {record.name}",
        }
        for record in records(datasette)
        if only in (None, record.name)
        and await may_view(datasette, actor, record, PAGES["overview"].tables)
    ]


async def overview_banner(datasette: Datasette, actor: Actor, only: str | None = None) -> Markup:
    line = Markup(
        '<p><a href="{href}"><strong>{label}</strong></a>: tasks, timelines and search</p>'
    )
    return Markup().join(
        line.format(**link) for link in await overview_links(datasette, actor, only)
    )


async def template_variables(
    datasette: Datasette, view: str, database: str | None, request: Request | None
) -> Metadata:
    if request is None:
        return {}
    record = record_named(datasette, database)
    query = request.scope.get("url_route", {}).get("kwargs", {}).get("table")
    if record and query in record.queries and is_ours(datasette, record, query):
        try:
            await read(datasette, record, lambda db: resolve(db, query, arguments(request)))
        except UserError as error:
            # Datasette ran the SQL as it was. Say why its rows are not an answer.
            return {"error": str(error), "display_rows": []}
    elif not IS_1 and (view == "index" or (record and view == "database" and not query)):
        # Datasette 0.65 has no slot at the top of a page but its description.
        banner = await overview_banner(datasette, request.actor, database)
        if banner and "sql" not in request.args:
            return {"metadata": _with_description(datasette, database, banner)}
    return {}


def _with_description(datasette: Datasette, database: str | None, html: Markup) -> Metadata:
    """The 0.65 metadata of the instance or of a database, with `html` after its description."""
    own: Metadata = datasette.metadata(database=database, fallback=False)
    datasette.update_with_inherited_metadata(own)
    description = Markup(own.get("description_html") or escape(own.get("description") or ""))
    return own | {"description_html": description + html}
