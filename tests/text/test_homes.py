import pytest

from agent_record.text.homes import Homes

USUAL = {
    "/home/mira": "~",
    "/home/mira/shop/a.py": "~/shop/a.py",
    "in /home/mira.": "in ~.",
    "/home/mira.voss/a": "~/a",
    "/home/mira-voss_2/a": "~/a",
    "/home/mira@corp.example/a": "~/a",
    "/home/míra/a": "~/a",
    "/home//mira/a": "~/a",
    "/var/home/mira/a": "~/a",
    "/Users/mira/a": "~/a",
    "/Users/Mira Voss/a": "~/a",
    "/Users/mira and src/a": "~ and src/a",
    "/System/Volumes/Data/Users/mira/a": "~/a",
    "/root": "~",
    "cd /root/shop": "cd ~/shop",
    r"C:\Users\mira\a": r"~\a",
    r"c:\users\mira voss\a": r"~\a",
    r"C:\Users\O'Voss\a": r"~\a",
    r"C:\Users\MIRAVO~1\a": r"~\a",
    r"C:\\Users\\mira\\a": r"~\\a",
    r"C:\\\\Users\\\\mira\\\\a": r"~\\\\a",
    r"\\?\C:\Users\mira\a": r"\\?\~\a",
    r"\\wsl.localhost\Ubuntu\home\mira\a": r"~\a",
    "C:/Users/mira/a": "~/a",
    "/c/Users/mira/a": "~/a",
    "/mnt/c/Users/mira/a": "~/a",
    "/mnt/c/Users/Mira\\ Voss/a": "~/a",
    "/cygdrive/c/Users/mira/a": "~/a",
    r"\/home\/mira\/a": r"~\/a",
    r"\u002fhome\u002fmira\u002fa": r"~\u002fa",
    r"/home/m\u00edra/a": "~/a",
    r"one\n/home/mira/a": r"one\n~/a",
    "%2Fhome%2Fmira%2Fa": "~%2Fa",
    "?f=%252fhome%252fmira%252fa": "?f=~%252fa",
    "cd%20%2Fhome%2Fmira": "cd%20~",
    "C%3A%5CUsers%5CMira%20Voss%5Ca": "~%5Ca",
    "%2Fhome%2Fm%C3%ADra%2Fa": "~%2Fa",
    "PATH=/bin:/home/mira/bin:/home/noor/bin": "PATH=/bin:~/bin:~/bin",
    "cc -I/home/mira/include": "cc -I~/include",
    "${DIR:-/home/mira}": "${DIR:-~}",
    "\x1b[31m/home/mira/a": "\x1b[31m~/a",
    "**/home/mira/a**": "**~/a**",
    "/tmp/claude/-home-mira-shop/a": "/tmp/claude/~-shop/a",
    "/tmp/claude/-home-mira": "/tmp/claude/~",
    "-Users-mira-shop": "~-shop",
    "C--Users-mira-shop": "~-shop",
    "-mnt-c-Users-mira-shop": "~-shop",
    "x/--home-mira-shop--": "x/~-shop--",
}
ELSEWHERE = [
    "file:///home/mira/a",
    "file:///C:/Users/mira/a",
    "vscode://file/home/mira/a",
    "../../home/mira/a",
    "--- a/home/mira/a",
    "/mnt/backup/home/mira/a",
    "/Volumes/Disk/Users/mira/a",
    "ssh://box/home/mira/a",
    "…/home/mira/a",
    "failed./home/mira/a",
]
NOT_HOMES = [
    "src/pages/home/index.tsx",
    "~/shop/app/home/page.tsx",
    "https://api.example.com/users/42",
    "GET /users/42",
    "/rootfs/etc",
    "src/root/a.py",
    "useradd --home-dir x",
    "the go-home-now button",
    "/home",
]


@pytest.mark.parametrize(("text", "shown"), USUAL.items())
def test_a_usual_home_becomes_a_tilde_whether_or_not_its_owner_is_known(text, shown):
    assert Homes().hide(text) == shown
    assert Homes(["/srv/x"], ["mira"]).hide(text) == shown


@pytest.mark.parametrize("text", ELSEWHERE)
def test_a_strangers_home_inside_a_longer_path(text):
    assert "mira" not in Homes().hide(text)


@pytest.mark.parametrize("text", NOT_HOMES)
def test_other_paths_are_left_alone(text):
    assert Homes(["/", "/srv/x"], ["mira"]).hide(text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    {
        "/nfs/staff/m.voss": "~",
        "cat /nfs/staff/m.voss/a": "cat ~/a",
        r"\/nfs\/staff\/m.voss\/a": r"~\/a",
        "%2Fnfs%2Fstaff%2Fm.voss%2Fa": "~%2Fa",
        "/tmp/-nfs-staff-m-voss-shop": "/tmp/~-shop",
        "/nfs/staff/m.vossberg/a": "/nfs/staff/m.vossberg/a",
        r"D:\Profiles\noor\a": r"~\a",
        "D--Profiles-noor-shop": "~-shop",
        "/app/a and src/app/a": "~/a and src/app/a",
        "/tmp/-home-ada-king-shop": "/tmp/~-shop",
    }.items(),
)
def test_an_unusual_home(text, shown):
    homes = Homes(["/nfs/staff/m.voss/", r"D:\Profiles\noor", "/app"], ["ada.king"])
    assert homes.hide(text) == shown


def test_a_long_escaped_path_does_not_stall_the_patterns():
    text = "/mnt/" + r"\u4e2d" * 2600 + " home"
    assert Homes(["/nfs/é"], ["mira"]).hide(text) == text
