import csv
import html
import io
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml
from datasette.plugins import pm

from agent_record.api.metadata import metadata_file
from agent_record.store.descriptions import TABLES
from datasette_agent_record.versions import IS_1
from tests.support import rows

METADATA = Path(__file__).parents[2] / "metadata.yml"


async def test_steps_are_faceted_with_readable_labels(serve):
    client = await serve()
    url = "/record/steps.json?_facet_size=100" + "&_extra=facet_results" * IS_1
    facets = (await client.get(url)).json()["facet_results"]
    facets = facets["results"] if IS_1 else facets
    labels = {name: [value["label"] for value in facets[name]["results"]] for name in facets}
    assert list(labels) == ["session", "subagent", "gate"]
    assert "Fix rounding in checkout totals" in labels["session"]
    assert "Trace the webhook amounts" in labels["subagent"]
    assert "review" in labels["gate"]
    assert all(label for values in labels.values() for label in values)


async def test_a_step_reads_well_and_links_to_the_timeline(serve, record):
    client = await serve()
    sql = "select id, session, subagent, task from steps where ms = 386032"
    [(step, session, subagent, task)] = rows(record, sql)
    page = (await client.get(f"/record/steps?id={step}")).text
    links = {html.unescape(link) for link in re.findall(r'href="/record/trace\?([^"]+)"', page)}
    assert links == {
        f"session={session}",
        f"session={subagent.replace('@', '%40')}",
        f"session={session}&task={task}",
        f"session={session}&task={task}&select={step}",
    }
    assert "6 min 26 s" in page
    assert TABLES["steps"].columns["git"] in page


async def test_a_session_s_steps_are_in_time_order(serve, record):
    session = "3aeacb3c-2a9a-497a-afa4-d2c05b805f95"
    page = (await (await serve()).get(f"/record/steps?session={session}")).text
    first = rows(record, "select at from steps where session = ? order by at limit 100", session)
    assert re.findall(r'<td class="col-at[^>]*>([^<]+)', page) == [at for (at,) in first]


async def test_all_steps_open_latest_first(serve, record):
    page = (await (await serve()).get("/record/steps")).text
    latest = rows(record, "select at from steps order by at desc limit 100")
    assert re.findall(r'<td class="col-at[^>]*>([^<]+)', page) == [at for (at,) in latest]


@pytest.mark.parametrize("table", TABLES)
async def test_every_column_is_described(serve, record, table):
    columns = {name for (name,) in rows(record, "select name from pragma_table_xinfo(?)", table)}
    assert set(TABLES[table].columns) == columns
    page = await (await serve()).get(f"/record/{table}")
    assert TABLES[table].description in html.unescape(page.text)


async def test_only_described_tables_are_listed(serve):
    tables = (await (await serve()).get("/record.json")).json()["tables"]
    assert {table["name"] for table in tables if not table["hidden"]} == set(TABLES)


async def test_the_user_s_settings_win(serve):
    config = {"databases": {"record": {"tables": {"steps": {"facets": ["outcome"]}}}}}
    page = (await (await serve(config=config)).get("/record/steps")).text
    assert re.findall(r'class="facet-info [^>]*data-column="(\w+)"', page) == ["outcome"]


async def test_the_index_keeps_its_description_and_links_to_the_overview(serve):
    client = await serve(config={"description": "Ours <b>"}) if not IS_1 else await serve()
    for path in ("/", "/record"):
        assert '<a href="/record/overview"><strong>' in (await client.get(path)).text
    assert IS_1 or "Ours &lt;b&gt;" in (await client.get("/")).text


MARKUP = '"><img src=x onerror=alert(1)>'


async def test_markup_in_any_field_stays_text(serve, copy):
    path = copy("record.db")
    with closing(sqlite3.connect(path)) as db, db:
        for table in TABLES:
            for (column,) in db.execute(
                "select name from pragma_table_info(?) where type = 'TEXT'", [table]
            ).fetchall():
                db.execute(f"update {table} set {column} = {column} || ?", [MARKUP])
    client = await serve(path)
    queries = ("search", "recent_sessions", "git_activity", "gates_by_reason")
    for page in (*TABLES, *(f"{name}?q=cents&_show_sql=1" for name in queries)):
        text = (await client.get(f"/record/{page}")).text
        assert "&lt;img" in text
        assert "<img" not in text


CELLS = ["=1+1", "+1", "-1+1", "@a", "\t=1", " =1", '=a,"b"\n=c', "\r=1"]
SAFE = ["a=1", 'a,=1"\r\n=2', "-5", "é" * 200_000]


@pytest.mark.parametrize(
    "url",
    [
        "/record/prompts.csv?_size=max&_sort=rowid",
        "/record/prompts.csv?_stream=on&_dl=1&_sort=rowid&_labels=on",
        "/~72ecord/prompts.csv?_sort=rowid",
        "/record.csv?sql=select+text+from+prompts",
        "/record/mine.csv",
        "/_memory.csv?sql=select+text+from+record.prompts",
    ],
)
async def test_datasette_s_csv_keeps_text_as_text(serve, copy, url):
    path = copy("record.db", "delete from prompts")
    with closing(sqlite3.connect(path)) as db, db:
        insert = "insert into prompts (session, at, kind, text) values ('s', '', 'task', ?)"
        db.executemany(insert, zip(CELLS + SAFE))
    config = {"databases": {"record": {"queries": {"mine": {"sql": "select text from prompts"}}}}}
    settings = {"max_returned_rows": 5, "default_page_size": 5} if "_stream" in url else {}
    client = await serve(path, config=config, settings=settings, crossdb="_memory" in url)
    text = (await client.get(url, follow_redirects=True)).text
    limit = csv.field_size_limit(10**6)
    cells = [row["text"] for row in csv.DictReader(io.StringIO(text, newline=""))]
    csv.field_size_limit(limit)
    assert cells == [f"'{cell}" for cell in CELLS] + SAFE


async def test_our_csv_keeps_text_as_text(serve, copy):
    client = await serve(copy("record.db", "update tasks set prompt = '=1+1'"))
    response = await client.get("/record/session_tasks.csv?session=3aeacb3c&_dl=1&_header=off")
    assert [row[2] for row in csv.reader(io.StringIO(response.text))] == ["'=1+1"] * 3
    assert "session_tasks.csv" in response.headers["content-disposition"]


def test_the_metadata_file_is_current():
    assert METADATA.read_text("utf-8") == metadata_file(), "python -m datasette_agent_record"


@pytest.mark.skipif(IS_1, reason="Datasette 1.0 takes no queries from a metadata file")
@pytest.mark.parametrize("with_plugin", [False, True])
async def test_the_metadata_file_gives_the_queries_and_facets(serve, request, with_plugin):
    if not with_plugin:
        plugin = pm.unregister(name="agent_record")
        request.addfinalizer(lambda: pm.register(plugin, name="agent_record"))
    client = await serve(config=yaml.safe_load(METADATA.read_text("utf-8")))
    url = "/record/trace.json?session=3AEACB3C&task=9368&_shape=array"
    whole = (await client.get(url)).json()
    assert len(whole) == 192
    assert (await client.get(f"{url}&offset=190")).json() == whole[190:]
    assert list((await client.get("/record/steps.json")).json()["facet_results"]) == [
        "session",
        "subagent",
        "gate",
    ]
    assert (await client.get("/record/overview")).status_code == (200 if with_plugin else 404)


async def test_the_search_box_of_tasks_finds_a_prompt(serve):
    found = await (await serve()).get("/record/tasks.json?_search=everything+read&_shape=array")
    assert [row["prompt"] for row in found.json()] == ["Read everything."]
