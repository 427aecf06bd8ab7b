"""One session's threads as a snapshot carries them. Linked again, they give the same tasks."""

from xxhash import xxh32_intdigest

from agent_record.facts import (
    Call,
    Gate,
    PullRequest,
    Result,
    Shared,
    Spawn,
    Thread,
    Title,
    Verdict,
)
from agent_record.link import code
from agent_record.link.agents import Agent
from agent_record.link.subagents import build_tree
from agent_record.link.tasks import Tasks
from agent_record.readers.base import note_folder
from agent_record.share.commands import withhold_commands
from agent_record.share.excerpt import keep_tasks
from agent_record.share.levels import Texts
from agent_record.share.selection import Selection
from agent_record.store.families import Families
from agent_record.times import from_iso


def shared_threads(
    threads: list[Thread], families: Families, selection: Selection, texts: Texts
) -> list[Thread]:
    """`threads` hold only their own work, and the first is the root. They are changed in place."""
    session = threads[0].id
    for thread in threads:
        _forget_other_sessions(thread, families, selection)
        _number_inputs(thread)
    root, *below = (Agent(thread, session) for thread in threads)
    subagents = build_tree(root, [agent for agent in below if agent.is_read()])
    tasks = Tasks(root, subagents)
    # While an ingest runs, the facts can hold tasks that the tables, and so the choice, lack.
    chosen, held = selection.tasks.get(session, set()), {task.id for task in tasks.tasks}
    if not held <= chosen:
        if held.isdisjoint(chosen):
            return []
        ended = from_iso(selection.ends[session])
        below = keep_tasks(tasks, below, chosen, ended)
    if session in selection.elsewhere:  # a client repeats its note of the other project's
        root.thread.facts = [fact for fact in root.thread.facts if type(fact) is not PullRequest]
    if session in selection.untitled or not held <= chosen:
        root.thread.title = None
    uses = (use for agent in (root, *subagents) for use in agent.uses)
    root.thread.remote = code.remote(root.thread, code.remotes_named(uses, root.thread))
    _forget_unshown_text(tasks, below, chosen)

    if texts.level != "full":
        for agent in (root, *below):
            withhold_commands(agent.thread)

    # How much of these goes depends on the row that they make, and not on their type alone.
    openings = [(each.prompt, each.prompt.text) for each in tasks.messages if each.kind == "task"]
    titles = [(agent.thread, agent.title()) for agent in subagents if not _ran_in_shell(agent)]
    agents = [root, *below]
    facts = (fact for agent in agents for fact in agent.thread.facts)
    allows = [(each, each.reason) for each in facts if type(each) is Gate and each.allowed]
    for agent in agents:
        thread = agent.thread
        thread.facts = [fact for fact in thread.facts if type(fact) is not Title]
        thread.inherited &= {fact.key for fact in thread.facts}
        texts.restrict(thread)
        for fact in thread.facts:
            texts.restrict(fact)
    for prompt, text in openings:
        prompt.text = texts.shown(Shared.HEADING, text)
    for gate, reason in allows:
        gate.reason = texts.shown(Shared.BODY, reason)
    if texts.level != "full":  # a title may have come from the call's detail
        for thread, title in titles:
            thread.title = texts.shown(Shared.HEADING, title)
    return [agent.thread for agent in agents if agent.thread != Thread(agent.thread.id)]


def _ran_in_shell(agent: Agent) -> bool:
    return bool(agent.started_by and agent.started_by.call.shell)


def _number_inputs(thread: Thread) -> None:
    """A hash would confirm a guess at a command or a password. Link needs only which are equal,
    and the key of the first call that had an input is the same in every snapshot."""
    firsts: dict[int, int] = {}
    for fact in thread.facts:
        if type(fact) is Call and fact.input_hash is not None:
            fact.input_hash = firsts.setdefault(fact.input_hash, xxh32_intdigest(fact.key.encode()))


def _forget_other_sessions(thread: Thread, families: Families, selection: Selection) -> None:
    def is_foreign(other: str | None) -> bool:
        return other is not None and families.root(other) != families.root(thread.id)

    if thread.continues not in selection.tasks or thread.id not in selection.tasks:
        thread.continues = None
    if is_foreign(thread.presumed_parent):
        thread.presumed_parent = None
    thread.facts = [
        fact for fact in thread.facts if not (type(fact) is Spawn and is_foreign(fact.child))
    ]


def _forget_unshown_text(tasks: Tasks, below: list[Agent], chosen: set[str]) -> None:
    """Facts hold text that fills no column, such as injected instructions and passing remarks."""
    root = tasks.root
    linked = [agent for agent in below if agent in tasks.task_of_agent]
    shown = {message.prompt.text for message in tasks.messages}
    shown.update(task.reply for task in tasks.tasks if task.id in chosen)
    shown.update(text for each in linked for text in (each.brief(), each.report(), each.error))
    types = {agent.agent_type for agent in linked}
    described = root.thread.client or linked
    for agent in (root, *below):
        thread = agent.thread
        if not (agent in linked or (agent is root and described)):
            thread.title = thread.project = thread.branch = thread.agent_type = None
        elif agent is not root and root.thread.client and root.thread.project:
            note_folder(thread.facts, thread.project, root.thread.project)  # for a later --project
            thread.project = None
        for _, line in agent.conversation:
            line.text = line.text if line.text in shown else None
        for spawn in agent.spawns:
            spawn.error = spawn.error if spawn.error in shown else None
            spawn.agent_type = spawn.agent_type if spawn.agent_type in types else None
        if not (tasks.tasks and thread.client):
            for event in thread.facts:
                if isinstance(event, Gate | Verdict):
                    event.repo = None
                if type(event) is Gate:
                    event.reason = None
        _forget_unshown_of_calls(agent, types)


def _forget_unshown_of_calls(agent: Agent, types: set[str | None]) -> None:
    answers = set()
    for use in agent.uses:
        call, result = use.call, use.result
        call.agent_type = call.agent_type if call.agent_type in types else None
        if result is None or result.outcome != "ok":
            call.skills = call.edits = ()
        if result:
            answers.add(id(result))
            result.target = None if call.target else result.target
    for fact in agent.thread.facts:
        if type(fact) is Result:
            fact.remote = None  # the thread has the one that counts
            if id(fact) not in answers:
                fact.target = fact.commits = fact.pull_request = None
            if id(fact) not in answers or fact.outcome == "ok":
                fact.error = fact.code = fact.gate = None
