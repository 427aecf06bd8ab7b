// Long text, drawn folded: output, diffs and a call's arguments.

import { copyButton } from "../shared/copy.js";
import { el } from "../shared/dom.js";
import { count, plural } from "../shared/format.js";
import { plainButton } from "./controls.js";
import { markedWords } from "./find.js";

const WORTH_FOLDING = 8;
const LONGEST_LINE = 400;
const OPEN_DEPTH = 3;
const MANY_ENTRIES = 20;
const FAILING = /^\s*(--- )?(FAIL|FAILED|ERROR|error(\[\w+\])?:|panic:|E {3}|✗|×)/;

/**
 * The first and last pieces, and those that hold a word being searched for. The rest open on a click.
 * @template Piece
 * @param {Piece[]} pieces
 * @param {{head: number, tail: number, text: (piece: Piece) => string, draw: (piece: Piece) => Node | string}} how
 */
export function folded(pieces, { head, tail, text, draw }) {
  const words = markedWords();
  const isFound = (piece) => words.some((word) => text(piece).toLowerCase().includes(word));
  const [drawn, hidden] = [[], []];
  function closeFold() {
    const inside = hidden.splice(0);
    const open = () => button.replaceWith(el("span.unfolded", null, inside.map(draw)));
    const button = plainButton(`Show ${count(inside.length)} more lines`, open);
    button.classList.add("fold");
    drawn.push(inside.length < WORTH_FOLDING ? inside.map(draw) : button);
  }
  for (const [index, piece] of pieces.entries()) {
    const isHidden = index >= head && index < pieces.length - tail && !isFound(piece);
    if (!isHidden && hidden.length) closeFold();
    if (isHidden) hidden.push(piece);
    else drawn.push(draw(piece));
  }
  closeFold();
  return drawn;
}

/** @param {string} text @param {string} [style] */
export function textBlock(text, style = "plain") {
  // One line of minified JSON folds as many.
  const lines = text.trimEnd().match(new RegExp(`[^\n]{1,${LONGEST_LINE}}\n?|\n`, "gu")) ?? [];
  const draw = (line) => (FAILING.test(line) ? el("span.failing", null, line) : line);
  return el(`pre.text.${style}`, null, folded(lines, { head: 10, tail: 20, text: String, draw }));
}

/** @param {string} title @param {string} text What Copy takes. @param {...import("../shared/dom.js").Child} content */
export function titled(title, text, ...content) {
  const head = el(
    "div.block-head",
    null,
    el("h3", null, title),
    copyButton("Copy", () => text),
  );
  return el("section.block", null, head, content);
}

/** A JSON value, with each list and object a branch that folds. @param {unknown} value */
export function valueTree(value, depth = 0) {
  if (typeof value === "string" && (value.includes("\n") || value.length > LONGEST_LINE)) {
    return textBlock(value);
  }
  if (!isBranch(value)) {
    return el(
      `code.${typeof value}`,
      null,
      (typeof value === "string" && value) || JSON.stringify(value),
    );
  }
  function entry([key, inner]) {
    const name = el("span.name", null, key);
    if (!isBranch(inner)) return el("li", null, name, " ", valueTree(inner, depth + 1));
    const size = Object.keys(inner).length;
    const what = el("span.muted", null, plural(size, Array.isArray(inner) ? "item" : "field"));
    const branch = el("details", null, el("summary", null, name, " ", what));
    const fill = () => branch.childElementCount < 2 && branch.append(valueTree(inner, depth + 1));
    branch.addEventListener("toggle", fill);
    branch.open = depth < OPEN_DEPTH && size <= MANY_ENTRIES;
    if (branch.open) fill();
    return el("li", null, branch);
  }
  return el("ul.tree", null, Object.entries(value).map(entry));
}

const isBranch = (value) => value instanceof Object && Object.keys(value).length > 0;
