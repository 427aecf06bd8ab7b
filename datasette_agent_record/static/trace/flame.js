// The cost as a flame graph: the task, its agents, their causes, and the steps under those.

import { el, percent, styled } from "../shared/dom.js";
import { dollars } from "../shared/format.js";
import { go, inPlace } from "./address.js";
import { roughly } from "./axis.js";
import { agentName, rowAt, rowName, shortLabel } from "./model.js";
import { rowLink } from "./rows.js";

const NARROWEST = 0.002;
const LABELLED = 0.025;

/**
 * @typedef {object} Frame
 * @property {string} key Names it in the address.
 * @property {string} label
 * @property {number} cost
 * @property {string} style
 * @property {Frame[]} children
 * @property {import("./model.js").Row} [row] Where a frame with no children leads.
 */

/** @param {{cost?: number | null}[]} parts */
export const totalCost = (parts) => parts.reduce((sum, { cost }) => sum + (cost ?? 0), 0);

/** @param {number} part @param {number} whole */
export const share = (part, whole) => `${Math.round((100 * part) / whole) || "<1"}%`;

/** @template {{cost?: number | null}} Part @param {Part[]} parts */
export const dearestFirst = (parts) =>
  parts.filter(({ cost }) => cost > 0).sort((one, other) => other.cost - one.cost);

/** @param {import("./model.js").Model} model */
export function costsInScope({ trace, agents }) {
  const inScope = new Set(agents.map((row) => row.subagent));
  return trace.costs.filter(({ subagent }) => !trace.subagent || inScope.has(subagent));
}

/** @param {import("./model.js").Model} model @returns {Frame} */
export function costFrames(model) {
  const calls = Map.groupBy(
    model.rows.filter((row) => row.step === "tool"),
    (row) => row.subagent,
  );
  const responses = Map.groupBy(model.responses, ({ agent }) => agent.subagent);
  const agents = new Map(model.agents.map((row) => [row.subagent, row]));
  const costs = costsInScope(model);
  const children = [...Map.groupBy(costs, ({ subagent }) => subagent)].map(([subagent, its]) => {
    const row = agents.get(subagent);
    const key = row?.id ?? subagent;
    /** @type {Record<string, () => Frame[]>} */
    const below = {
      result: () => toolFrames(key, calls.get(subagent) ?? []),
      cache_miss: () => missFrames(model, responses.get(subagent) ?? []),
    };
    const causes = its.map(({ cause, title, cost }) => {
      const children = dearestFirst(below[cause]?.() ?? []);
      return { key: `${key}_${cause}`, label: title, cost, style: `cause-${cause}`, children, row };
    });
    const label = row
      ? (subagent && row.agent.title) || agentName(row.agent)
      : "The client’s helper";
    const style = subagent ? "subagents" : "model";
    return { key, label, cost: totalCost(its), style, children: dearestFirst(causes) };
  });
  const label = model.trace.subagent ? "With its subagents" : "Whole task";
  return {
    key: "",
    label,
    cost: totalCost(costs),
    style: "whole",
    children: dearestFirst(children),
  };
}

/** @param {string} agent @param {import("./model.js").Row[]} calls @returns {Frame[]} */
function toolFrames(agent, calls) {
  const style = "cause-result";
  return [...Map.groupBy(dearestFirst(calls), rowName)].map(([name, rows]) => {
    const children = rows.map((row) => {
      return {
        key: row.id,
        label: shortLabel(row) ?? name,
        cost: row.cost,
        style,
        children: [],
        row,
      };
    });
    return { key: `${agent}_tool_${name}`, label: name, cost: totalCost(rows), style, children };
  });
}

/** @param {import("./model.js").Model} model @param {import("./model.js").Response[]} responses @returns {Frame[]} */
function missFrames(model, responses) {
  return responses
    .filter(({ missCost }) => missCost > 0)
    .map(({ agent, began, missCost }) => ({
      key: `miss_${began}`,
      label: `At ${roughly(began)}`,
      cost: missCost,
      style: "cause-cache_miss",
      children: [],
      row: rowAt(model, agent.subagent, began),
    }));
}

/** The frames from the root to the one with this key. @param {Frame} frame @returns {Frame[] | null} */
function pathTo(frame, key) {
  if (frame.key === key) return [frame];
  const below = frame.children.map((child) => pathTo(child, key)).find(Boolean);
  return below ? [frame, ...below] : null;
}

/**
 * A frame with children widens to fill the graph. One without selects its step.
 * @param {import("./model.js").Model} model
 * @param {Frame} root
 * @param {string | null} focus
 */
export function flameGraph(model, root, focus) {
  const path = pathTo(root, focus) ?? [root];
  const whole = path.at(-1).cost;
  /** @type {HTMLElement[][]} */
  const levels = path.map(() => []);
  /** @param {Frame} frame */
  function place(frame, level, left, width) {
    const { key, label, cost, style, children, row } = frame;
    const changes = children.length || !row ? { focus: key } : { select: row.id };
    const title = `${label}: ${dollars(cost)}, ${share(cost, root.cost)}`;
    const attributes = {
      href: rowLink(model, { view: "cost", focus, ...changes }),
      title,
      "aria-label": title,
      "data-frame": key,
      onclick: inPlace(() => go(changes)),
    };
    const text = width > LABELLED && [el("span", null, label), el("b", null, dollars(cost))];
    levels[level] ??= [];
    levels[level].push(
      styled(el(`a.frame.${style}`, attributes, text), {
        left: percent(left),
        width: percent(width),
      }),
    );
  }
  /** @param {Frame} frame */
  function placeBelow({ children }, level, left) {
    for (const child of children.filter(({ cost }) => cost / whole >= NARROWEST)) {
      place(child, level, left, child.cost / whole);
      placeBelow(child, level + 1, left);
      left += child.cost / whole;
    }
  }
  for (const [level, frame] of path.entries()) place(frame, level, 0, 1);
  placeBelow(path.at(-1), path.length, 0);
  const rows = levels.map((frames) => el("div", null, frames));
  return el("div.flame", { role: "group", "aria-label": "Flame graph" }, rows);
}
