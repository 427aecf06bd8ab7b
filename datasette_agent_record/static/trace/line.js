// One line of the waterfall. Kind and outcome each have a shape or a word, never a colour alone.

import { el, percent, styled } from "../shared/dom.js";
import { dollars, duration, plural } from "../shared/format.js";
import { endOf, hidesFailure, isCritical, isStep, rowName, wentWrong } from "./model.js";

const SPANS = new Set(["agent", "tool", "reads"]);
const DEEPEST_INDENT = 12;
const ROUNDING = 1e-6;
const FINEST_GAP = 0.0005;
export const SKILL_LOADS = {
  model: "loaded by the model",
  user: "typed by the owner",
  read: "read as a file",
  preload: "preloaded",
};

/** @typedef {import("./model.js").Row} Row */

/** @param {Row} row */
export const isSpan = (row) => SPANS.has(row.step);

/** @param {Row} row */
export function kindClasses(row) {
  const owner = row.step === "agent" && row.subagent ? ".sub" : "";
  return `${row.step}${owner}${wentWrong(row) ? `.${row.outcome}` : ""}`;
}

/** What a row's badges say, as style, words and explanation. @param {Row} row @returns {string[][]} */
function notices(row) {
  const errors = row.step === "agent" && row.agent.failed_calls;
  const word = row.gate && row.outcome === "refused" ? "blocked" : row.outcome;
  const waited = row.findings?.some(({ kind }) => kind === "approval_wait");
  return [
    wentWrong(row) && [row.step === "agent" ? `${row.outcome}.solid` : row.outcome, word],
    hidesFailure(row) && [
      "failed",
      "hidden failure",
      "It ended ok, but its output reports failure",
    ],
    row.ms === null && ["plain", "no end", "Running, or never finished"],
    errors && !wentWrong(row) && row.ms !== null && ["plain", plural(errors, "tool error")],
    row.retried && ["plain", "retry"],
    waited && ["refused", `waited ${duration(row.approval.ms)}`, "For someone to approve it"],
  ].filter(Boolean);
}

/** @param {Row} row */
export const badges = (row) =>
  notices(row).map(([style, text, title]) => el(`span.badge.${style}`, { title }, text));

/** @param {Row} row */
export const rowLabel = (row) => (row.step === "skill" && SKILL_LOADS[row.label]) || row.label;

/** What stands at a line's end. @param {Row} row @param {string | null} [sort] */
export function rowFigure(row, sort) {
  if (sort === "cost") return dollars(row.cost);
  // A probable wait is the call's whole time, so how long it ran is not known.
  if (row.ms === null || row.approval?.is_probable) return "";
  if (isSpan(row)) return duration(row.ms - (row.approval?.ms ?? 0));
  if (row.step === "message") return row.name.replace("_", "-");
  return row.step === "skill" || row.step === "gate" ? row.step : "";
}

/** All the words that a row shows. @param {Row} row @param {string | null} [sort] */
export const rowWords = (row, sort) =>
  [rowName(row), rowLabel(row), ...notices(row).map(([, text]) => text), rowFigure(row, sort)].join(
    "\n",
  );

/** The attribute by which scripts, and the views, find a row. @param {Row} row */
export const idAttribute = (row) => (isStep(row) ? "data-step" : `data-${row.step}`);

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
  el("div.track", null, el("i"), el("i.model-time"), el("i.approval")),
);

/** @param {import("./outline.js").Line} line @param {string | null} sort @returns {import("./patch.js").Part} */
export function linePart(line, sort) {
  const { row, depth, hasChildren, isOpen } = line;
  const key = [row.id, depth, hasChildren, isOpen, isCritical(row), rowWords(row, sort)];
  return [key.join(), () => lineElement(line, sort)];
}

/** @param {import("./outline.js").Line} line @param {string | null} sort */
function lineElement({ row, depth, hasChildren, isOpen }, sort) {
  const element = /** @type {HTMLElement} */ (BLANK.cloneNode(true));
  element.id = `row-${row.id}`;
  element.className = `line ${kindClasses(row).replaceAll(".", " ")}`;
  element.classList.toggle("critical", Boolean(isCritical(row)));
  element.setAttribute(idAttribute(row), row.id);
  element.setAttribute("aria-level", String(depth + 1));
  if (hasChildren) element.setAttribute("aria-expanded", String(isOpen));

  const who = styled(element.querySelector("div"), { "--depth": Math.min(depth, DEEPEST_INDENT) });
  const what = who.querySelector("span");
  what.firstChild.textContent = rowName(row);
  what.title = what.lastChild.textContent = rowLabel(row) ?? "";
  who.lastChild.textContent = rowFigure(row, sort);
  what.after(...badges(row));
  const span = row.ms === null ? "span open" : "span";
  marksOf(element)[0].className = isSpan(row) ? span : "glyph";
  return element;
}

/** @param {HTMLElement} element */
const marksOf = (element) => /** @type {HTMLElement[]} */ ([...element.lastElementChild.children]);

/** @param {HTMLElement} element @param {Row} row @param {import("./scale.js").View} view */
export function placeMarks(element, row, view) {
  const [{ style }, model, approval] = marksOf(element);
  const from = view.x(row.start);
  const to = row.ms === null ? Math.max(1, from) : view.x(endOf(row));
  const [left, right] = [Math.max(from, 0), Math.min(to, 1)];
  style.visibility = left > right + ROUNDING ? "hidden" : "";
  style.left = percent(Math.min(left, 1));
  if (isSpan(row)) style.width = percent(Math.max(right - left, 0));
  cutTo(model, row.modelTime, view);
  cutTo(approval, row.approval && [[row.approval.start, endOf(row.approval)]], view);
}

/**
 * One element as wide as the track draws any number of spans.
 * @param {HTMLElement} element
 * @param {import("./model.js").Span[] | undefined} spans
 * @param {import("./scale.js").View} view
 */
function cutTo(element, spans, view) {
  const edges = [];
  for (const span of spans ?? []) {
    const [left, right] = [Math.max(view.x(span[0]), 0), Math.min(view.x(span[1]), 1)];
    if (left >= right) continue;
    if (left - edges.at(-1)?.[1] < FINEST_GAP) edges.at(-1)[1] = Math.max(right, edges.at(-1)[1]);
    else edges.push([left, right]);
  }
  const corners = edges
    .map((edge) => edge.map(percent))
    .map(([left, right]) => `${left} 100%, ${left} 0, ${right} 0, ${right} 100%`);
  element.hidden = !edges.length;
  if (edges.length) element.style.clipPath = `polygon(${corners.join()})`;
}
