// Matches in content. They come after the rest, since content has no index.

import { el, redraw, withCode } from "../shared/dom.js";
import { source } from "../shared/frame.js";
import { changed } from "../shared/links.js";
import { hitList } from "./hits.js";

/** A section that fills itself in once. @param {URLSearchParams} query @param {string} text */
export function contentSection(query, text) {
  const found = el("div", null, el("p.muted", null, "Searching…"));
  const note = (text) => el("p.muted", null, withCode(text));

  /** @param {import("../types.js").ContentHits} answer */
  function draw({ hits = [], has_more, ran_out_of_time, absent }) {
    const more = el("a.button.more", { href: changed({ rows: hits.length * 4 }) }, "Show more");
    const late = "Only the newest content was searched. Set dates, or run `agent-record grep`.";
    redraw(
      found,
      hits.length ? hitList(hits, text) : note(absent ?? "None holds this exact text."),
      has_more && more,
      ran_out_of_time && note(late),
    );
  }
  source.grep(query).then(draw, (error) => draw({ absent: error.message }));
  const title = el("h2", null, "In output, diffs and what agents said");
  return el("section", { "data-section": "content" }, title, found);
}
