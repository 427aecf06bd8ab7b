import plistlib
import shlex
from xml.etree import ElementTree

import pytest

from agent_record.setup import doctor, plan, schedule
from tests.support import ClaudeSession, rows, run

THEIRS = b"MAILTO=me\r\n# caf\xe9\n0 3 * * * backup\n"
KINDS = {
    "crontab": schedule.Cron,
    "systemctl": schedule.Systemd,
    "launchctl": schedule.Launchd,
    "schtasks": schedule.TaskScheduler,
}


@pytest.fixture
def use(programs, monkeypatch):
    def use_only(*names):
        programs.add(*names)
        for module in (plan, doctor):
            monkeypatch.setattr(module, "schedulers", lambda: [KINDS[name]() for name in names])

    return use_only


@pytest.mark.parametrize("name", KINDS)
def test_install_twice_and_remove(home, db, setup, programs, use, name):
    use(name)
    assert "Ingest hourly" in setup()
    ((*_, verb, flag, _, record),) = KINDS[name]().commands()
    assert (verb, flag, record) == ("ingest", "--unattended", str(db))
    assert "All is set up already" in setup()
    setup("--remove")
    assert KINDS[name]().commands() == []
    assert not [path for path in home.rglob("*agent-record*") if path.suffix != ".bak"]


def test_crons_line_saves_and_the_other_lines_stay(home, db, setup, programs, use, shell):
    use("crontab")
    programs.job("crontab").write_bytes(THEIRS)
    setup()
    line = programs.job("crontab").read_bytes().removeprefix(THEIRS).decode()
    assert line.startswith("17 * * * * ") and "%" not in line.replace("\\%", "")
    session = ClaudeSession(home).turn("Ship it")
    shell(line.split(" ", 5)[5].replace("\\%", "%"))
    assert rows(db, "select id from sessions") == [(session.id,)]
    setup("--remove")
    assert programs.job("crontab").read_bytes() == THEIRS


def test_a_crontab_that_cannot_be_read_is_not_replaced(setup, programs, use):
    use("crontab")
    (programs.folder / "crontab.broken").touch()
    assert "Permission denied" in setup(status=1)
    assert ["crontab", "-"] not in programs.calls()


def test_cron_stands_in_where_systemd_has_no_user_session(setup, programs, use):
    use("systemctl", "crontab")
    (broken := programs.folder / "systemctl.broken").touch()
    assert "crontab" in setup()
    broken.unlink()
    setup()
    assert programs.job("systemctl").exists() and programs.job("crontab").read_text() == ""


def test_systemds_units(home, db, setup, use):
    use("systemctl")
    setup()
    units = home / ".config/systemd/user"
    assert "OnCalendar=hourly\nPersistent=true" in (units / "agent-record.timer").read_text()
    line = (units / "agent-record.service").read_text().partition("ExecStart=:")[2]
    assert shlex.split(line)[-1] == str(db).replace("%", "%%")


def test_launchds_job(home, setup, use):
    use("launchctl")
    setup()
    (path,) = (home / "Library/LaunchAgents").iterdir()
    job = plistlib.loads(path.read_bytes())
    assert (job["Label"], job["StartCalendarInterval"]) == (path.stem, {"Minute": 17})


def test_task_schedulers_task(setup, programs, use):
    use("schtasks")
    setup()
    task = ElementTree.fromstring(programs.job("schtasks").read_text())
    assert task.findtext(".//{*}Interval") == "PT1H"
    assert task.findtext(".//{*}Command").endswith("pythonw.exe")


def test_with_no_scheduler_it_says_so(setup):
    assert "There is no hourly ingest" in setup()
    assert run("doctor").exit_code == 0


def test_no_schedule_runs_no_scheduler(setup, programs):
    programs.add(*KINDS)
    setup("--no-schedule")
    run("doctor")
    setup("--no-schedule", "--remove")
    assert programs.calls() == []
