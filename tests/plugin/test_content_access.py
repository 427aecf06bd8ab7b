import pytest

from tests.support import rows

GRANTED = {"permissions": {"view-agent-content": {"id": "ann"}}}


@pytest.mark.parametrize(
    ("config", "actor", "is_shown"),
    [
        (None, None, False),
        (None, "ann", False),
        (None, "owner", False),
        (None, "root", True),
        (GRANTED, "ann", True),
        (GRANTED, "bo", False),
        (GRANTED, None, False),
        ({"databases": {"record": GRANTED}}, "ann", True),
        ({"databases": {"other": GRANTED}}, "ann", False),
    ],
)
async def test_content_needs_its_permission(config, actor, is_shown, serve, record):
    client = await serve(config=config)
    cookies = {"ds_actor": client.ds.sign({"a": {"id": actor}}, "actor")} if actor else {}
    sql = "select session, task from tasks order by subagents desc"
    asked = dict(zip(("session", "task"), rows(record, sql)[0], strict=True))
    for name in ("said", "content"):
        url = f"/record/-/agent-record/{name}.json"
        body = (await client.get(url, params=asked, cookies=cookies)).json()
        assert ("view-agent-content" not in (body["absent"] or "")) == is_shown
        assert (len(str(body)) > 1000) == is_shown
