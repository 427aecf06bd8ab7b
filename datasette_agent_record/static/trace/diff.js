// One file's hunks, with line numbers, and the part of a changed line that differs.

import { el } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { folded } from "./text.js";

const HUNK = /^@@ (?:-(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? )?@@ ?(.*)/;
const KINDS = { "+": "added", "-": "removed", "\\": "hunk" };
const ALIKE = 0.3;

/**
 * @typedef {{kind: string, text: string, old?: number, new?: number, differs?: number[]}} DiffLine
 * @typedef {import("../types.js").FileDiff} FileDiff
 */

/** @param {string} diff @returns {DiffLine[]} */
function diffLines(diff) {
  const lines = [];
  let [before, after] = [Number.NaN, Number.NaN];
  for (const line of diff.replace(/\n$/, "").split("\n").slice(2)) {
    const header = HUNK.exec(line);
    const kind = KINDS[line[0]] ?? "same";
    if (header) {
      [before, after] = [Number(header[1]), Number(header[2])];
      if (lines.length) lines.push({ kind: "hunk", text: header[3] });
    } else if (/^([-+ \\]|$)/.test(line)) {
      const old = (kind === "same" || kind === "removed") && before++;
      const now = (kind === "same" || kind === "added") && after++;
      lines.push({ kind, text: line.slice(1), old, new: now });
    } else {
      // The middle of a long diff was cut out, so nothing after it can be numbered.
      [before, after] = [Number.NaN, Number.NaN];
      lines.push({ kind: "hunk", text: line });
    }
  }
  const shape = lines.map(({ kind }) => kind[0]).join("");
  for (const { index, 1: removed, 2: added } of shape.matchAll(/(r+)(a*)/g)) {
    if (removed.length !== added.length) continue;
    for (let at = index; at < index + added.length; at++)
      compare(lines[at], lines[at + added.length]);
  }
  return lines;
}

/** @param {DiffLine} removed @param {DiffLine} added */
function compare(removed, added) {
  const [one, other] = [removed, added].map(({ text }) => text.match(/\w+|\s+|./gsu) ?? []);
  const shortest = Math.min(one.length, other.length);
  let [start, end] = [0, 0];
  while (start < shortest && one[start] === other[start]) start += 1;
  while (start + end < shortest && one.at(-1 - end) === other.at(-1 - end)) end += 1;
  const [head, tail] = [one.slice(0, start), one.slice(one.length - end)].map((it) => it.join(""));
  if ((head + tail).trim().length < ALIKE * added.text.trim().length) return;
  for (const line of [removed, added]) line.differs = [head.length, line.text.length - tail.length];
}

/** @param {DiffLine} line */
function lineElement({ kind, text, old, new: now, differs: [from, to] = [0, 0] }) {
  const changed = to > from && el("b", null, text.slice(from, to));
  // The numbers and the sign are drawn by CSS, so that a selection copies only the code.
  const attributes = { "data-old": old || null, "data-new": now || null };
  return el(
    `span.diff-line.${kind}`,
    null,
    el("i", attributes),
    el("code", null, text.slice(0, from), changed, text.slice(to)),
  );
}

/** @param {FileDiff} file */
export function diffBlock({ diff }) {
  const lines = diffLines(diff);
  const isNumbered = lines.some((line) => line.old || line.new);
  const drawn = folded(lines, { head: 50, tail: 10, text: (line) => line.text, draw: lineElement });
  return lines.length ? el(isNumbered ? "div.diff.numbered" : "div.diff", null, drawn) : null;
}

/** @param {{added: number, removed: number}} counts */
export const lineCounts = ({ added, removed }) =>
  el(
    "span.line-counts",
    null,
    added && el("span.added", null, `+${count(added)}`),
    removed && el("span.removed", null, `−${count(removed)}`),
  );

/** @param {FileDiff} file */
export const fileNote = ({ change }) => change && el("span.badge", null, change);
