// A trace as a tree of rows: its steps, what was said between them, and runs of quick reads.

import { folderName } from "../shared/format.js";
import { source } from "../shared/frame.js";

/**
 * @typedef {object} Row
 * @property {string} id
 * @property {string} step A step's kind; or "message", "say", "thinking", or "reads" for a run.
 * @property {number} start
 * @property {number | null} ms Null while it has no end.
 * @property {Row[]} children
 * @property {Row} [parent]
 * @property {string | null} [name]
 * @property {string | null} [label]
 * @property {string | null} [outcome] As in `steps`, but "invalid" for a refusal by the host.
 * @property {string | null} [gate]
 * @property {string | null} subagent
 * @property {import("../types.js").Agent} [agent]
 * @property {string[]} [marks]
 * @property {import("../types.js").Approval | null} [approval]
 * @property {number | null} [cost]
 * @property {import("../types.js").Finding[]} [findings]
 * @property {Row} [retry]
 * @property {Row} [retried]
 * @property {Span[]} [modelTime] When the model was working on it.
 *
 * @typedef {[from: number, to: number]} Span
 * @typedef {import("../types.js").Trace} Trace
 * @typedef {ReturnType<typeof responseRows>[number]} Response
 *
 * @typedef {object} Model Only what is in scope: the task, or one subagent and all below it.
 * @property {Trace} trace
 * @property {string | null} absent Why some or all of its content is missing.
 * @property {Row[]} roots
 * @property {Row[]} rows Depth first.
 * @property {Map<string, Row>} byId
 * @property {Row[]} agents The first is the one that the page is about.
 * @property {Response[]} responses
 * @property {number} start
 * @property {number} end
 */

const RUN_ON = 0.05;
const MOST_RUN_ON_MS = 60_000;
const SHORTEST_RUN = 3;
const FILE_NAME = /[\w.-]+\.[a-z]\w*(?= |$)/g;
const WRONG = new Set(["failed", "refused", "invalid"]);
const NOT_STEPS = new Set(["message", "say", "thinking", "reads"]);

/** A task is drawn even when its content cannot be fetched. @param {URLSearchParams} query */
export async function loadTask(query) {
  const [trace, story] = await Promise.all([
    source.trace(query),
    source.said(query).catch((error) => ({ said: [], absent: error.message })),
  ]);
  return { trace, said: story.said ?? [], absent: story.absent };
}

/** @param {Awaited<ReturnType<typeof loadTask>>} loaded @returns {Model} */
export function makeModel({ trace, said, absent }) {
  const steps = stepRows(trace);
  const scope = trace.subagent && steps.find((row) => row.subagent === trace.subagent);
  if (scope) scope.parent = undefined;
  const roots = scope ? [scope] : steps.filter((row) => !trace.subagent && !row.parent);
  const agents = depthFirst(roots).filter((row) => row.step === "agent");
  const spoken = Map.groupBy(said, (it) => it.subagent);
  const responses = Map.groupBy(responseRows(trace), (it) => it.agent);
  for (const row of agents) {
    addSaid(row, spoken.get(row.subagent) ?? []);
    addModelTime(row, responses.get(row.agent) ?? []);
    foldReads(row);
  }
  const rows = depthFirst(roots);
  let [start, end] = scope ? [scope.start, scope.start] : [0, trace.task.ms];
  for (const row of rows) {
    start = Math.min(start, row.start);
    end = Math.max(end, endOf(row));
  }
  // A step with no end runs on past everything else, even when it was the last thing to start.
  if (rows.some((row) => row.ms === null)) end += Math.min((end - start) * RUN_ON, MOST_RUN_ON_MS);
  return {
    trace,
    absent,
    roots,
    rows,
    byId: rows.reduce((byId, row) => byId.set(row.id, row), new Map()),
    agents,
    responses: agents.flatMap((row) => responses.get(row.agent) ?? []),
    start,
    end: Math.max(end, start + 1),
  };
}

/** @param {Trace} trace @returns {Row[]} */
function stepRows({ rows, agents, findings, retries }) {
  const found = Map.groupBy(findings, (it) => it.step);
  const path = [];
  const byId = new Map();
  for (const row of rows) {
    const [id, depth, number, step, name, label, start, ms, outcome, gate, marks, cost, approval] =
      row;
    const agent = agents[number];
    const parent = path[depth - 1];
    path[depth] = {
      id,
      step,
      name,
      label,
      start,
      ms,
      gate,
      marks,
      approval,
      agent,
      parent,
      outcome: marks?.includes("invalid") ? "invalid" : outcome,
      cost: step === "agent" ? agent.cost : cost,
      subagent: agent?.subagent ?? null,
      findings: found.get(id),
      children: [],
    };
    parent?.children.push(path[depth]);
    byId.set(id, path[depth]);
  }
  for (const [first, again] of Object.entries(retries)) {
    byId.get(first).retry = byId.get(again);
    byId.get(again).retried = byId.get(first);
  }
  return [...byId.values()];
}

/** @param {Trace} trace */
function responseRows({ responses, agents }) {
  return responses.map(([number, began, ended, size, isTurn, layers, missCost, isMiss]) => {
    return { agent: agents[number], began, ended, size, isTurn, layers, missCost, isMiss };
  });
}

/** @param {Row[]} roots */
function depthFirst(roots) {
  const [rows, stack] = [[], roots.toReversed()];
  while (stack.length) {
    rows.push(stack.pop());
    for (const child of rows.at(-1).children.toReversed()) stack.push(child);
  }
  return /** @type {Row[]} */ (rows);
}

/** @param {Row} parent An agent. @param {import("../types.js").Said[]} said */
function addSaid(parent, said) {
  const { agent, subagent } = parent;
  const rows = said.map(({ id, kind, head, start }) => {
    return { id, step: kind, label: head, start, ms: 0, agent, subagent, parent, children: [] };
  });
  // A client that gives a response one time wrote its words before its calls.
  const rank = (row) => (row.step === "message" ? 0 : isStep(row) ? 2 : 1);
  parent.children = [...parent.children, ...rows].sort(
    (one, other) => one.start - other.start || rank(one) - rank(other),
  );
}

/**
 * Each call gets the part of a response that led up to it.
 * @param {Row} agent
 * @param {Response[]} responses
 */
function addModelTime(agent, responses) {
  const timed = responses.filter((it) => !it.isTurn);
  agent.modelTime = timed.map(({ began, ended }) => [began, ended]);
  let [next, since] = [0, -Infinity];
  for (const call of agent.children.filter((row) => row.step === "tool")) {
    while (timed[next]?.began < call.start) next += 1;
    const { began, ended } = timed[next - 1] ?? {};
    if (ended > since) call.modelTime = [[Math.max(began, since), Math.min(ended, call.start)]];
    since = call.start;
  }
}

/** @param {Row} parent An agent. */
function foldReads(parent) {
  const isRead = (row) => row.marks?.includes("read") && !row.children.length && !row.findings;
  const [children, run] = [[], []];
  function endRun() {
    const reads = run.splice(0, run.findLastIndex(isRead) + 1);
    children.push(...(reads.filter(isRead).length < SHORTEST_RUN ? reads : [runRow(reads)]));
    children.push(...run.splice(0));
  }
  for (const row of parent.children) {
    if (isRead(row) || (row.step === "thinking" && run.length)) {
      run.push(row);
      continue;
    }
    if (run.length) endRun();
    children.push(row);
  }
  endRun();
  parent.children = children;
}

/** @param {Row[]} children @returns {Row} */
function runRow(children) {
  const [{ id, start, agent, subagent, parent }] = children;
  const reads = children.filter(isStep);
  const fileRead = (read) => read.label?.match(FILE_NAME)?.at(-1) ?? shortLabel(read);
  const row = {
    ...{ id: `reads-${id}`, step: "reads", start, agent, subagent, parent, children },
    name: `${reads.length} reads`,
    label: [...new Set(reads.slice(0, 12).map(fileRead))].join(", "),
    ms: reads.reduce((end, read) => Math.max(end, endOf(read)), start) - start,
    marks: reads.some(isCritical) ? ["critical"] : [],
    modelTime: reads.flatMap((read) => read.modelTime ?? []),
  };
  for (const child of children) child.parent = row;
  return row;
}

/** @param {{start: number, ms: number | null}} timed */
export const endOf = ({ start, ms }) => start + (ms ?? 0);

/** Whether it is a row of the `steps` table. @param {{step: string}} row */
export const isStep = (row) => !NOT_STEPS.has(row.step);

/** A path is shortened to its file's name. @param {Row} row */
export const shortLabel = ({ label }) => (label && !/\s/.test(label) ? folderName(label) : label);

/** @param {Row} row */
export const isCritical = (row) => row.marks?.includes("critical");

/** @param {Row} row */
export const hidesFailure = (row) => row.findings?.some(({ kind }) => kind === "hidden_failure");

/** @param {Row} row */
export const wentWrong = (row) => WRONG.has(row.outcome);

/** A gate's denial and the call that it stopped are one event. @param {Row} row */
export const blockedCall = (row) =>
  row.step === "gate" && wentWrong(row) && row.parent?.step === "tool" ? row.parent : null;

/** @param {Row} row */
export const ancestors = (row) => {
  const above = [];
  for (let it = row.parent; it; it = it.parent) above.push(it);
  return above;
};

/** An agent's first row from a moment on, or else its last. @param {Model} model */
export function rowAt({ agents }, subagent, ms) {
  const agent = agents.find((row) => row.subagent === subagent);
  const rows = agent?.children.filter((row) => row.step !== "thinking") ?? [];
  return rows.find((row) => row.start >= ms) ?? rows.at(-1) ?? agent;
}

/** The last thing that its agent said, or was told, before a call. @param {Row} row */
export function saidBefore(row) {
  const agent = ancestors(row).find((above) => above.step === "agent");
  return agent?.children.findLast(
    (it) => ["say", "message"].includes(it.step) && it.start <= row.start,
  );
}

/** @param {import("../types.js").Agent} agent */
export const agentName = (agent) =>
  agent.agent_type ?? (agent.subagent ? "Subagent" : "Main agent");

const PLAIN_NAMES = {
  compact: "Compaction",
  verdict: "Verdict",
  message: "Owner",
  say: "Said",
  thinking: "Thought",
};

/** @param {Row} row */
export function rowName(row) {
  if (row.step === "agent") return agentName(row.agent);
  if (row.step === "message" && row.name === "hook") return "Stop hook";
  return PLAIN_NAMES[row.step] ?? row.name ?? row.gate ?? row.step;
}
