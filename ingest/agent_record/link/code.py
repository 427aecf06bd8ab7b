"""Ties tasks to code: the files that they changed, their commits and their pull requests."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from agent_record.facts import Call, PullRequest, Result, Thread
from agent_record.link.agents import Use
from agent_record.link.rows import ChangeRow, CommitRow, PullRequestRow, SessionRows
from agent_record.link.tasks import Task, Tasks, Work
from agent_record.text.git_output import pull_request_in
from agent_record.text.paths import main_checkout, relative_to, within
from agent_record.times import to_iso

# Facts from before diffs were read show an edit only by its tool's name.
_EDITING = re.compile(r"(?i)edit|write|patch|replace")
_UNANSWERED = Result("", 0, "")
_MOVES_TO = re.compile(r"""(?:\bcd|\bgit\s+-C)\s+["']?([^\s"';&|]+)""")


def checkout(thread: Thread) -> str | None:
    return thread.checkout or (thread.project and main_checkout(thread.project))


def remote(thread: Thread, named: Mapping[str, int]) -> str | None:
    """The one that its transcript states; else where it most often published from its checkout."""
    return thread.remote or max(sorted(named), key=named.__getitem__, default=None)


def remotes_named(uses: Iterable[Use], thread: Thread) -> Counter[str]:
    return Counter(
        name
        for use in uses
        if use.result and (name := _remote_in(use.result)) and _ran_at_home(use.call, thread)
    )


def _remote_in(result: Result) -> str | None:
    pull = result.pull_request and pull_request_in(result.pull_request)
    return pull[1] if pull else result.remote


def _ran_at_home(call: Call, thread: Thread) -> bool:
    if call.shell and not call.detail:  # shared without its command, which may have moved
        return False
    folder = call.cwd or thread.project
    for moved in _MOVES_TO.findall(call.detail or ""):
        folder = within(folder, moved)
    return relative_to(folder or "", thread.worktree or thread.project) is not None


def branch(task: Task) -> str | None:
    """The one that it ended on, if that is known, since work often begins by making a branch."""
    own, thread = task.own, task.own.agent.thread
    if own.responses and (moved_to := own.responses[-1][1].branch):
        return moved_to
    uses = (use for use in reversed(own.uses) if use.result and use.result.branch)
    last = next((use.result for use in uses if _ran_at_home(use.call, thread)), None)
    return last.branch if last else None


def add_rows(rows: SessionRows, tasks: Tasks, thread: Thread) -> None:
    top = thread.worktree or thread.project
    pulls: dict[str, PullRequestRow] = {}
    for task in tasks.tasks:
        for work in task.works:
            for use in work.uses:
                _add_use(rows, pulls, work, task, use, top)
    for place, fact in enumerate(tasks.root.thread.facts if tasks.tasks else ()):
        if type(fact) is PullRequest and fact.url and fact.url not in pulls:
            task_id, at = tasks.running_at(fact.at, place).id, to_iso(fact.at)
            pulls[fact.url] = PullRequestRow(tasks.root.root, None, task_id, None, at, fact.url)
    rows.pull_requests += pulls.values()


def _add_use(
    rows: SessionRows,
    pulls: dict[str, PullRequestRow],
    work: Work,
    task: Task,
    use: Use,
    top: str | None,
) -> None:
    call, agent, result = use.call, work.agent, use.result or _UNANSWERED
    paths = result.edits or call.edits or _edited_by_name(call)
    paths = paths if use.result and result.outcome == "ok" else ()
    hashes: list[str | None] = [*result.commits.split()] if result.commits else []
    # A transcript that is saved by a commit's hook ends before that call's result.
    if not hashes and result.outcome == "ok" and (call.git or call.git_nested):
        hashes = [None] if "commit" in f"{call.git} {call.git_nested}".split() else []
    if not (paths or hashes or result.pull_request):
        return
    step = agent.root, agent.name, task.id, agent.step_id(call.key), to_iso(call.at)
    folder = call.cwd or agent.thread.project or top
    for path in dict.fromkeys(within(folder, each) for each in paths):
        rows.changes.append(ChangeRow(*step, relative_to(path, top) or path))
    rows.commits += [CommitRow(*step, each) for each in hashes]
    if url := result.pull_request:
        pulls.setdefault(url, PullRequestRow(*step, url))


def _edited_by_name(call: Call) -> tuple[str, ...]:
    is_old = call.input_hash is None
    return (call.target,) if is_old and call.target and _EDITING.search(call.name) else ()
