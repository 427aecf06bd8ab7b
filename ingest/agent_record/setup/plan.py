"""Works out all that setup will change, before it changes anything."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from agent_record.errors import UserError, as_user_error
from agent_record.readers.plugins import formats
from agent_record.setup import changes, command, state
from agent_record.setup.changes import Change
from agent_record.setup.clients import Client, clients, found_clients
from agent_record.setup.schedule import schedulers
from agent_record.setup.state import Choices
from agent_record.setup.unattended import Share
from agent_record.share.options import HOLDS
from agent_record.sync.discover import usual_places

SKILL = Path(__file__).with_name("SKILL.md")
_NO_CLIENT = "No client was found, so Claude Code is set up. Run setup again for others."
_SIGNATURE = "`agent-record setup` wrote this file"


class Plan:
    def __init__(self) -> None:
        self.changes: list[Change] = []
        self.errors: list[UserError] = []  # each leaves out one part, and the rest goes ahead
        self.notes: list[str] = []

    def add(self, part: Callable[..., list[Change]], *arguments: Any) -> bool:
        """Whether that part changes anything."""
        try:
            planned = part(*arguments)
        except (UserError, OSError) as error:
            self.errors.append(as_user_error(error))
            return False
        self.changes += planned
        return bool(planned)

    def carry_out(self) -> list[Exception]:
        """Returns what failed. One change does not need another."""
        failures: list[Exception] = []
        for change in self.changes:
            try:
                change.make()
            except (UserError, OSError) as error:
                failures.append(error)
        return failures


def installing(db: Path, share: Share | None, *, schedules: bool) -> Plan:
    plan = Plan()
    words = [*command.program(), *command.ingest(db, detaches=True)]
    if any("\n" in word for word in words):
        raise UserError("bad_path", "A hook cannot name a path with a line break.", "Rename it.")
    if not (found := found_clients()):
        found = clients()[:1]
        plan.notes.append(_NO_CLIENT)
    for client in found:
        if plan.add(client.hook.plan, words, f"{client.name}'s hook") and client.note:
            plan.notes.append(client.note)
    _add_skills(plan, found, SKILL.read_text("utf-8"))
    before = state.load(db, Choices)
    is_scheduled = _add_schedule(plan, db) if schedules else bool(before and before.is_scheduled)
    shared = share._asdict() if share else before and before.share
    choices = Choices(is_scheduled, _variables_that_move_transcripts(), shared or None, time.time())
    if share:
        _note_snapshot_left(plan, before, share.snapshot)
        what = f"Keep a snapshot of {', '.join(share.projects)} in {share.snapshot}"
        what += f", with {HOLDS[share.text]}"
        plan.changes.append(Change(what, lambda: os.makedirs(share.folder, exist_ok=True)))
    if not before or before._replace(ran=choices.ran, share_error=None) != choices:
        what = f"Note these choices in {state.path_of(db, Choices)}"
        plan.changes.append(Change(what, lambda: state.save(db, choices)))
    return plan


def removing(db: Path, *, schedules: bool) -> Plan:
    state.restore_environment(db)  # which may have moved a client's folder
    plan = Plan()
    for client in clients():
        plan.add(client.hook.plan, None, f"{client.name}'s hook")
    _add_skills(plan, clients(), None)
    for scheduler in schedulers() if schedules else ():
        plan.add(scheduler.plan, None)
    _note_snapshot_left(plan, state.load(db, Choices), None)
    plan.add(changes.own_file, state.path_of(db, Choices), None, "setup's choices", 0)
    return plan


def _note_snapshot_left(plan: Plan, before: Choices | None, kept: Path | None) -> None:
    if before and before.share and (left := Share(**before.share).snapshot) != kept:
        plan.notes.append(f"{left} stays as it is. Delete it to withdraw it.")


def _add_skills(plan: Plan, found: list[Client], text: str | None) -> None:
    for folder in dict.fromkeys(client.skills.resolve() for client in found):
        path = folder / "agent-record/SKILL.md"
        if _SIGNATURE in (changes.read(path) or _SIGNATURE):
            above = 3 if folder.parent.name == ".agents" else 2
            plan.add(changes.own_file, path, text, "the skill", above)
        elif text:
            plan.notes.append(f"{path} is your own, and stays.")


def _add_schedule(plan: Plan, db: Path) -> bool:
    every = schedulers()
    if not (best := next((each for each in every if each.is_usable()), None)):
        names = " nor ".join(each.name for each in every)
        plan.notes.append(f"There is no hourly ingest, since neither {names} can be used here.")
        return False
    for scheduler in every:
        plan.add(scheduler.plan, db if scheduler is best else None)
    return True


def _variables_that_move_transcripts() -> dict[str, str]:
    """Those that are set, of the ones that any format asks for."""
    asked = _AskedFor(os.environ)
    list(usual_places(Path.home(), formats().values(), asked))
    return {name: asked[name] for name in sorted(asked.names & asked.keys())}


class _AskedFor(dict[str, str]):
    names: frozenset[str] = frozenset()

    def get(self, name: str, default: Any = None) -> Any:
        self.names |= {name}
        return super().get(name, default)
