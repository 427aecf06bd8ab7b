"""From code to task, against a real repository that is not where the sessions ran."""

import os
import subprocess

import pytest
from datasette.utils import tilde_encode

from agent_record.text.git_output import remote_name
from tests.content.support import ask, ran
from tests.support import ClaudeSession, ingest_home, rows, run

ROUNDING = (
    "def total(items):\n    cents = sum(item.cents for item in items)\n    return cents / 100\n"
)
PULL = "https://github.com/acme/shop/pull/7"


class Work:
    def __init__(self, folder, home):
        self.repo, self.db, self.home = folder / "clone", folder / "record.db", home
        self.repo.mkdir()
        self.git("init", "-q", "-b", "main")
        self.session = ClaudeSession(home)
        self.commit("Start", {"README.md": "A shop that sells things.\n"})

    def git(self, *words):
        when = f"@{self.session.at // 1000} +0000" if words[0] != "init" else ""
        who = {"NAME": "Dev", "EMAIL": "dev@example.com", "DATE": when}
        given = {f"GIT_{role}_{key}": who[key] for role in ("AUTHOR", "COMMITTER") for key in who}
        done = subprocess.run(
            ["git", *words],
            cwd=self.repo,
            env=os.environ | given,
            capture_output=True,
            text=True,
            check=True,
        )
        return done.stdout.strip()

    def commit(self, subject, files):
        for name, text in files.items():
            (self.repo / name).parent.mkdir(exist_ok=True)
            (self.repo / name).write_text(text)
        self.git("add", "-A")
        self.git("commit", "-q", "-m", subject)
        return self.git("rev-parse", "HEAD")

    def task(self, prompt, path=None, text=None, session=None):
        session = session or self.session
        session.at += 600_000
        session.prompt(prompt)
        if path:
            session.result(session.call("Write", file_path=path, content=text), "Written.")
        session.say("Done.")

    def why(self, asked, *options):
        run("ingest", self.home, "--db", self.db, *options)
        found = ask(self.db, "why", asked, "--repo", self.repo)
        self.summary, self.rows = found["summary"], found["rows"]
        return [(row["prompt"], row["evidence"]) for row in self.rows]


@pytest.fixture
def work(tmp_path, home):
    return Work(tmp_path, home)


def test_the_task_that_committed_comes_before_the_one_that_wrote(work):
    work.task("Round totals.", "/home/dev/shop/src/cart.py", ROUNDING)
    work.session.prompt("no, in cents")
    work.session.say("Done.")
    work.task("Save that.")
    call = work.session.call(command="git commit -F message.txt")
    commit = work.commit("Round", {"src/cart.py": ROUNDING})
    work.session.result(call, f"[main {commit[:7]}] Round\n 1 file changed")
    found = [("Save that.", "hash"), ("Round totals.", "lines")]
    assert work.why("HEAD") == work.why(f"https://github.com/acme/shop/commit/{commit}") == found
    wrote = work.rows[1]
    assert (wrote["corrections"], wrote["cost"] > 0) == ("no, in cents", True)
    assert wrote["link"].endswith(f"task={wrote['task']}&view=changes&select={wrote['step']}")
    assert ask(work.db, "why", commit[:9], "--repo", work.home)["rows"][0]["evidence"] == "hash"


def test_a_rebased_commit_is_found_by_its_subject(work):
    work.task("Save that.")
    ran(work.session, """git commit -qm 'Round the cart'\\''s totals to cents'""", "")
    work.session.at += 86_400_000
    work.commit("Round the cart's totals to cents (#7)", {"src/cart.py": ROUNDING})
    assert work.why("HEAD") == [("Save that.", "message")]


def test_with_no_good_evidence_there_are_no_rows(work):
    work.task("Round totals.", "/home/dev/shop/src/cart.py", ROUNDING)
    ran(work.session, "git commit -qm wip", "")
    work.commit("First", {"src/cart.py": ROUNDING})
    work.session.at += 86_400_000
    copied = ROUNDING.replace("def total(items)", "def by_hand(items)")
    work.commit("wip", {"src/cart.py": ROUNDING + copied, "src/tax.py": "RATE_IN_PERCENT = 20\n"})
    work.task("Too late.", "/home/dev/shop/src/tax.py", "RATE_IN_PERCENT = 20\n")
    assert work.why("HEAD") == work.why("HEAD~2") == work.why("nowhere.py") == []


def test_a_file_written_by_a_command_counts(work):
    work.task("Round totals.")
    ran(work.session, f"cat > src/cart.py <<'END'\n{ROUNDING}END", "")
    work.commit("By hand", {"src/cart.py": ROUNDING})
    assert work.why("HEAD") == [("Round totals.", "lines")]


def test_without_content_it_uses_the_path_and_says_so(work):
    work.task("Round totals.", "/home/dev/shop/src/cart.py", ROUNDING)
    work.commit("By hand", {"src/cart.py": ROUNDING})
    assert work.why("HEAD", "--no-content") == [("Round totals.", "path")]
    assert "No content" in work.summary


def test_a_line_leads_to_the_task_that_wrote_it(work):
    tax, discount = "RATE_IN_PERCENT = 20\n", "DISCOUNT_IN_PERCENT = 5\n"
    work.task("Add tax.", "/home/dev/shop/src/cart.py", tax)
    work.task("Round totals.", "/home/dev/shop/.claude/worktrees/fix/src/cart.py", ROUNDING)
    work.commit("Both", {"src/cart.py": tax + ROUNDING})
    work.git("mv", "src/cart.py", "src/basket.py")
    work.commit("Rename", {})
    work.task("Add a discount.", "/home/dev/shop/src/basket.py", discount)
    (work.repo / "src/basket.py").write_text(discount + tax + ROUNDING)
    firsts = [work.why(f"src/basket.py:{line}")[0][0] for line in (1, 2, 4)]
    assert firsts == ["Add a discount.", "Add tax.", "Round totals."]
    past = run("why", "src/basket.py:9", "--repo", work.repo, "--db", work.db)
    assert (past.exit_code, "It has 5 lines" in past.stderr) == (1, True)


def test_a_place_may_be_written_as_tools_print_it(work):
    work.task("Round totals.", "/home/dev/shop/src/cart.py", ROUNDING)
    work.commit("Round", {"src/cart.py": ROUNDING})
    for place in (":2:17", ":2:17:", ":2:", "#L2"):
        assert work.why(f"src/cart.py{place}") == [("Round totals.", "lines")]
    assert work.why("src") == work.why("src/") == work.why(".") == [("Round totals.", "path")]


def test_what_cannot_be_meant_is_not_taken_for_a_file_that_no_task_edited(work):
    work.task("Look.")
    assert not work.why("HAED") and "no commit or file here" in work.summary
    for asked, said in (("README.md:1-2", "range of lines"), ("READ.md:1", "no file READ.md")):
        refused = run("why", asked, "--repo", work.repo, "--db", work.db)
        assert (refused.exit_code, said in refused.stderr) == (1, True)


def test_a_link_spells_the_record_as_datasette_does(work):
    work.db = work.db.with_name("team.2026 ~é+.db")
    work.task("Describe it.", "/home/dev/shop/README.md", "A shop.\n")
    work.why("README.md")
    assert f"/{tilde_encode(work.db.stem)}/trace?" in work.rows[0]["link"]


@pytest.mark.parametrize("url", ["file:///Users/Mira/repos/shop.git", "https://github.com/.git"])
def test_a_scheme_is_never_taken_for_a_host(url):
    assert remote_name(url) is None


def test_a_file_is_told_from_its_namesakes(work):
    work.commit("More", {"src/README.md": "Source.\n"})
    work.task("Describe the shop.", "/home/dev/shop/README.md", "A shop.\n")
    work.task("Describe the source.", "/home/dev/shop/src/README.md", "Source.\n")
    blog = ClaudeSession(work.home, "blog")
    blog.prompt("Start a blog.", cwd="/home/dev/blog")
    for name in ("README.md", "post.md", "feed.xml"):
        blog.result(blog.call("Write", file_path=f"/home/dev/blog/{name}", content="Hello\n"))
    assert work.why("README.md") == [("Describe the shop.", "path")]
    assert ask(work.db, "why", "README.md", "--repo", work.repo / "src")["rows"][0]["prompt"] == (
        "Describe the source."
    )


def test_a_pull_request_has_the_tasks_on_its_branch(work):
    def on(branch, prompt):
        work.session.prompt(prompt, gitBranch="main")
        work.session.line("assistant", message={"id": work.session.next_id("msg_"), "content": [
            {"type": "text", "text": "Done."}]}, gitBranch=branch)  # fmt: skip

    on("main", "Look around.")
    on("rounding", "Round totals.")
    work.task("Open it.")
    ran(work.session, "git push && gh pr create --fill", f"To github.com:acme/shop.git\n{PULL}\n")
    ran(work.session, "git commit -am Fix", "[rounding 1234abc] Fix")
    assert work.why(f"{PULL}/files") == [("Open it.", "link"), ("Round totals.", "link")]
    assert work.why(f"{PULL}0") == []


def test_a_pull_request_in_another_repository_has_no_claim_on_this_ones_branch(work):
    upstream = "https://github.com/python/cpython/pull/9"
    for prompt in ("Round totals.", "Fix it upstream."):
        work.session.prompt(prompt, gitBranch="rounding")
        work.session.say("Done.")
    ran(work.session, "cd ../cpython && gh pr create --fill", upstream)
    assert work.why(upstream) == [("Fix it upstream.", "link")]


@pytest.mark.parametrize("name", ["--output=written", "-L1,1:1", "--help", "HEAD --output=written"])
def test_git_is_only_read_and_takes_no_name_as_an_option(name, work):
    work.task("Look.")
    work.git("config", "diff.external", "touch written")
    work.git("config", "core.fsmonitor", "touch written")
    files = {path: path.read_bytes() for path in work.repo.rglob("*") if path.is_file()}
    ingest_home(work.home, work.db)
    for asked in (name, "HEAD", "README.md:1"):
        result = run("why", "--repo", work.repo, "--db", work.db, "--", asked)
        assert "0 tasks" in result.stdout or "no_such_line" in result.stderr
    assert {path: path.read_bytes() for path in work.repo.rglob("*") if path.is_file()} == files


def test_checkouts_worktrees_and_teammates_are_one_repository(work, tmp_path):
    work.git("remote", "add", "origin", "https://ann:hunter2@github.com/Acme/shop.git")
    work.git("worktree", "add", "-q", str(tmp_path / "fix"))
    (tmp_path / "fix" / "src").mkdir()
    folders = [
        str(tmp_path / "fix" / "src"),
        "/Users/bo/store",
        "/Users/bo/store",
        "/Users/bo/blog",
    ]
    for number, folder in enumerate(folders):
        session = ClaudeSession(work.home, str(number))
        session.prompt("Edit.", cwd=folder)
        path = f"{folder.removesuffix('/src')}/src/cart.py"
        session.result(session.call("Write", file_path=path, content="x"))
        if number in (2, 3):
            call = session.next_id("toolu_")
            push = "git push" if number == 2 else "cd ../store && git push"
            use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": push}}
            session.line(
                "assistant", message={"id": session.next_id("msg_"), "content": [use]}, cwd=folder
            )
            session.result(call, "To github.com:acme/shop.git")
        ingest_home(work.home, work.db)
    assert rows(work.db, "select repository, count(*) from tasks group by 1") == [
        ("/Users/bo/blog", 1), ("github.com/acme/shop", 3),
    ]  # fmt: skip
    assert rows(work.db, "select distinct path from changes") == [("src/cart.py",)]
