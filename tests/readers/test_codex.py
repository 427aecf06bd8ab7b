import json
from copy import deepcopy

import pytest

from agent_record.compression import zstd
from tests.benchmarks.other_clients import Codex
from tests.content.support import stored_bytes
from tests.readers.client_records import Record, line_by_line_and_cold, responses
from tests.support import copy_home, run, tables

REJECTED = 'CreateProcess { message: "Rejected(\\"policy forbids it\\")" }'


def one_task(rollout, prompt="Run the tests."):
    rollout.prompt(prompt)
    rollout.run("make test")
    rollout.answer("They pass.")
    return rollout


def copy_into(fork, parent, keep=lambda payload: True):
    for line in deepcopy(parent.lines):
        if keep(line["payload"]):
            fork.line(line["type"], ms=0, **line["payload"])
    fork.total, fork.turn = parent.total.copy(), parent.turn


def drop_turn_ids(rollout):
    """As 0.98 writes."""
    marks = ("task_started", "task_complete")
    rollout.lines = [line for line in rollout.lines if line["payload"].get("type") not in marks]
    return rollout


@pytest.mark.parametrize(
    ("name", "output", "expected"),
    [
        (
            "exec_command",
            "Process exited with code 2\nOutput:\nno",
            ("failed", None, "Exit code 2\nno"),
        ),
        ("exec_command", "Process exited with code 0\nOutput:\nExit code: 1", ("ok", None, None)),
        (
            "exec_command",
            "Process running with session ID 7\nOutput:\nExit code: 1",
            ("ok", None, None),
        ),
        (
            "exec_command",
            "Command: cat <<E\nOutput:\nE\nChunk ID: a\nProcess exited with code -1\nOutput:\n",
            ("failed", None, "Exit code -1"),
        ),
        ("write_stdin", "Process exited with code 1\nOutput:\n", ("failed", None, "Exit code 1")),
        (
            "shell",
            '{"output":"no \\udcb2","metadata":{"exit_code":3}}',
            ("failed", None, "Exit code 3\nno \ufffd"),
        ),
        ("shell_command", "Exit code: 1\nOutput:\nno", ("failed", None, "Exit code 1\nno")),
        ("apply_patch", "apply_patch verification failed", ("failed", None, ...)),
        ("apply_patch", "patch rejected: empty patch", ("refused", "permission-rule", ...)),
        ("apply_patch", "patch rejected by user", ("refused", "user-rejected", ...)),
        ("exec_command", f"exec_command failed: {REJECTED}", ("refused", "permission-rule", ...)),
        ("exec_command", "exec_command failed: no such directory", ("failed", None, ...)),
        ("exec_command", "aborted by user after 2.6s", ("failed", None, ...)),
        (
            "exec",
            f"Script failed\nOutput:\nScript error:\n{REJECTED}",
            ("refused", "permission-rule", REJECTED),
        ),
        (
            "exec",
            "Script failed\nOutput:\nRejected(x)\nScript error:\nbug",
            ("failed", None, "bug"),
        ),
        ("exec", "Script running with cell ID 5", ("ok", None, None)),
        ("wait", "Script failed\nOutput:\nScript error:\nbug", ("failed", None, "bug")),
        ("spawn_agent", "Omit agent_type when forking.", ("failed", None, ...)),
        ("read_log", "Exit code: 1", ("ok", None, None)),
    ],
)
def test_outcome_is_read_from_the_output(home, name, output, expected):
    rollout = Codex(home)
    rollout.prompt("Go on.")
    rollout.result(rollout.call(name, {}), output)
    expected = tuple(output if value is ... else value for value in expected)
    assert Record(home, rollout).calls("outcome, code, error") == [expected]


@pytest.mark.parametrize(
    ("command", "detail", "git"),
    [
        (["/bin/zsh", "-lc", "git add . && git commit"], "git add . && git commit", "add commit"),
        (["C:\\bin\\pwsh.exe", "-NoProfile", "-Command", "git log"], "git log", "log"),
        (["git", "commit", "-m", "a; git push"], "git commit -m 'a; git push'", "commit"),
    ],
)
def test_the_clients_shell_wrapper_is_removed(home, command, detail, git):
    rollout = Codex(home)
    rollout.prompt("Go on.")
    rollout.call("shell", {"command": command})
    assert Record(home, rollout).calls("detail, git, target") == [(detail, git, None)]


@pytest.mark.parametrize(
    ("command", "code", "skills"),
    [
        ("sed -n '1,200p' '/my skills/skills/tidy/SKILL.md'", 0, ["tidy"]),
        ("cd x && cat skills/a/SKILL.md skills/.system/b/SKILL.md | head", 0, ["a", "b"]),
        ("cat skills/tidy/SKILL.md", 1, []),
        ("ls skills/tidy/SKILL.md; git add skills/tidy/SKILL.md", 0, []),
        ("sed -i s/a/b/ skills/tidy/SKILL.md", 0, []),
        ("cat draft > skills/tidy/SKILL.md", 0, []),
    ],
)
def test_a_skill_is_loaded_by_printing_it(home, command, code, skills):
    rollout = Codex(home)
    rollout.prompt("Go on.")
    rollout.run(command, code=code)
    record = Record(home, rollout)
    assert record.column("select name from steps where step = 'skill' order by 1") == skills


@pytest.mark.parametrize(
    ("result", "outcome"),
    [({"Ok": {}}, "ok"), ({"Ok": {"isError": True}}, "failed"), ({"Err": "down"}, "failed")],
)
def test_an_mcp_calls_outcome_is_read_from_its_event(home, result, outcome):
    rollout = Codex(home)
    rollout.prompt("Go on.")
    call = rollout.call("list_issues", {})
    rollout.event("mcp_tool_call_end", call_id=call, result=result)
    rollout.result(call, "[]")
    assert Record(home, rollout).calls("outcome") == [(outcome,)]


def test_a_call_without_output_is_unfinished(home):
    rollout = Codex(home)
    rollout.prompt("Go on.")
    rollout.call("exec_command", {"cmd": "sleep 9"})
    record = Record(home, rollout)
    assert record.calls("ended, ms, outcome") == [(None, None, None)]
    assert record.gaps() == ["unfinished"]


def test_a_late_command_belongs_to_the_script_that_started_it(home):
    rollout = Codex(home, paginated=True)
    rollout.prompt("Start the server.")
    script = rollout.call("exec", "await tools.exec_command({cmd})")
    began = rollout.clock.now
    rollout.result(script, "Script completed")
    rollout.answer("Started.")
    one_task(rollout)
    rollout.ran("make serve", "in use", 2, began=began)
    assert Record(home, rollout).rows(
        "select late.outcome, late.error, script.call, script.outcome, late.task = script.task"
        " from steps late join steps script on script.id = late.caused_by"
        " where late.detail = 'make serve'"
    ) == [("failed", "Exit code 2\nin use", script, "ok", 1)]


def test_an_item_tells_a_declined_call_from_an_interrupted_one(home):
    rollout = Codex(home, paginated=True)
    rollout.prompt("Delete it.")
    call = rollout.call("exec_command", {"cmd": "rm -r build"})
    rollout.result(call, "aborted by user after 1.6s")
    rollout.ran("rm -r build", id=call, status="declined")
    rollout.event("turn_aborted", reason="interrupted")
    grown, cold = line_by_line_and_cold(home, rollout)
    assert grown == cold
    assert Record(home).calls("outcome, code, ms") == [("refused", "user-rejected", 1010)]


def test_a_legacy_scripts_patch_is_a_step(home):
    rollout = Codex(home)
    rollout.prompt("Fix it.")
    script = rollout.call("exec", "await tools.apply_patch(patch)")
    rollout.event("patch_apply_end", call_id="exec-1", status="completed", changes={"a.py": {}})
    rollout.result(script, "Script completed")
    assert Record(home, rollout).calls("name, target") == [("exec", None), ("apply_patch", "a.py")]


def test_cached_tokens_are_taken_out_of_input_and_repeats_add_nothing(home):
    rollout = Codex(home)
    rollout.prompt("Go on.")
    rollout.run("ls", usage=(7, 900, 30, 40))
    rollout.event("token_count", info=rollout.lines[-2]["payload"]["info"])
    rollout.total.clear()
    rollout.answer("Done.", usage=(1, 20, 0, 2))
    record = Record(home, rollout)
    assert record.tokens(rollout) == (8, 920, 30, 42)
    assert record.column("select model from responses") == ["gpt-5.5"] * 2


def test_usage_written_before_its_output_makes_one_response(home):
    rollout = Codex(home)
    rollout.event("user_message", message="Go on.")
    for text in ("Looking.", "Done."):
        rollout.line("turn_context", model="gpt-5")
        rollout.spend()
        rollout.message("assistant", text)
    assert Record(home, rollout).column("select output_tokens from responses") == [5, 5]


def test_a_paginated_fork_does_not_count_its_parents_last_response(home):
    parent = one_task(Codex(home, paginated=True))
    fork = Codex(home, parent.clock, paginated=True, forked_from_id=parent.id)
    fork.total = parent.total.copy()
    fork.prompt("Try another way.")
    fork.event("token_count", info=parent.lines[-2]["payload"]["info"])
    fork.answer("Tried.")
    record = Record(home, parent, fork)
    assert (record.tokens(parent), record.tokens(fork)) == (responses(2), responses(1))


@pytest.mark.parametrize("style", [lambda rollout: rollout, drop_turn_ids], ids=["ids", "no ids"])
def test_a_forks_copy_counts_once_and_is_its_own_when_the_original_is_gone(home, style):
    parent = style(one_task(one_task(Codex(home)), "Run them again."))
    fork = Codex(home, parent.clock, forked_from_id=parent.id)
    copy_into(fork, parent)
    style(one_task(fork, "Try another way."))
    second = Codex(home, parent.clock, forked_from_id=fork.id)
    copy_into(second, fork)
    style(one_task(second, "Try a third way."))

    record = Record(home, second)
    assert [kind for kind, _ in record.prompts()] == ["task"] * 4
    assert record.column("select calls from tasks") == [1] * 4
    assert record.tokens(second) == responses(8)

    record.sync(parent, fork)
    assert record.rows(
        "select continues, prompt from tasks join sessions on id = session order by tasks.at"
    ) == [
        (None, "Run the tests."),
        (None, "Run them again."),
        (parent.id, "Try another way."),
        (fork.id, "Try a third way."),
    ]
    assert [record.tokens(each) for each in (parent, fork, second)] == [
        responses(n) for n in (4, 2, 2)
    ]


def test_unrelated_sessions_with_the_same_words_are_not_copies(home):
    first = drop_turn_ids(one_task(Codex(home)))
    second = drop_turn_ids(one_task(Codex(home, first.clock)))
    record = Record(home, first, second)
    assert (record.tokens(first), record.tokens(second)) == (responses(2), responses(2))


def test_a_forked_subagent_inherits_prompts_text_and_counters_but_no_calls(home):
    parent = one_task(Codex(home))
    parent.prompt("Ask a helper.")

    def work(child):
        copy_into(child, parent, keep=lambda payload: "call_id" not in payload)
        one_task(child, "Check the docs.")

    child = parent.delegate(work, forked_from_id=parent.id)
    parent.answer("Checked.")
    record = Record(home, parent, child)
    assert (record.tokens(parent), record.tokens(child)) == (responses(4), responses(2))
    assert record.rows(
        "select brief, agent_type, continues from sessions where parent is not null"
    ) == [("Check the docs.", "explorer", None)]


def test_a_subagent_fails_when_its_parent_is_told_so(home):
    parent = Codex(home)
    parent.prompt("Ask a helper.")
    child = parent.delegate(lambda child: child.prompt("Check the docs."))
    report = json.dumps({"agent_path": child.id, "status": {"errored": "quota"}})
    parent.message("user", f"<subagent_notification>\n{report}\n</subagent_notification>")
    assert Record(home, parent, child).rows(
        "select outcome, error from steps where step = 'agent' and subagent is not null"
    ) == [("failed", "quota")]


@pytest.mark.parametrize(("sealed", "brief"), [("Read it.", "Read it."), ("gAAAAABq", None)])
def test_a_subagents_brief_and_model_error(home, sealed, brief):
    def work(child):
        content = [{"text": "Message Type: NEW_TASK\nPayload:\n"}, {"encrypted_content": sealed}]
        child.line("response_item", type="agent_message", content=content)
        child.event("task_complete", error={"message": "quota"})

    parent = Codex(home, paginated=True)
    parent.prompt("Ask a helper.")
    child = parent.delegate(work)
    assert Record(home, parent, child).rows(
        "select brief, outcome from steps join sessions on sessions.id = subagent"
    ) == [(brief, "failed")]


@pytest.mark.parametrize(("source", "kind"), [("cli", "queued"), ("exec", "task")])
def test_a_prompt_straight_after_a_turn_is_queued_unless_a_script_sent_it(home, source, kind):
    rollout = one_task(Codex(home, source=source))
    rollout.prompt("Count the lines.", ms=20)
    assert Record(home, rollout).prompts()[1] == (kind, "Count the lines.")


def test_editor_wrappers_and_injected_text_are_not_prompts(home):
    rollout = Codex(home)
    rollout.prompt(
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nFix it."
    )
    rollout.message("user", "<environment_context>x</environment_context>")
    rollout.message("user", "<user_shell_command>\n<command>\nls\n</command>\n<result></result>")
    rollout.event("turn_aborted", reason="interrupted")
    assert Record(home, rollout).prompts() == [
        ("task", "Fix it."),
        ("command", "!ls"),
        ("interrupt", "[interrupted]"),
    ]


def test_a_migrated_rollout_changes_no_row(home):
    copy_home("recorded/codex-0.98.0", home)
    one_task(Codex(home)).save()
    record = Record(home)
    before = tables(record.db)
    for path in home.rglob("rollout-*"):
        lines = [json.loads(line) for line in path.read_text().splitlines()]
        for ordinal, line in enumerate(lines):
            line["ordinal"] = ordinal
            if line["payload"].get("type") == "user_message":
                content = [{"type": "text", "text": line["payload"]["message"]}]
                item = {"type": "UserMessage", "id": f"item-{ordinal}", "content": content}
                line["payload"] = {"type": "item_completed", "item": item}
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert tables(record.sync().db) == before


def test_a_rollout_that_is_archived_compressed_or_renamed_changes_no_row(home):
    rollout = one_task(Codex(home))
    record = Record(home, rollout)
    before = tables(record.db)
    archived = home / ".codex/archived_sessions/café notes.jsonl.zst"
    archived.parent.mkdir()
    archived.write_bytes(zstd.compress(rollout.path.read_bytes()))
    rollout.path.unlink()
    assert tables(record.sync().db) == before


def test_the_last_title_wins_and_makes_no_session(home):
    rollout = one_task(Codex(home))
    record = Record(home, rollout)
    for thread, title in [(rollout.id, "First"), ("deleted", "Other"), (rollout.id, "Second")]:
        with (home / ".codex/session_index.jsonl").open("a") as index:
            index.write(json.dumps({"id": thread, "thread_name": title}) + "\n")
        record.sync()
    assert record.rows("select title, version, branch from sessions") == [
        ("Second", "0.130.0", "main")
    ]


def test_a_damaged_header_costs_only_itself(home):
    rollout = one_task(Codex(home))
    rollout.path.write_bytes(b'{"timestamp":"20\n' + rollout.save().read_bytes().split(b"\n", 1)[1])
    record = Record(home)
    assert (record.tokens(rollout), record.gaps()) == (responses(2), ["unreadable_line"])


def test_unknown_lines_are_counted_and_a_huge_one_is_not_kept(home):
    rollout = Codex(home)
    rollout.line("hologram", message={"1": 2})
    rollout.event("sparkle", message=[], info=3)
    rollout.line("compacted", message="Summary", replacement_history=["x" * 15_000_000])
    one_task(rollout).save()
    db = home.parent / "record.db"
    report = run("ingest", str(home), "--db", str(db), "--format", "json").output
    assert "hologram" in report and "event_msg/sparkle" in report
    assert db.stat().st_size < 1_000_000
    assert (Record(home).tokens(rollout), Record(home).gaps()) == (responses(2), [])


def test_write_stdin_shows_the_command_that_it_waits_for(home):
    rollout = Codex(home)
    rollout.prompt("Go on.")
    running = "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n"
    rollout.result(rollout.call("exec_command", {"cmd": "git rebase -i"}), running)
    for session, chars in ((7, ""), (7, "q\n"), (8, "")):
        rollout.result(
            rollout.call("write_stdin", {"session_id": session, "chars": chars}), running
        )
    grown, cold = line_by_line_and_cold(home, rollout)
    assert grown == cold
    assert Record(home).calls("detail, git")[1:] == [
        ("git rebase -i (session 7)", None),
        ("git rebase -i (session 7, typed 'q\\n')", None),
        ("session 8", None),
    ]


def test_each_tool_that_a_paginated_script_used_is_a_step(home):
    rollout = Codex(home, paginated=True)
    rollout.prompt("Go on.")
    script = rollout.call("exec", "...")
    mcp = {"server": "wiki", "tool": "edit", "status": "failed", "error": {"message": "Locked"}}
    rollout.item("McpToolCall", id="exec-1", **mcp)
    rollout.item("WebSearch", id="exec-2", action={"type": "search", "query": "vat"})
    rollout.result(script, "Script completed")
    assert Record(home, rollout).calls("name, detail, error, caused_by is not null")[1:] == [
        ("mcp__wiki__edit", None, "Locked", 1),
        ("web_search", "vat", None, 1),
    ]


def test_a_goal_is_typed_once_and_not_at_all_when_the_agent_set_it(home):
    def pursue(objective):
        rollout.event("task_started", ms=60_000, turn_id=rollout.clock.uuid7())
        goal = f"<objective>\n{objective}\n</objective>"
        rollout.message("user", f'<codex_internal_context source="goal">\nGo on.\n{goal}')
        rollout.answer("Not yet.")

    rollout = Codex(home)
    pursue("Make a &lt; b")
    pursue("Make a &lt; b")
    rollout.result(rollout.call("create_goal", {"objective": "Tidy"}), "{}")
    pursue("Tidy")
    assert Record(home, rollout).prompts() == [("task", "Make a < b")]


def test_an_imported_session_is_kept_when_its_original_is_not(home):
    copy_home("cases/codex-imported-session/.codex", home / ".codex")
    record = Record(home)
    assert record.rows("select client, count(*) from sessions") == [("codex", 1)]
    assert record.rows("select count(*) from prompts") == [(2,)]


def test_a_poll_prints_for_the_command_that_it_waits_for(home):
    rollout = Codex(home)
    rollout.prompt("Go on.")
    for number, (command, printed) in enumerate(
        [("git commit -m Tax", "[main 1a2b3c4] Tax"), ("sleep 60; cat .env", "COLOUR=teal")]
    ):
        running = f"Wall time: 1 seconds\nProcess running with session ID {number}\nOutput:\n"
        rollout.result(rollout.call("exec_command", {"cmd": command}), running)
        ended = f"Process exited with code 0\nOutput:\n{printed}"
        rollout.result(rollout.call("write_stdin", {"session_id": number}), ended)
    (home.parent / "kept").mkdir()
    record = Record(home, rollout, name="kept/record.db")
    assert record.column("select hash from commits where hash not null") == ["1a2b3c4"]
    assert b"teal" not in stored_bytes(record.db)
