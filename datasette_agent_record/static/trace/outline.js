// Which rows the timeline shows: what the filters leave, less what is folded, in the order asked.

import { ancestors, blockedCall, isStep } from "./model.js";

/**
 * @typedef {import("./model.js").Row} Row
 * @typedef {{row: Row, depth: number, hasChildren: boolean, isOpen: boolean}} Line
 */

export const FILTERS = ["outcome", "step", "name", "subagent", "gate"];
export const NO_FILTERS = Object.fromEntries([...FILTERS, "q"].map((name) => [name, null]));

/** @type {Record<string, (row: Row) => number | null | undefined>} */
const SORTS = { time: (row) => row.ms - (row.approval?.ms ?? 0), cost: (row) => row.cost };

/** @param {URLSearchParams} query */
export const isNarrowed = (query) => Object.keys(NO_FILTERS).some((name) => query.get(name));

/**
 * @param {Row[]} rows
 * @param {URLSearchParams} query
 * @param {string} [except] A filter to leave out, so that its facet can offer its other values.
 */
export function filtered(rows, query, except) {
  const tests = [...query].filter(([name]) => FILTERS.includes(name) && name !== except);
  const given = tests.filter(([, value]) => value);
  if (!given.length) return rows;
  return rows.filter((row) => isStep(row) && given.every(([name, value]) => row[name] === value));
}

/** Without the denials whose calls are there too. @param {Row[]} rows */
export function eachOnce(rows) {
  const stopped = new Set(rows.filter(blockedCall).map(blockedCall));
  if (!stopped.size) return rows;
  const present = new Set(rows.filter((row) => stopped.has(row)));
  return rows.filter((row) => !present.has(blockedCall(row)));
}

/** @param {URLSearchParams} query */
const toggledIn = (query) => new Set(query.get("toggled")?.split("_"));

/** `fold` says what is closed, and `toggled` lists the exceptions. @param {URLSearchParams} query */
export function openness(query) {
  const toggled = toggledIn(query);
  const fold = isNarrowed(query) ? "none" : query.get("fold");
  /** @param {Row} row */
  return (row) => {
    const isSubagent = row.step === "agent" && Boolean(row.parent);
    const isFolded = row.step === "reads" ? fold !== "none" : isSubagent && fold === "subagents";
    return isFolded === toggled.has(row.id);
  };
}

/** The change of address that opens or closes these rows. @param {URLSearchParams} query @param {Row[]} rows */
export function toggling(query, rows) {
  const toggled = toggledIn(query).symmetricDifference(new Set(rows.map((row) => row.id)));
  return { toggled: [...toggled].join("_") };
}

/**
 * @param {Row[]} rows All of them, depth first.
 * @param {Row[]} matches
 * @param {URLSearchParams} query
 * @returns {Line[]}
 */
export function toLines(rows, matches, query) {
  const isWanted = (row) => row.step !== "thinking" || query.get("q");
  const wanted = matches.filter(isWanted);
  const figure = Object.hasOwn(SORTS, query.get("sort")) && SORTS[query.get("sort")];
  if (figure) return ranked(wanted, figure);
  const kept = isNarrowed(query) && withContext(wanted, query);
  const isOpen = openness(query);
  const lines = [];
  /** For each row, the line that its children stand under, or null when they are hidden. */
  const holders = new Map();
  for (const row of rows) {
    const above = holders.get(row.parent);
    if (!(kept ? kept.has(row) : isWanted(row)) || above === null) {
      if (row.children.length) holders.set(row, above);
      continue;
    }
    if (above) above.hasChildren = true;
    const depth = above ? above.depth + 1 : 0;
    const line = { row, depth, hasChildren: false, isOpen: isOpen(row) };
    const isShown = !above || above.isOpen;
    if (isShown) lines.push(line);
    if (row.children.length) holders.set(row, isShown ? line : null);
  }
  return lines;
}

/** Matches keep their agents, and a gate its call and the retry. @param {Row[]} matches @param {URLSearchParams} query */
function withContext(matches, query) {
  const kept = new Set(matches);
  for (const row of matches) {
    const call = row.step === "gate" && row.parent?.step === "tool" ? row.parent : row;
    const related = [call, query.get("gate") && call.retry, ...call.children.filter(blockedCall)];
    const agents = ancestors(row).filter((above) => above.step === "agent");
    for (const other of [...related, ...agents]) if (other) kept.add(other);
  }
  return kept;
}

/** A subagent stands for the call that waited for it. @param {Row[]} rows @returns {Line[]} */
function ranked(rows, figure) {
  const waited = (row) => figure === SORTS.time && row.children.some((it) => it.step === "agent");
  return rows
    .filter((row) => (row.step === "tool" ? !waited(row) : row.step === "agent" && row.parent))
    .sort((one, other) => (figure(other) ?? 0) - (figure(one) ?? 0))
    .map((row) => ({ row, depth: 0, hasChildren: false, isOpen: true }));
}
