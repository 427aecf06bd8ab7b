import json
import re

import pytest

from agent_record.times import to_iso
from tests.share.support import exported_spans, refusal, shared_rows, snapshot, snapshot_bytes
from tests.support import START, ClaudeSession, ingest_home, rows, run, tables

DAY = 86_400_000


@pytest.fixture
def week(home, tmp_path):
    """`long` has a task on the 12th, 13th and 14th. The others have one each, on the 12th."""
    long = ClaudeSession(home, "long")
    for day in range(3):
        long.at = START + day * DAY
        long.turn(f"Day {day}")
        long.log_gate(f"gate-{day}")
    long.write({"type": "custom-title", "customTitle": "About day 0", "sessionId": long.id})
    for name, folder in (("api", "/home/dev/code/api"), ("toy", "/home/dev/play/api")):
        session = ClaudeSession(home, name)
        session.prompt(name, cwd=folder)
        session.say("Done.")
    return ingest_home(home, tmp_path / "record.db")


def session_id(home, name):
    return ClaudeSession(home, name).id


def prompts(db, *options):
    messages = (
        each["attributes"].get("gen_ai.input.messages") for each in exported_spans(db, *options)
    )
    return sorted(each.split('"')[-2] for each in messages if each)


@pytest.mark.parametrize(
    ("options", "chosen"),
    [
        ("", ["Day 0", "Day 1", "Day 2", "api", "toy"]),
        ("--project shop", ["Day 0", "Day 1", "Day 2"]),
        ("--project ~/code/api/ --project play/api", ["api", "toy"]),
        ("--project /home/dev/code/api", ["api"]),
        ("--since 1900-01-01 --until 9999-12-31 --project shop", ["Day 0", "Day 1", "Day 2"]),
        ("--since 2026-10-13", ["Day 1", "Day 2"]),
        ("--until 2026-10-13 --project shop", ["Day 0", "Day 1"]),
        ("--since 2026-10-13T11:00:01+02:00 --until 2026-10-13T09:00:01", ["Day 1"]),
        ("--since 2026-10-13T09:00:04", ["Day 1", "Day 2"]),
        ("--since 2026-10-13T09:00:05", ["Day 2"]),
    ],
)
def test_what_is_chosen(week, options, chosen):
    assert prompts(week, *options.split()) == chosen


def test_sessions_are_chosen_by_prefix(week, home):
    api, toy = session_id(home, "api"), session_id(home, "toy")
    assert prompts(week, "--session", api[:6].upper(), "--session", toy) == ["api", "toy"]
    assert prompts(week, toy[:6]) == ["toy"]


@pytest.mark.parametrize(
    ("options", "code"),
    [
        (["--session", "zzz"], "unknown_prefix"),
        (["--session", ""], "no_prefix"),
        ([""], "no_prefix"),
        (["--project", "shop", "--project", "shoe"], "unknown_project"),
        (["--project", ""], "unknown_project"),
        (["--project", "api"], "ambiguous_project"),
        (["--since", "2027-01-01"], "nothing_chosen"),
        (["--project", "code/api", "--since", "2026-10-13"], "nothing_chosen"),
        (["--until", "yesterday"], "bad_parameter"),
        (["--since", ""], "bad_parameter"),
    ],
)
def test_a_choice_that_matches_nothing_is_refused(week, tmp_path, options, code):
    output = tmp_path / "out.jsonl"
    assert f"[{code}]" in refusal("export", "otlp", "--db", week, "-o", output, *options)
    assert not output.exists()


def test_a_subagent_is_not_widened_to_its_session(small):
    assert "[subagent_chosen]" in refusal("export", "otlp", "a1234567", "--db", small, "-o", "-")


def test_part_of_a_session_tells_nothing_of_the_rest(week):
    choice = {"since": to_iso(START + DAY), "until": to_iso(START + DAY + 9000), "text": "full"}
    at, ended = to_iso(START + DAY + 1000), to_iso(START + DAY + 4000)
    for sql, expected in {
        "select title, at, ended from sessions": [(None, at, ended)],
        "select number, prompt from tasks": [(1, "Day 1")],
        "select day, responses, output_tokens from daily_usage": [("2026-10-13", 2, 20)],
        "select name, calls from tool_totals": [("Bash", 1)],
        "select gate from steps where gate not null": [("gate-1",)],
        "select start_order, end_order from steps where step = 'tool'": [(2, 4)],
    }.items():
        assert shared_rows(week, sql, **choice) == expected


@pytest.mark.parametrize("is_marked", [True, False])
def test_a_fork_names_its_original_only_if_that_goes_too(home, tmp_path, is_marked):
    original = ClaudeSession(home).turn("First")
    original.write({"type": "custom-title", "customTitle": "Plan", "sessionId": original.id})
    marks = {"forkedFrom": {"sessionId": original.id}} if is_marked else {"session_id": None}
    fork = original.fork("fork", **marks).turn("Second")
    db = ingest_home(home, tmp_path / "record.db")
    sql = "select title, continues from sessions order by at"
    linked = ("Plan", original.id if is_marked else None)
    assert rows(db, sql) == [("Plan", None), linked]
    assert shared_rows(db, sql) == [("Plan", None), linked]
    assert shared_rows(db, sql, session=original.id) == [("Plan", None)]
    assert shared_rows(db, sql, session=fork.id) == [(None, None)]


def test_choosing_everything_keeps_every_row(recorded, tmp_path):
    shared = tables(snapshot(recorded, tmp_path / "part.db"))
    assert {name: len(found) for name, found in shared.items()} == {
        name: len(found) for name, found in tables(recorded).items()
    }


def test_weekly_snapshots_carry_what_a_task_did_after_the_first(home, tmp_path):
    session, db = ClaudeSession(home), tmp_path / "record.db"
    session.turn("Finished last week").prompt("Goes on")
    session.result(session.call(command="one"))
    first = snapshot(ingest_home(home, db), tmp_path / "first.db", "--since", "2026-10-12")
    session.at += 7 * DAY
    for _ in range(5):
        session.result(session.call(command="more"))
    second = snapshot(ingest_home(home, db), tmp_path / "second.db", "--since", "2026-10-19")
    assert rows(second, "select prompt, calls from tasks") == [("Goes on", 6)]
    assert run("merge", first, second, "--db", tmp_path / "team.db").exit_code == 0
    sql = "select task, ended, calls, cost from tasks order by at"
    assert rows(tmp_path / "team.db", sql) == rows(db, sql)


def test_a_compaction_after_its_tasks_end_is_activity(home, tmp_path):
    session = ClaudeSession(home).turn("Yesterday")
    session.at += DAY
    session.line("system", subtype="compact_boundary")
    assert prompts(ingest_home(home, tmp_path / "record.db"), "--since", "2026-10-13") == [
        "Yesterday"
    ]


def work_in(session, prompt, folder="/home/dev/shop", file="a.py"):
    session.cwd = folder
    session.prompt(prompt)
    session.result(session.call("Edit", file_path=file))
    session.say("Done.")


def test_work_in_another_project_stays_behind_and_is_counted(home, tmp_path):
    work_in(ClaudeSession(home, "known"), "its own", "/home/dev/vault")
    session = ClaudeSession(home)
    work_in(session, "here")
    work_in(session, "zanzibar", "/home/dev/shop-secret")
    work_in(session, "below", "/home/dev/shop/src")
    work_in(session, "zanzibar", file="/home/dev/vault/keys.py")
    work_in(session, "zanzibar", file="../vault/keys.py")
    work_in(session, "scratch", "/tmp/try", "/etc/hosts")
    work_in(session, "worktree", "/home/dev/shop/.claude/worktrees/fix")
    link = {"prUrl": "https://github.com/acme/vault/pull/7", "prNumber": 7}
    session.line("pr-link", **link)
    work_in(session, "beside", "/home/dev/shop.worktrees/fix")
    session.prompt("zanzibar", cwd="/home/dev/shop")
    child = session.subagent("a1234567890abcdef", session.call("Agent"))
    work_in(child, "zanzibar", "/home/dev/vault")
    session.write({"type": "custom-title", "customTitle": "zanzibar", "sessionId": session.id})
    db = ingest_home(home, tmp_path / "record.db")

    assert rows(db, "select count(*) from pull_requests") == [(1,)]
    output = tmp_path / "part.db"
    result = run("snapshot", "--db", db, "-o", output, "--project", "shop", "--text", "full")
    assert f"Left out 4 tasks of {session.id}" in result.stderr
    kept = [prompt for (prompt,) in rows(output, "select prompt from tasks order by number")]
    assert kept == ["here", "below", "scratch", "worktree", "beside"]
    assert not re.search(b"zanzibar|vault|shop-secret", snapshot_bytes(output))
    whole = snapshot(db, tmp_path / "whole.db")
    assert prompts(whole, "--project", "shop") == sorted(kept)
    assert len(prompts(db, "--project", "shop", "--project", "vault")) == 9
    assert len(shared_rows(db, "select 1 from tasks", session=session.id)) == 9


@pytest.mark.parametrize("moved_by", ["context", "late context", "workdir"])
def test_a_codex_session_moves_too(home, tmp_path, moved_by):
    def turn(prompt, folder):
        context = ("turn_context", {"cwd": "/w/shop" if moved_by == "workdir" else folder})
        typed = ("event_msg", {"type": "user_message", "message": prompt})
        given = json.dumps({"cmd": "ls", "workdir": folder})
        call = {"type": "function_call", "name": "exec_command", "call_id": prompt}
        said = {"type": "message", "role": "assistant", "content": "Done."}
        return [
            *((typed, context) if moved_by == "late context" else (context, typed)),
            *[("response_item", call | {"arguments": given})] * (moved_by == "workdir"),
            ("response_item", said),
        ]

    lines = [("session_meta", {"id": "moving", "cwd": "/w/shop"}), *turn("here", "/w/shop")]
    lines += [*turn("away", "/w/vault"), *turn("back", "/w/shop/src")]
    with (home / "rollout.jsonl").open("w") as file:
        for second, (kind, payload) in enumerate(lines):
            line = {"timestamp": to_iso(START + second * 1000), "type": kind, "payload": payload}
            print(json.dumps(line), file=file)
    db = ingest_home(home, tmp_path / "record.db")
    assert prompts(db) == ["away", "back", "here"]
    assert prompts(db, "--project", "shop") == ["back", "here"]


def test_a_task_does_not_take_an_earlier_ones_pull_request_with_it(home, tmp_path):
    session = ClaudeSession(home)
    for prompt, number in (("Open it", 7), ("Go on", 8)):
        since = to_iso(session.at + 60_000)
        session.at += 60_000
        session.prompt(prompt)
        for noted in range(7, number + 1):
            session.line("pr-link", prUrl=f"https://github.com/acme/shop/pull/{noted}")
        session.say("Done.")
    db = ingest_home(home, tmp_path / "record.db")
    assert shared_rows(db, "select url from pull_requests", since=since) == [
        ("https://github.com/acme/shop/pull/8",)
    ]


@pytest.mark.parametrize("text", ["brief", "full"])
def test_a_pull_request_opened_elsewhere_names_no_remote_in_a_snapshot(home, tmp_path, text):
    session = ClaudeSession(home)
    session.prompt("Open one in the library.")
    call = session.call(command="cd /elsewhere/library && gh pr create")
    session.result(call, "https://github.com/acme/library/pull/7\n")
    db = ingest_home(home, tmp_path / "record.db")
    shared = snapshot(db, tmp_path / "snapshot.db", "--text", text)
    for each in (db, shared):
        assert rows(each, "select remote, url from sessions, pull_requests") == [
            (None, "https://github.com/acme/library/pull/7")
        ]
