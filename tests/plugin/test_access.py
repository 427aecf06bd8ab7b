import pytest
from datasette_auth_passwords.utils import hash_password

from agent_record.api import QUERIES
from agent_record.api.pages import DATA, PAGES
from agent_record.api.pages.reports import REPORTS
from datasette_agent_record.versions import IS_1
from tests.plugin.team import documented_team

ROUTES = {
    **PAGES,
    **{f"-/agent-record/{name}.json": data for name, data in DATA.items()},
    **{f"{name}.{form}": query for name, query in QUERIES.items() for form in ("json", "csv")},
    **{name: query for name, query in QUERIES.items() if name not in PAGES},
    **{f"-/agent-record/reports/{name}.json": QUERIES[name] for name in REPORTS},
}


async def forbidden(client, **options):
    """The routes that answer 403. All the others must answer."""
    statuses = {
        path: (await client.get(f"/record/{path}?session=3aeacb3c", **options)).status_code
        for path in ROUTES
    }
    assert set(statuses.values()) <= {200, 403}
    return {path for path, status in statuses.items() if status == 403}


def on_record(**settings):
    return {"databases": {"record": settings}}


@pytest.mark.parametrize("config", [{"allow": False}, on_record(allow=False)])
async def test_a_closed_database_gives_nothing(serve, config):
    client = await serve(config=config)
    assert await forbidden(client) == set(ROUTES)
    assert "overview" not in (await client.get("/")).text


@pytest.mark.parametrize(
    "names", ["steps findings approvals changes commits pull_requests", "prompts"]
)
async def test_a_closed_table_closes_all_that_reads_or_repeats_it(serve, names):
    table, *_ = closed = names.split()
    client = await serve(config=on_record(tables={table: {"allow": False}}))
    assert await forbidden(client) == {
        path for path in ROUTES if {*closed} & {*ROUTES[path].tables}
    }
    for name in closed:
        assert (await client.get(f"/record/{name}.json")).status_code == 403


async def test_a_closed_query_closes_all_that_stands_for_it(serve):
    if IS_1:
        config = on_record(queries={"trace": {"sql": "select 1", "allow": False}})
    else:
        config = on_record(queries={"trace": {"allow": False}})
    assert await forbidden(await serve(config=config)) == {
        "trace",
        "trace.json",
        "trace.csv",
        *(f"-/agent-record/{name}.json" for name, data in DATA.items() if data.query == "trace"),
    }


async def test_a_refused_prefix_shows_no_candidate_from_a_closed_table(serve):
    client = await serve(config=on_record(tables={"tasks": {"allow": False}}))
    for path in ROUTES:
        assert "a1c0d48d" not in (await client.get(f"/record/{path}?session=agent-")).text
    assert "a1c0d48d" in (await (await serve()).get("/record/skills.json?session=agent-")).text


async def test_the_stored_facts_are_not_served(serve):
    assert (await (await serve()).get("/record/_parts.json")).status_code == 403


async def log_in(client, name, password):
    proxied = {"host": "record.example.com"}
    form = await client.get("/-/login", headers=proxied)
    data = {"username": name, "password": password}
    data["csrftoken"] = form.cookies.get("ds_csrftoken", "")
    cookie = {"cookie": f"ds_csrftoken={data['csrftoken']}"}
    response = await client.post("/-/login", data=data, headers=proxied | cookie)
    return proxied | {"cookie": f"ds_actor={response.cookies.get('ds_actor', '')}"}


async def test_the_documented_team_server_admits_only_its_members(serve, monkeypatch):
    monkeypatch.setenv("TEAM_PASSWORD_HASH", hash_password("open sesame"))
    client = await serve(config=documented_team())
    assert await forbidden(client, headers=await log_in(client, "team", "wrong")) == set(ROUTES)
    assert await forbidden(client, headers=await log_in(client, "team", "open sesame")) == set()


async def test_a_login_ends_with_its_account_or_its_password(serve):
    async def team(**hashes):
        config = documented_team()
        accounts = {f"{name}_password_hash": hashed for name, hashed in hashes.items()}
        config["plugins"]["datasette-auth-passwords"] = accounts
        return await serve(config=config, secret="kept over a restart")

    old, new = hash_password("old", iterations=1), hash_password("new", iterations=1)
    before = await team(stays=old, leaves=old, changes=old)
    logins = {name: await log_in(before, name, "old") for name in ("stays", "leaves", "changes")}
    for name in ("stays", "leaves", "root"):
        cookie = before.ds.sign({"a": {"id": name}}, "actor")
        logins[f"{name}, before stamps"] = {"cookie": f"ds_actor={cookie}"}
        if IS_1:
            token = await before.ds.create_token(name)
            logins[f"{name}, by token"] = {"authorization": f"Bearer {token}"}
    after = await team(stays=old, changes=new)
    for name, headers in logins.items():
        assert (await before.get("/record/tasks", headers=headers)).status_code == 200
        status = (await after.get("/record/tasks", headers=headers)).status_code
        assert status == (200 if name.startswith(("stays", "root")) else 403), name


@pytest.mark.parametrize("table", ["steps", "gaps", None])
async def test_a_closed_table_closes_the_download(serve, copy, table):
    path = copy("record.db")
    config = on_record(tables={table: {"allow": {"id": "team"}}} if table else {})
    client = await serve(path, immutables=[str(path)], config=config)
    member = {"cookie": f"ds_actor={client.ds.sign({'a': {'id': 'team'}}, 'actor')}"}
    assert (await client.get("/record.db")).status_code == (403 if table else 200)
    assert (await client.get("/record.db", headers=member)).status_code == 200


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8001", 200),
        ("LOCALHOST.", 200),
        ("record.localhost", 200),
        ("127.0.0.1:8001", 200),
        ("[::1]:8001", 200),
        ("[::1]", 200),
        ("Tunnel.example.com:443", 200),
        ("example.com", 421),
        ("localhost.example.com", 421),
        ("127.0.0.1.example.com:8001", 421),
        ("notlocalhost", 421),
    ],
)
async def test_a_foreign_host_is_refused_on_loopback(serve, host, status):
    config = {"plugins": {"datasette-agent-record": {"allowed_hosts": ["tunnel.example.com"]}}}
    client = await serve(config=config)
    for path in ("/", "/record/steps.json", "/record/overview"):
        response = await client.get(path, headers={"host": host})
        assert response.status_code == status
        assert ("allowed_hosts" in response.text) == (status == 421)


async def test_any_host_is_answered_away_from_loopback_or_without_a_record(serve, other):
    # Datasette's client calls the application in this process, with the URL's host as the server.
    url = "http://record.example.com/record"
    assert (await (await serve()).request("GET", url, avoid_path_rewrites=True)).status_code == 200
    assert (await (await serve(other)).get("/", headers={"host": "example.com"})).status_code == 200


@pytest.mark.parametrize("table", ["steps", "prompts", "tasks"])
async def test_a_closed_table_closes_its_search_index(serve, table):
    client = await serve(config=on_record(tables={table: {"allow": False}}))
    for name in (f"{table}_fts", f"{table}_fts_data"):
        assert (await client.get(f"/record/{name}.json")).status_code == 403


async def test_closed_sessions_label_no_other_table(serve):
    path = "/record/responses.csv?_labels=on&_stream=on"
    ((label,),) = (
        await (await serve()).get(
            "/record.json?_shape=arrays&sql=select label from sessions where id != root limit 1",
            follow_redirects=True,
        )
    ).json()["rows"]
    assert label in (await (await serve()).get(path)).text
    closed = await serve(config=on_record(tables={"sessions": {"allow": False}}))
    assert label not in (await closed.get(path)).text
