import csv
import io
import re

import pytest

from agent_record.api import QUERIES
from datasette_agent_record.versions import IS_1
from tests.support import rows

EXAMPLE = "session=3aeacb3c&task=9368bfa1"


async def test_a_trace_is_whole_beyond_datasette_s_limit(serve, record):
    client = await serve()
    [(session,)] = rows(record, "select id from sessions where title = 'A long task'")
    as_json = (await client.get(f"/record/trace.json?session={session}&_shape=array")).json()
    as_csv = await client.get(f"/record/trace.csv?session={session}")
    assert [row["seq"] for row in as_json] == list(range(1, 1203))
    assert list(csv.DictReader(io.StringIO(as_csv.text))) == [
        {name: "" if cell is None else str(cell) for name, cell in row.items()} for row in as_json
    ]


async def test_json_takes_datasette_s_shapes(serve):
    client = await serve()

    async def get(query):
        return await client.get(f"/record/session_tasks.json?session=3aeacb3c{query}")

    objects = (await get("&_shape=objects")).json()["rows"]
    arrays = (await get("&_shape=arrays")).json()["rows"]
    assert [list(row) for row in objects] == [["task", "at", "prompt"]] * 3
    assert arrays == [list(row.values()) for row in objects]
    assert (await get("")).json()["rows"] == (objects if IS_1 else arrays)
    assert len((await get("&_shape=array&_nl=on")).text.splitlines()) == 3
    assert (await get("&_shape=round")).status_code == 400


async def test_a_limit_that_cuts_is_reported(serve):
    client = await serve()
    cut = (await client.get("/record/slowest_steps.json")).json()
    whole = (await client.get("/record/slowest_steps.json?limit=5000")).json()
    assert (len(cut["rows"]), cut["truncated"]) == (100, True)
    assert whole["rows"][:100] == cut["rows"]
    assert len(whole["rows"]) > 600
    assert not whole["truncated"]


@pytest.mark.parametrize("name", QUERIES)
async def test_every_query_is_listed_and_served(serve, name):
    client = await serve()
    listing = "/record/-/queries?_size=100" if IS_1 else "/record"  # 1.0 shows 20 to a page
    assert QUERIES[name].title in (await client.get(listing)).text
    for suffix in ("?", "?_show_sql=1&", ".json?", ".csv?"):
        response = await client.get(f"/record/{name}{suffix}session=3aeacb3c&q=the")
        assert response.status_code == 200
        assert 'class="message-error"' not in response.text


@pytest.mark.parametrize(
    ("query", "page_status", "code"),
    [
        ("", 200, "no_prefix"),
        ("session=zzz", 404, "unknown_prefix"),
        ("session=agent-", 400, "ambiguous_prefix"),
        ("session=3aeacb3c&task=zzz", 404, "unknown_task"),
        ("session=a1c0d48dc&task=93", 400, "task_with_subagent"),
    ],
)
async def test_a_bad_prefix_is_refused_with_its_cause(serve, query, page_status, code):
    client = await serve()
    page = await client.get(f"/record/trace?{query}")
    assert (page.status_code, 'type="module"' in page.text) == (page_status, True)
    for path in ("trace.json", "trace.csv", "-/agent-record/trace.json"):
        response = await client.get(f"/record/{path}?{query}")
        body = response.json()
        assert (response.status_code, body["ok"], body["code"]) == (400, False, code)
        assert body["cause"]
        assert body["fix"]
        assert body["candidates"] == [choice["id"] for choice in body["choices"]]


async def test_datasette_s_own_query_page_explains_a_bad_prefix(serve):
    page = await (await serve()).get("/record/costliest_tasks?session=agent-&_show_sql=1")
    assert re.search(r"message-error.>.*matches \d+ sessions or subagents", page.text)
    assert "col-cost" not in page.text


async def test_pages_carry_a_strict_policy(serve):
    client = await serve()
    for page in ("overview", f"trace?{EXAMPLE}", f"session_tasks?{EXAMPLE}"):
        policy = (await client.get(f"/record/{page}")).headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert set(re.findall(r" ([^ ;]+)(?:;|$)", policy)) == {"'none'", "'self'"}
        assert "unsafe" not in policy


@pytest.mark.parametrize(
    ("accepted", "used"), [("gzip, br", "gzip"), ("gzip;q=0", None), ("", None)]
)
async def test_data_is_compressed_when_accepted(serve, accepted, used):
    client = await serve()
    url = f"/record/-/agent-record/trace.json?{EXAMPLE}"
    response = await client.get(url, headers={"accept-encoding": accepted})
    assert response.headers.get("content-encoding") == used
    assert response.json()["task"]


async def test_a_record_is_known_under_any_name_and_base_url(serve, copy):
    client = await serve(copy("our team.v2.sqlite"), settings={"base_url": "/tools/"})
    base = "/our+team~2Ev2"
    page = await client.get(f"{base}/trace?{EXAMPLE}")
    assert f'data-base="/tools{base}"' in page.text
    script = re.search(r'<script type="module" src="/tools(/[^"]+)"', page.text)[1]
    assert (await client.get(script)).status_code == 200
    assert f'href="/tools{base}/overview"' in (await client.get("/")).text
    assert f'href="/tools{base}/trace?' in (await client.get(f"{base}/tasks")).text
    assert "'=" in (await client.get(f"{base}/prompts.csv")).text


async def test_an_immutable_record_is_served(serve, copy):
    path = copy("record.db")
    client = await serve(path, immutables=[str(path)])
    assert len((await client.get(f"/record/trace.json?{EXAMPLE}&_shape=array")).json()) == 192


async def test_other_databases_are_left_alone(serve, other, copy):
    client = await serve(other, copy("work.db"))
    for path in ("overview", "trace", "trace.json", "-/agent-record/state.json"):
        assert (await client.get(f"/record/{path}")).status_code == 404
    assert (await client.get("/record/steps.csv")).text.splitlines()[1] == "1,=1,5000"
    page = (await client.get("/record/steps")).text
    assert ">5000<" in page
    assert "/record/trace" not in page


async def test_a_missing_page_is_a_quiet_404(serve, capsys):
    client = await serve()
    for path in ("/record/nothing", "/no/such/route/here/at/all"):
        assert (await client.get(path)).status_code == 404
    assert "Traceback" not in "".join(capsys.readouterr())


async def test_a_newer_record_is_refused_with_the_fix(serve, copy):
    client = await serve(copy("record.db", "pragma user_version = 999"))
    response = await client.get(f"/record/trace.json?{EXAMPLE}")
    assert response.status_code == 400
    assert "Upgrade" in response.json()["fix"]


async def test_a_user_s_own_table_or_query_keeps_its_name(serve, copy):
    path = copy("record.db", "create table skills (x); insert into skills values ('mine')")
    config = {"databases": {"record": {"queries": {"search": {"sql": "select :word as x"}}}}}
    client = await serve(path, config=config)
    assert (await client.get("/record/skills.json?_shape=array")).json()[0]["x"] == "mine"
    assert (await client.get("/record/search.json?_shape=array&word=w")).json() == [{"x": "w"}]
