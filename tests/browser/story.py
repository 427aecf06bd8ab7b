"""A scripted session with content: a wrong edit, the failure that it hid, and a later task."""

from tests.api.scripts import start

SESSION = "story"
HOSTILE = (
    "<img src=x onerror=alert(1)> [click](javascript:alert(1)) ![seen](http://127.0.0.1:9/a.png)"
)
TEST_OUTPUT = "\n".join(
    [
        *(f"tests/test_{number}.py PASSED" for number in range(200)),
        "FAILED tests/test_cart.py::test_total - assert 5996 == 5997",
        "=========== 1 failed, 200 passed in 3.21s ===========",
    ]
)


def call(agent, name, output, seconds=0.2, *, is_error=False, told=None, tokens=300, **arguments):
    made = agent._call(name, 3, **arguments)
    agent.wait(seconds)
    agent.unread += tokens
    result = {"type": "tool_result", "tool_use_id": made, "content": output, "is_error": is_error}
    agent._user([result], **({"toolUseResult": told} if told else {}))


def edit(agent, path, old, new, seconds=0.2, error=None):
    path = f"{agent.cwd}/{path}"
    lines = [" def total(items):", f"-{old}", f"+{new}"]
    hunk = {"oldStart": 41, "oldLines": 2, "newStart": 41, "newLines": 2, "lines": lines}
    told = None if error else {"filePath": path, "structuredPatch": [hunk]}
    given = {"file_path": path, "old_string": old, "new_string": new}
    call(agent, "Edit", error or "Updated.", seconds, is_error=bool(error), told=told, **given)


def play(home):
    agent = start(home, SESSION, title="The story")
    agent.ask("Make the cart round its total.\n" + "Some background.\n" * 40 + "Mind the zeppelin.")
    agent._respond({"type": "thinking", "thinking": "Perhaps a half-even quirk."}, 4, "tool_use")
    agent.say("I will read the **cart** first.")
    for name in ("cart", "tax", "checkout"):
        call(agent, "Read", f"the text of {name}", file_path=f"{agent.cwd}/shop/{name}.py")
    agent.say("Truncating should do.")
    edit(agent, "shop/cart.py", "    return sum(items)", "    return int(sum(items))")
    call(agent, "Bash", TEST_OUTPUT, 4, tokens=12_000, command="pytest -v | tail -300")
    edit(
        agent,
        "shop/tax.py",
        "absent",
        "present",
        error="<tool_use_error>Not found</tool_use_error>",
    )
    edit(agent, "shop/cart.py", "    return int(sum(items))", "    return round(sum(items))", 90)
    call(agent, "mcp__tracker__update", "Saved.", issue={"id": 7, "labels": ["money", "bug"]})
    call(agent, "Bash", "built", 1200, command="make all")
    agent.say(f"It rounds now:\n\n- `total` is **exact**\n- tests pass\n\n{HOSTILE}")

    agent.ask("Now write the changelog.", after=30)
    call(agent, "Bash", "3 commits", command="git shortlog")
    agent.say("The changelog is written.")
