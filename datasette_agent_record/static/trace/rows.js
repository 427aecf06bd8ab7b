// Rows outside the waterfall: one in a line, and finding one that is drawn.

import { el } from "../shared/dom.js";
import { time } from "../shared/format.js";
import { link } from "../shared/links.js";
import { badges, idAttribute, kindClasses, rowFigure, rowLabel } from "./line.js";
import { rowName } from "./model.js";

/** @typedef {import("./model.js").Row} Row */

/** @param {import("./model.js").Model} model @param {import("../shared/links.js").Parameters} more */
export function rowLink({ trace: { task, subagent } }, more) {
  const scope = subagent ? { session: subagent } : { session: task.session, task: task.task };
  return link("trace", { ...scope, ...more });
}

/** @param {import("../types.js").Trace} trace @param {Row} row @param {"clock" | "exact"} style */
export const timeOf = ({ task }, row, style) => time(Date.parse(task.at) + row.start, style);

/** @param {Row} row @param {string} [figure] */
export function rowSummary(row, figure = rowFigure(row)) {
  const label = rowLabel(row);
  return el(
    `span.who.${kindClasses(row)}`,
    null,
    el("i.glyph"),
    el(
      "span.what",
      { title: label },
      el("b", null, rowName(row)),
      " ",
      el("span.label", null, label),
    ),
    badges(row),
    el("span.ms", null, figure),
  );
}

/** The attributes of the element that stands for a row. @param {Row} row */
export const standsFor = (row) => ({ "data-row": row.id, [idAttribute(row)]: row.id });

/** @param {Element} within @param {string} id */
export const drawnRow = (within, id) => within.querySelector(`[data-row="${CSS.escape(id)}"]`);

/** @param {Element} within @param {string} id */
export const boxIn = (within, id) => drawnRow(within, id)?.getBoundingClientRect();

/** The first row that starts below a height, once that is within the view. @param {Element} within @param {number} y */
export function idIn(within, y) {
  if (within.getBoundingClientRect().top > y) return undefined;
  const rows = [...within.querySelectorAll("[data-row]")];
  return rows.find((it) => it.getBoundingClientRect().top > y)?.getAttribute("data-row");
}

/** @param {Element} within @param {Element | null} selected */
export function markSelected(within, selected) {
  for (const old of within.querySelectorAll("[data-row][aria-current]")) {
    old.removeAttribute("aria-current");
  }
  selected?.setAttribute("aria-current", "true");
}
