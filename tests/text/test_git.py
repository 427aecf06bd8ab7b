import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_record.text.git import git_subcommands

CASE = Path(__file__).parents[1] / "recordings/cases/git-commands/expected.json"


def found(command):
    """As `direct / nested`."""
    direct, nested = git_subcommands(command)
    return f"{direct or ''} / {nested or ''}".strip(" ").removesuffix("/").strip()


def recorded_examples():
    transcript = next(CASE.parent.glob(".claude/projects/*/*.jsonl"))
    checks = json.loads(CASE.read_text())["checks"]
    for line in transcript.read_text().splitlines():
        for block in json.loads(line).get("message", {}).get("content", []):
            if isinstance(block, dict) and block["type"] == "tool_use":
                (check,) = (check for check in checks if block["id"] in check["sql"])
                yield block["input"]["command"], tuple(name or None for name in check["rows"][0])


@pytest.mark.parametrize(("command", "expected"), list(recorded_examples()))
def test_the_recorded_examples(command, expected):
    assert git_subcommands(command) == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        # Wrappers
        ("nohup git gc &", "gc"),
        ("time git status; time -p git log; /usr/bin/time -f %e git gc", "status log gc"),
        ("time { git fetch; git merge; }; time (git gc)", "fetch merge gc"),
        ("command git status; command -v git log; exec git push", "status push"),
        ("nice -n 5 ionice -c3 stdbuf -oL git gc", "gc"),
        ("git ls-files -z | xargs -0 -n 1 -I{} git blame {}", "ls-files blame"),
        ("xargs -I {} git -C {} pull; xargs -rn1 git rm; xargs grep git x", "pull rm"),
        ("sudo -Hu deploy -- env -i -u A B=1 timeout -k 5 -s KILL 1m git pull", "pull"),
        ("sudo -u git whoami; sudo apt install git curl", ""),
        ("flock -w 5 /tmp/lock git push; watch -n 2 git status", "push status"),
        (r"find . -name .git -execdir git pull \; -exec git gc \;", "pull gc"),
        ("! git diff --quiet; while git pull; do git gc; done", "diff pull gc"),
        ("ssh host 'git pull'; man git log", ""),
        # Spellings
        ("git.exe status; C:\\Git\\bin\\git.exe log", "status log"),
        ('"C:\\Program Files\\Git\\cmd\\git.exe" status', "status"),
        ("& 'C:\\Program Files\\Git\\cmd\\git.exe' status", "status"),
        ("'git' \"status\"; \\git log; \"$HOME/bin/git\" 'd'iff", "status log diff"),
        ("ls\n\\git log", "log"),
        ("git add .\r\ngit commit\r\n", "add commit"),
        ('git -C "my café" -c a.b="c d" -p --bare log', "log"),
        ("git -C$PWD --exec-path=/x --namespace n log", "log"),
        ("git 2>/dev/null status; >out git log; git <<< x apply", "status log apply"),
        ('git "$verb"; git --help log; git -C x; legit push; git-lfs pull', ""),
        ('MESSAGE="a b" git commit', "commit"),
        # Not commands
        ("for word in git status; do :; done; words=(git push); [ git = x ]", ""),
        ("case $1 in git) git status;; *) git log;; esac", "status log"),
        ("alias up='git pull'; echo \\; git push", ""),
        ("echo a#b; git status # it's; git push\ngit log", "status log"),
        # Nested
        ("sh -lc 'git fetch' && /bin/bash -e -o pipefail -c \"git merge\"", "/ fetch merge"),
        ("sudo bash -c 'sh -c \"git gc\"; git log' name 'git push'", "/ gc log"),
        ("bash -c $'git add .\\ngit commit'", "/ add commit"),
        ('bash -c "git show $(git rev-parse HEAD)"', "/ show rev-parse"),
        ("bash release.sh 'git push'", ""),
        ("eval git status; eval 'git log'; eval \"$(git config x)\"", "/ status log config"),
        ('powershell -Command "git status"; cmd /c git log', "/ status log"),
        ("diff <(git show a) <(git show b) > >(git apply)", "/ show show apply"),
        ("echo `git describe` `git log`", "/ describe log"),
        ('export A=$(git config a); [ -n "${B:-$(git log)}" ]', "/ config log"),
        ("for f in $(git ls-files); do git blame $f; done", "blame / ls-files"),
        ("function up { git pull; }; git status", "status / pull"),
        ('echo "\\$(git push)"', ""),
        # Here-documents
        ('cat <<E\ngit push\n$(git log) "`git tag`" \\`git gc\\`\nE\ngit add', "add / log tag"),
        ("cat <<'E'\n$(git log) `git tag`\nE", ""),
        ("cat <<-E | git apply && git add .\n\tgit push\n\tE\ngit commit", "apply add commit"),
        ("cat > a <<'E'; git add a\nit's\ngit push\nE\ngit commit", "add commit"),
        ("cat <<A\ngit push\nA\ncat <<B\ngit gc\nB\ngit status", "status"),
        ("git commit -F - <<E\ngit push", "commit"),
        ("bash <<'E'\ngit push\nE", ""),
        ("git commit -m \"$(cat <<'E'\nit's (a\ngit gc\nE\n)\" && git push", "commit push"),
        # What the parser gets wrong, and syntax errors
        ("a | b | c\ngit add . && git commit >log", "add commit"),
        ('git add . && echo "oops; git push', "add"),
        ("git status; fi; git log )", "status log"),
        ("git log --format=%h (x) && git diff", "log diff"),
        ("if git diff; then git add", "diff add"),
        ("git status &&", "status"),
    ],
)
def test_subcommands(command, expected):
    assert found(command) == expected
    assert found(f"(:)\n{command}") == expected, "through the parser, however plain"


@pytest.mark.parametrize(
    ("command", "direct", "nested"),
    [
        ("git commit -m @'\nDon't\ngit blame it\n'@\ngit push", "commit push", None),
        (
            'git commit -m @"\r\nOn "$(git branch)"\r\ngit gc\r\n"@; git push',
            "commit push",
            "branch",
        ),
        ('cd "C:\\dev\\"; git status; cd C:\\dev\\; git log', "status log", None),
        ("git `\n  -C C:\\dev `\n  fetch", "fetch", None),
        ('git commit -m "a `"b; git gc`" c"; git push', "commit push", None),
        (
            "$head = git rev-parse HEAD; if ($?) { git push } else { git stash }",
            "rev-parse push stash",
            None,
        ),
        ("<# git gc\ngit gc #> git status # it's clean\ngit log", "status log", None),
        ('& "C:\\Program Files\\Git\\cmd\\git.exe" status', "status", None),
        ("git branch | ForEach-Object { git log $_ }", "branch log", None),
    ],
)
def test_powershell(command, direct, nested):
    assert git_subcommands(command, is_powershell=True) == (direct, nested)


def test_a_here_string_gives_powershell_away():
    assert found("git commit -m @'\nDon't\ngit blame it\n'@\ngit push") == "commit push"


def flat(template, *parts):
    return template.format(*(p[0] for p in parts)), *(
        [name for part in parts for name in part[side]] for side in (1, 2)
    )


def nest(template, part, quote=str):
    return template.format(quote(part[0])), [], part[1] + part[2]


calls = st.builds(
    lambda wrapper, name, rest: (f"{wrapper}git {name}{rest}", [name], []),
    st.sampled_from(["", "A=1 ", "sudo -u git ", "timeout 5 ", "/usr/bin/"]),
    st.sampled_from(["add", "log", "rev-parse"]),
    st.sampled_from(["", " -m 'a; git gc'", ' "$x"', " 2>&1", " >out", " \\\n  -v"]),
)
decoys = st.sampled_from(["ls", "echo git gc", 'echo "git gc"']).map(lambda text: (text, [], []))
JOINS = ["{} && {}", "{}; {}", "{} | {}", "{}\n{}", "{} # git gc\n{}", "if {}; then {}; fi"]
JOINS += ["( {} ) || {{ {}; }}", "{}\ncat <<'E' >f\ngit gc\nE\n{}"]
scripts = st.recursive(
    calls | decoys,
    lambda inner: (
        st.builds(flat, st.sampled_from(JOINS), inner, inner)
        | st.builds(nest, st.sampled_from(['echo "$( {} )"', "f() {{ {}; }}"]), inner)
        | st.builds(nest, st.just("bash -c {}"), inner, st.just(shlex.quote))
    ),
    max_leaves=6,
)


@settings(max_examples=300)
@given(scripts)
def test_a_script_gives_the_calls_that_it_was_built_from(built):
    script, direct, nested = built
    got_direct, got_nested = ((names or "").split() for names in git_subcommands(script))
    assert got_direct == direct
    assert sorted(got_nested) == sorted(nested)


JUNK = [*"\"'`(){}[]<>|&;#$\\\n\0é\ud800\U0010ffff= ", "$(", "<<E", "\nE\n", "git ", "eval ", "if "]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(JUNK), max_size=40).map("".join))
def test_junk_never_hides_the_line_before_it(junk):
    assert found(f"git status\ntrue {junk}").startswith("status")


@pytest.mark.parametrize(
    "unit", ["$(git ", "(", ")", "a=(", "a|", "eval ", "sudo ", "find -exec ", "<<E ", "<<E;\nE\n"]
)
def test_a_command_built_to_be_slow_or_deep_is_survived(unit):
    assert found("git status\ntrue; " + unit * 50_000 + " git log").startswith("status")


def test_git_is_found_after_a_huge_here_document():
    document = "print('git push')\n" * 100_000
    assert found(f"cat >a.py <<'E'\n{document}E\ngit add a.py") == "add"


def test_the_parser_is_loaded_only_for_a_command_that_may_run_git():
    code = (
        "import sys; from agent_record.text.git import git_subcommands as find;"
        "find('ls .git github/'); print('tree_sitter' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
