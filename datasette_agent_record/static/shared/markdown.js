// Draws the tree that text/markdown.py makes. Data may come from a file, so nothing in it is trusted.

import { el } from "./dom.js";

/** @typedef {string | [string, ...any[]]} MarkdownNode */

const TAGS = new Set(
  "p pre code em strong s ul li blockquote br hr table thead tbody tr th td".split(" "),
);

/** @param {MarkdownNode[]} tree */
export const markdown = (tree) => el("div.markdown", null, tree.map(node));

/** @param {MarkdownNode} given @returns {import("./dom.js").Child} */
function node(given) {
  if (typeof given === "string") return given;
  const [tag, ...rest] = given;
  const inside = (from = 0) => rest.slice(from).map(node);
  if (tag === "ol") return el("ol", { start: rest[0] }, inside(1));
  if (tag === "a") {
    const href = /^(https?:\/\/|mailto:)/i.test(rest[0]) ? rest[0] : null;
    return el("a", { href, rel: "noopener noreferrer nofollow" }, inside(1));
  }
  // Not a heading of the page, whose outline a transcript must not change.
  if (/^h[1-6]$/.test(tag)) return el("p.heading", null, inside());
  if (tag === "pre" || tag === "table") return el(tag, { tabindex: 0 }, inside());
  return el(/** @type {"span"} */ (TAGS.has(tag) ? tag : "span"), null, inside());
}
