// The timeline's facets, counted from its rows.

import { facetGroup } from "../shared/facets.js";
import { agentName, blockedCall, isStep } from "./model.js";
import { eachOnce, FILTERS, filtered } from "./outline.js";

const TITLES = {
  outcome: "Outcome",
  step: "Step",
  name: "Tool",
  subagent: "Subagent",
  gate: "Gate",
};
const SHOWN = { outcome: 4, step: 2, name: 2, subagent: 1, gate: 2 };

/**
 * @param {import("./model.js").Row[]} rows
 * @param {import("../types.js").Agent[]} agents
 * @param {URLSearchParams} query
 */
export function traceFacets(rows, agents, query) {
  const labels = new Map(
    agents.map((agent) => {
      const which = agent.title ?? agent.subagent?.slice(0, 8);
      return [agent.subagent, `${agentName(agent)}: ${which}`];
    }),
  );
  const steps = rows.filter(isStep);
  return FILTERS.map((name) => {
    const active = query.get(name);
    // A block that a gate owns up to is listed under the gate, and not also under its hook.
    const isListed = (row) =>
      row[name] && (name !== "gate" || row.gate === active || !row.children.some(blockedCall));
    const listed = filtered(steps, query, name).filter(isListed);
    const values = [...Map.groupBy(listed, (row) => row[name])]
      .map(([value, its]) => ({
        value,
        count: eachOnce(its).length,
        label: name === "subagent" ? labels.get(value) : null,
      }))
      .sort((one, other) => other.count - one.count);
    const group = { name, title: TITLES[name], values, active, shown: SHOWN[name] };
    return (values.length || active) && facetGroup(group);
  });
}
