// Search results, with the words searched for marked.

import { el } from "../shared/dom.js";
import { shortId, time } from "../shared/format.js";
import { sessionLink, taskLink } from "../shared/links.js";

const LEAD = 60;
const LONGEST = 200;

/** @param {import("../types.js").Hit[]} hits @param {string} search */
export function hitList(hits, search) {
  const words = search.match(/[\p{L}\p{N}]+/gu) ?? [];
  words.sort((one, other) => other.length - one.length);
  const item = (hit) =>
    el(
      "li",
      null,
      el(
        "a.title",
        {
          href: taskLink(hit, {
            select: hit.step_id,
            at: hit.found_in === "prompt" && hit.at,
            mark: search,
          }),
        },
        el("span", null, marked(hit.excerpt, words)),
      ),
      el(
        "div.facts",
        null,
        el("span.badge", null, hit.found_in),
        time(hit.at, "day"),
        el("a", { href: sessionLink(hit.session) }, `Session ${shortId(hit.session)}`),
      ),
    );
  return el("ul.hits", null, hits.map(item));
}

/** A long text is cut around the longest word. @param {string} text @param {string[]} words */
function marked(text, words) {
  const starting = (some) => new RegExp(`(?<![a-z0-9])(${some.join("|") || "$^"})`, "iu");
  const from =
    text.length > LONGEST ? Math.max(0, text.search(starting(words.slice(0, 1))) - LEAD) : 0;
  const parts = `${from ? "…" : ""}${text.slice(from, from + LONGEST)}`.split(starting(words));
  return parts.map((part, index) => (index % 2 ? el("mark", null, part) : part));
}
