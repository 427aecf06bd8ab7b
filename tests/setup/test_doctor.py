import json
import os
import subprocess
import sys
import time

import pytest
from datasette.app import Datasette

from agent_record.setup import state
from agent_record.setup.doctor import DAY, warning
from tests.support import ClaudeSession, run


def problems():
    result = run("doctor")
    found = [each for each in result.output.split("\nok  ") if "problem  " in each]
    assert result.exit_code == bool(found)
    assert result.output.count("problem  ") == result.output.count("Fix: ")
    return "\n".join(each[each.index("problem  ") :] for each in found)


@pytest.fixture
def settings(home, setup, programs):
    """Of a home that is set up, and healthy."""
    programs.add("crontab")
    ClaudeSession(home).turn("Ship it")
    setup()
    return home / ".claude/settings.json"


def test_all_is_well_after_setup(settings, db):
    assert problems() == "" and warning(db) is None
    assert run("doctor").output.count("is sound") == 2


def test_before_setup(home, db):
    said = problems()
    assert all(each in said for each in ("No ingest", "no hook", "No hourly", "no record"))
    assert not db.parent.exists()
    run("ingest")
    assert "agent-record setup" in warning(db)


def test_a_background_failure_is_shown_until_an_ingest_succeeds(settings, db):
    whole = db.read_bytes()
    db.write_bytes(whole[: len(whole) // 2])
    assert run("ingest", "--unattended").exit_code == 1
    assert "failed" in problems() and "cut short" in problems()
    assert "has stopped" in warning(db)
    db.write_bytes(whole)
    run("ingest")
    assert problems() == "" and warning(db) is None


def test_a_killed_ingest(settings, db):
    script = "from agent_record.setup.state import *\nwith noting_ingest(Path(sys.argv[1])):"
    subprocess.run([sys.executable, "-c", f"import sys\n{script} os._exit(9)", db])
    assert "It was killed" in problems()


def test_a_program_that_is_gone(settings, db, programs, setup):
    for path in (settings, programs.job("crontab")):
        path.write_text(path.read_text().replace(sys.executable, "/gone/python"))
    assert problems().count("runs /gone/python, which does not exist") == 2
    assert "has stopped" in warning(db)
    setup()
    assert problems() == ""


def test_hooks_that_are_turned_off_or_save_elsewhere(settings, setup, tmp_path):
    setup("--no-schedule", "--db", tmp_path / "other.db")
    assert "saves to another record" in problems()
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"disableAllHooks": True}))
    assert "disableAllHooks" in problems()


def test_a_schedule_that_is_gone_or_silent(settings, db, programs):
    state.save(db, state.load(db, state.Choices)._replace(ran=time.time() - 4.5 * DAY))
    assert "4 days ago" in problems() and "has stopped" in warning(db)
    run("ingest", "--unattended")
    assert problems() == ""
    programs.job("crontab").write_text("# 17 * * * * agent-record ingest\n")
    assert "No hourly ingest" in problems()


def test_a_hook_and_a_crontab_written_by_hand_count(home, db, programs):
    programs.add("crontab", "agent-record")
    line = "$HOME/../bin/agent-record ingest >/dev/null"
    programs.job("crontab").write_text(f"17 * * * * {line}\n")
    hooks = {"SessionEnd": [{"hooks": [{"type": "command", "command": f"nohup {line} 2>&1 &"}]}]}
    ClaudeSession(home).turn("Ship it")
    (home / ".claude/settings.json").write_text(json.dumps({"hooks": hooks}))
    run("ingest")
    assert problems() == "" and warning(db) is None


@pytest.mark.parametrize(
    ("age", "kept", "is_near"), [(26, 30, True), (9, 30, False), (26, 365, False), (3, 5, True)]
)
def test_an_unread_transcript_near_its_deletion(home, settings, age, kept, is_near):
    if kept != 30:
        settings.write_text(
            json.dumps(json.loads(settings.read_text()) | {"cleanupPeriodDays": kept})
        )
    (path,) = home.rglob("*.jsonl")
    os.utime(path, (time.time() - age * DAY,) * 2)
    assert (str(path) in problems()) == is_near
    run("ingest")
    assert problems() == ""


@pytest.mark.parametrize("side", ["", "-content"])
def test_a_damaged_file(settings, db, side):
    path = db.with_name(db.name + side)
    with path.open("r+b") as file:
        file.seek(2 * 8192)
        file.write(b"\xff" * 8192)
    assert f"{path} is damaged" in problems()


def test_a_lost_content_file_is_refilled_by_the_fix(settings, db):
    db.with_name("record.db-content").unlink()
    assert "is missing" in problems()
    run("ingest")
    assert problems() == ""


def test_nothing_is_left_beside_a_file_that_is_no_record(tmp_path):
    (other := tmp_path / "notes/a.txt").parent.mkdir()
    other.write_text("Notes")
    for command in (["ingest"], ["setup", "--yes"], ["doctor"]):
        assert run(*command, "--db", other).exit_code == 1
    assert list(other.parent.iterdir()) == [other]


async def test_the_overview_carries_the_line_until_setup(home, db, setup):
    ClaudeSession(home).turn("Ship it")
    run("ingest")
    client = Datasette([str(db)]).client
    address = "/record/-/agent-record/overview.json"
    assert "agent-record setup" in (await client.get(address)).json()["warning"]
    setup("--no-schedule")
    assert "warning" not in (await client.get(address)).json()


def test_a_script_that_was_reformatted_is_a_problem_and_no_crash(home, db, setup):
    (home / ".pi/agent").mkdir(parents=True)
    setup("--no-schedule")
    script = home / ".pi/agent/extensions/agent-record.ts"
    script.write_text(script.read_text().replace('"', "'"))
    assert "pi has no hook" in problems()
    assert "doctor" in warning(db)
