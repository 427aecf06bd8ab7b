// What the transcripts lack. Only a gap that changes a figure stands outside the fold, unless
// the figure says so itself, with a ≥.

import { disclosure, el } from "./dom.js";
import { count, plural } from "./format.js";

/** @param {import("../types.js").Gap[]} gaps */
export function gapNotes(gaps) {
  const prominent = gaps.filter((gap) => gap.changes_figures && gap.kind !== "output_floor");
  const minor = gaps.filter((gap) => !prominent.includes(gap));
  const more = `${plural(minor.length, "note")} on what the transcripts lack`;
  return el(
    "div.gaps",
    null,
    prominent.length && el("ul.prominent", null, prominent.map(note)),
    minor.length && disclosure("gaps", more, el("ul", null, minor.map(note))),
  );
}

/** @param {import("../types.js").Gap} gap */
function note(gap) {
  return el(
    "li",
    { "data-gap": gap.kind, title: gap.example },
    el("strong", null, gap.missing),
    gap.count > 1 && ` (×${count(gap.count)})`,
    " ",
    gap.shown_instead,
  );
}
