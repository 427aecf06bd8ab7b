// The rows of queries/trace.sql, laid out from a task's published steps. Publishing them as well
// would double the site's size and the time to write it. A test holds the two to the same rows.

const when = (phase, step) => (event) => event.phase === phase && (!step || event.step === step);

/** @typedef {[name: string, fills: (event: {phase: string, step: string}) => boolean, field?: string]} Column */

/** @param {Column[1]} fills @param {...string} names @returns {Column[]} */
const each = (fills, ...names) => names.map((name) => [name, fills]);

/** Each column, the rows that fill it and any other name of its field. @type {Column[]} */
const COLUMNS = [
  ...each(() => true, "at", "session", "parent", "task", "seq", "step", "phase"),
  ...each(when("ended"), "ms", "outcome", "code", "error"),
  ["name", ({ step }) => step === "tool" || step === "skill"],
  ["call", (event) => event.step === "tool" || when("started", "skill")(event)],
  ["agentType", when("started", "agent"), "agent_type"],
  ["model", when("started", "agent")],
  ["target", when("started", "tool")],
  ...each(when("started"), "git", "how", "repo"),
  ["verdict", when("ended")],
  ["gate", when("started", "gate")],
  ["inputTokens", when("ended"), "input_tokens"],
  ["cacheReadTokens", when("ended"), "cache_read_tokens"],
  ["cacheWriteTokens", when("ended"), "cache_write_tokens"],
  ["outputTokens", when("ended"), "output_tokens"],
];

/**
 * @param {import("../types.js").Trace} trace
 * @param {Record<string, import("../types.js").Detail>} details
 */
export function traceRows({ task, agents, rows, subagent }, details) {
  const depths = new Map([[subagent ?? task.session, 0]]);
  const children = Map.groupBy(agents, (agent) => agent.parent);
  for (const [id, depth] of depths) {
    for (const child of children.get(id) ?? []) depths.set(child.subagent, depth + 1);
  }

  const events = rows.flatMap(([id, , number, step, name, , start, ms, outcome, gate]) => {
    const { subagent: own, parent, agent_type } = agents[number] ?? {};
    const session = own ?? task.session;
    if (step === "message" || !depths.has(session)) return [];
    const fields = { ...details[id], session, parent, agent_type, step, name, ms, outcome, gate };
    // On a tie, agents start first, outermost first, and end last, innermost first.
    function event(phase, since, written) {
      const at = new Date(Date.parse(task.at) + since).toISOString();
      const edge = step === "agent" ? (phase === "started" ? -1 : 1) : 0;
      const level = edge > 0 ? -depths.get(session) : depths.get(session);
      const order = [at, edge, level, session, written ?? -Infinity, phase === "ended"];
      return { ...fields, task: task.task, at, phase, order, seq: 0 };
    }
    const started = event("started", start, fields.start_order);
    return ms === null ? [started] : [started, event("ended", start + ms, fields.end_order)];
  });

  events.sort(({ order: one }, { order: other }) => {
    const at = one.findIndex((key, index) => key !== other[index]);
    return at < 0 ? 0 : one[at] < other[at] ? -1 : 1;
  });
  for (const own of Map.groupBy(events, (event) => event.session).values()) {
    for (const [index, event] of own.entries()) event.seq = index + 1;
  }
  const cells = (event) =>
    COLUMNS.map(([name, fills, field = name]) => (fills(event) ? (event[field] ?? null) : null));
  return { columns: COLUMNS.map(([name]) => name), rows: events.map(cells) };
}
