// One line of the waterfall. Kind and outcome each have a shape or a word, never a colour alone.

import { el, percent, styled } from "../shared/dom.js";
import { duration, plural } from "../shared/format.js";
import { isProblem, rowName } from "./model.js";

const SPANS = new Set(["agent", "tool"]);
const DEEPEST_INDENT = 12;
const ROUNDING = 1e-6;
export const SKILL_LOADS = {
  model: "loaded by the model",
  user: "typed by the owner",
  read: "read as a file",
  preload: "preloaded",
};

/** @param {import("./model.js").Row} row */
export const isSpan = (row) => SPANS.has(row.step);

/** @param {import("./model.js").Row} row */
export function kindClasses(row) {
  const owner = row.step === "agent" && row.subagent ? ".sub" : "";
  return `${row.step}${owner}${isProblem(row) ? `.${row.outcome}` : ""}`;
}

/** @param {import("./model.js").Row} row */
export function outcomeBadge(row) {
  if (isProblem(row)) {
    const word = row.gate && row.outcome === "refused" ? "blocked" : row.outcome;
    return el(`span.badge.${row.outcome}${row.step === "agent" ? ".solid" : ""}`, null, word);
  }
  if (row.ms === null) return el("span.badge", { title: "Running, or never finished" }, "no end");
  const errors = row.step === "agent" && row.agent.failed_calls;
  return errors && el("span.badge", null, plural(errors, "tool error"));
}

/** Two lines with the same key look the same. @param {import("./model.js").Line} line */
export function lineKey({ row, depth, hasChildren, isOpen }) {
  const errors = row.step === "agent" && row.agent.failed_calls;
  return [
    row.id,
    depth,
    hasChildren,
    isOpen,
    rowName(row),
    row.label,
    row.ms,
    row.outcome,
    row.gate,
    errors,
  ].join();
}

/** @param {HTMLElement} element */
const markOf = (element) => /** @type {HTMLElement} */ (element.lastChild.lastChild);

// Copying this is several times quicker than building each of a thousand lines.
const BLANK = el(
  "div",
  { role: "treeitem", "aria-selected": false },
  el(
    "div.who",
    null,
    el("i.twisty"),
    el("i.glyph"),
    el("span.what", null, el("b"), " ", el("span.label")),
    el("span.ms"),
  ),
  el("div.track", null, el("i")),
);

/** @param {import("./model.js").Line} line */
export function lineElement({ row, depth, hasChildren, isOpen }) {
  const element = /** @type {HTMLElement} */ (BLANK.cloneNode(true));
  element.id = `row-${row.id}`;
  element.className = `line ${kindClasses(row).replaceAll(".", " ")}`;
  element.setAttribute(row.step === "message" ? "data-message" : "data-step", row.id);
  element.setAttribute("aria-level", String(depth + 1));
  if (hasChildren) element.setAttribute("aria-expanded", String(isOpen));

  const who = styled(element.querySelector("div"), { "--depth": Math.min(depth, DEEPEST_INDENT) });
  const ms = who.lastChild;
  const what = who.querySelector("span");
  what.firstChild.textContent = rowName(row);
  what.title = what.lastChild.textContent = label(row) ?? "";
  ms.textContent = (isSpan(row) ? row.ms !== null && duration(row.ms) : kindWord(row)) || "";
  const badge = outcomeBadge(row);
  if (badge) ms.before(badge);
  const span = row.ms === null ? "span open" : "span";
  markOf(element).className = isSpan(row) ? span : "glyph";
  return element;
}

/** @param {import("./model.js").Row} row */
const label = (row) => (row.step === "skill" && SKILL_LOADS[row.label]) || row.label;

/** @param {import("./model.js").Row} row */
function kindWord(row) {
  if (row.step === "message") return row.name.replace("_", "-");
  return (row.step === "skill" || row.step === "gate") && row.step;
}

/**
 * @param {HTMLElement} element
 * @param {import("./model.js").Row} row
 * @param {import("./scale.js").View} view
 */
export function placeMark(element, row, view) {
  const { style } = markOf(element);
  const from = view.x(row.start);
  const to = row.ms === null ? Math.max(1, from) : view.x(row.start + row.ms);
  const [left, right] = [Math.max(from, 0), Math.min(to, 1)];
  style.visibility = left > right + ROUNDING ? "hidden" : "";
  style.left = percent(Math.min(left, 1));
  if (isSpan(row)) style.width = percent(Math.max(right - left, 0));
}
