"""Finds the tasks that a session did outside the projects that were chosen."""

import posixpath
import re
from collections.abc import Iterable
from functools import cache

from agent_record.facts import AnyFact, Call, Prompt, Thread
from agent_record.link.agents import Agent
from agent_record.link.subagents import build_tree
from agent_record.link.tasks import Tasks, Work
from agent_record.store.forgotten import Forgotten
from agent_record.text.homes import Homes
from agent_record.text.paths import plain_path, within

_TEMPORARY = re.compile(r"(?:/private)?/(?:tmp|var/(?:tmp|folders))/|.*/appdata/local/temp/", re.I)
_WORKTREES = (".worktrees", "-worktrees", "_worktrees", "__worktrees")  # kept beside a checkout


class Bounds:
    """An agent is outside while it is in any other folder, or uses another project's file."""

    def __init__(
        self, chosen: Iterable[str], known: Iterable[str], forgotten: Forgotten, homes: Homes
    ) -> None:
        self._chosen, self._known = set(map(plain_path, chosen)), set(map(plain_path, known))
        self._chosen |= {f"{path}{ending}" for path in self._chosen for ending in _WORKTREES}
        self._forgotten = forgotten
        self._above = {folder for path in self._chosen for folder in _upwards(path)[1:]}
        # A project takes in those below it, but a home folder does not.
        self._wide = {path for path in self._chosen if homes.hide(path) not in ("~", "")}
        self._in_temporary = any(_TEMPORARY.match(f"{path}/") for path in self._chosen)
        self._project_of = cache(self._find_project)

    def tasks_outside(self, threads: list[Thread]) -> set[str]:
        """`threads` are one session's, and the first is the root."""
        if not any(self._strays(each, each.facts) for each in threads):
            return set()
        root, *below = (Agent(thread, threads[0].id) for thread in threads)
        tasks = Tasks(root, build_tree(root, [agent for agent in below if agent.is_read()]))
        return {
            task.id
            for task in tasks.tasks
            for work in task.works
            if self._strays(work.agent.thread, _facts_of(work))
        }

    def _strays(self, thread: Thread, facts: Iterable[AnyFact]) -> bool:
        for fact in facts:
            if type(fact) is Prompt or type(fact) is Call:
                folder = fact.cwd or thread.project
                if folder and not self._is_inside(plain_path(folder)):
                    return True
            for file in filter(None, (fact.target, *fact.edits) if type(fact) is Call else ()):
                project = self._project_of(posixpath.dirname(plain_path(within(folder, file))))
                if project is not None and project not in self._chosen:
                    return True
        return False

    def _is_inside(self, folder: str) -> bool:
        if (project := self._project_of(folder)) is not None:
            return project in self._chosen
        return bool(_TEMPORARY.match(f"{folder}/")) and not self._in_temporary

    def _find_project(self, folder: str) -> str | None:
        """A session in /tmp, ~/.claude or above a chosen project does not make that a project."""
        folders = _upwards(folder)
        if chosen := self._wide.intersection(folders):
            return min(chosen)
        for each in folders:
            is_known = each in self._known or self._forgotten.has("project", each)
            is_place = each in self._above or _TEMPORARY.fullmatch(f"{each}/")
            if each in self._chosen or (
                is_known and not is_place and not posixpath.basename(each).startswith(".")
            ):
                return each
        return None


def _upwards(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:length]) for length in range(len(parts), 0, -1)]


def _facts_of(work: Work) -> list[AnyFact]:
    return [*(use.call for use in work.uses), *(line for _, line in work.conversation)]
