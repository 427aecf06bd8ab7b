// A facet: values with counts, each a link that filters by it, or that lifts its filter.

import { disclosure, el, redraw } from "./dom.js";
import { count } from "./format.js";
import { changed } from "./links.js";

const FINDABLE = 12;
const MOST_FOUND = 40;

/**
 * @param {object} facet
 * @param {string} facet.name The URL parameter.
 * @param {string} facet.title
 * @param {import("../types.js").FacetValue[]} facet.values
 * @param {string | null} facet.active
 * @param {number} facet.shown How many values stand outside the fold.
 * @param {number} [facet.total] How many values there are, when some were left out.
 * @param {() => Promise<import("../types.js").FacetValue[]>} [facet.all] To find any one of them.
 */
export function facetGroup({ name, title, values, active, shown, total = values.length, all }) {
  const isChosen = ({ value, is_chosen = false }) => is_chosen || value === active;
  function item(each) {
    const { value, label, count: number } = each;
    const isActive = isChosen(each);
    const anchor = el(
      "a",
      {
        href: changed({ [name]: isActive ? null : value, rows: null }),
        title: isActive ? "Remove this filter" : [...new Set([label ?? value, value])].join("\n"),
        "aria-current": isActive ? "true" : null,
      },
      el("span.value", null, label ?? value),
      " ",
      el("span.count", null, count(number)),
    );
    return el("li", null, anchor);
  }

  // A filter must always be in sight, even one that matches nothing, so that it can be lifted.
  const fitting = values.length === shown + 1 ? shown + 1 : shown;
  const inSight = values.filter((each, rank) => rank < fitting || isChosen(each));
  if (active && !inSight.some(isChosen)) inSight.push({ value: active, count: 0 });
  const folded = values.filter((value) => !inSight.includes(value));
  const unlisted = total > values.length && `and ${count(total - values.length)} not listed`;
  const list = el("ul", null, folded.map(item), unlisted && el("li.muted", null, unlisted));
  const rest = () => (all && total > FINDABLE ? finder(title, list, all, item) : list);
  return el(
    "div.facet",
    { "data-facet": name, role: "group", "aria-label": title },
    el("h2", null, title),
    inSight.length ? el("ul", null, inSight.map(item)) : el("p.muted", null, "None"),
    folded.length && disclosure(`facet ${name}`, `${count(total - inSight.length)} more`, rest()),
  );
}

/** What was typed in each facet's box, which outlasts a live page's redrawing. */
const typed = new Map();

/** A box above `list` that replaces it with the values, of all there are, that hold some text. */
function finder(title, list, all, item) {
  const found = el("ul");
  let values;
  async function find() {
    typed.set(title, box.value);
    values ??= all();
    const every = await values;
    const text = box.value.trim().toLowerCase();
    const holds = ({ value, label }) => `${label} ${value}`.toLowerCase().includes(text);
    const hits = text ? every.filter(holds).slice(0, MOST_FOUND) : [];
    list.hidden = Boolean(text);
    redraw(found, hits.map(item), text && !hits.length && el("li.muted", null, "None"));
  }
  const label = `Find a ${title.toLowerCase()}`;
  const box = el("input", {
    type: "search",
    value: typed.get(title),
    placeholder: label,
    "aria-label": label,
    oninput: find,
  });
  if (box.value) find();
  return [box, found, list];
}
