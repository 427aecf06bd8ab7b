"""Puts each subagent under the agent and the call that started it."""

from collections import defaultdict

from agent_record.facts import Spawn
from agent_record.link.agents import Agent, Use

Mention = tuple[Agent, Spawn]


def build_tree(root: Agent, subagents: list[Agent]) -> list[Agent]:
    """Link the subagents, and return them with each parent before its children."""
    if not subagents:
        return []
    agents = {agent.thread.id: agent for agent in (root, *subagents)}
    by_id: defaultdict[str, list[Mention]] = defaultdict(list)
    by_name: defaultdict[str, list[Mention]] = defaultdict(list)
    for agent in agents.values():
        for spawn in agent.spawns:
            if spawn.child:
                by_id[spawn.child].append((agent, spawn))
            elif spawn.name:
                by_name[spawn.name].append((agent, spawn))
    wanted = {each.thread.call for each in subagents}
    wanted.update(spawn.call for agent in agents.values() for spawn in agent.spawns)
    calls: defaultdict[str, list[tuple[Agent, Use]]] = defaultdict(list)
    for agent in agents.values():
        for use in agent.uses:
            if use.call.id in wanted:
                calls[use.call.id].append((agent, use))

    for agent in subagents:
        stated = agents.get(agent.thread.parent or agent.thread.presumed_parent or "")
        mentions = by_id[agent.thread.id] + _unambiguous(by_name[agent.thread.name or ""], stated)
        _link(agent, stated, [each for each in mentions if each[0] is not agent], calls)
    # A fork retells subagents whose calls belong to its original.
    own = [agent for agent in subagents if agent.started_by or not agent.thread.is_retold]
    return _parents_first(root, own)


def _unambiguous(mentions: list[Mention], parent: Agent | None) -> list[Mention]:
    mentions = [each for each in mentions if each[0] is parent] or mentions
    return mentions if len({spawn.call for _, spawn in mentions} - {None}) <= 1 else []


def _link(
    agent: Agent,
    stated: Agent | None,
    mentions: list[Mention],
    calls: dict[str, list[tuple[Agent, Use]]],
) -> None:
    began = agent.thread.at or 0
    clues = [(agent.thread.call, stated, began, "its metadata")] + [
        (spawn.call, by, spawn.at, "its id" if spawn.child else "its name or brief")
        for by, spawn in mentions
    ]
    agent.parent = stated or next((by for by, _ in mentions), None)
    for call, expected, at, clue in clues:
        found = calls.get(call or "", [])
        if found := [each for each in found if each[0] is expected] or found:
            # A short id can be used again; the call that counts is the last one before the clue.
            earlier = [each for each in found if each[1].call.at <= at]
            agent.parent, agent.started_by = earlier[-1] if earlier else found[0]
            agent.linked_by, agent.is_helper = clue, False
            break
    use = agent.started_by
    types = [agent.agent_type, use and use.call.agent_type, *(s.agent_type for _, s in mentions)]
    agent.agent_type = next((each for each in types if isinstance(each, str)), None)
    for _, spawn in mentions:
        if spawn.failed:
            agent.failed, agent.error = True, spawn.error
    if use and use.result and use.result.outcome != "ok":
        agent.failed, agent.error = True, use.result.error


def _parents_first(root: Agent, subagents: list[Agent]) -> list[Agent]:
    placed: dict[Agent, None] = {root: None}
    for agent in sorted(subagents, key=lambda each: (each.thread.at or 0, each.thread.id)):
        climbed: dict[Agent, None] = {}
        while agent not in placed and agent not in climbed:
            climbed[agent] = None
            agent.parent = agent.parent or root
            agent = agent.parent
        chain = list(climbed)
        for looped in chain[chain.index(agent) :] if agent in climbed else ():
            looped.parent, looped.started_by, looped.linked_by = root, None, None
            looped.agent_type, looped.failed, looped.error = looped.thread.agent_type, False, None
        placed.update(dict.fromkeys(reversed(chain)))
    return list(placed)[1:]
