// The overview's dates and facets, and the list of those in force.

import { el } from "../shared/dom.js";
import { facetGroup } from "../shared/facets.js";
import { folderName, shortId } from "../shared/format.js";
import { changed, link } from "../shared/links.js";
import { PROBLEMS } from "../shared/tasks.js";
import { DAY_MS, isoDay } from "./days.js";

/** @type {Record<string, {title: string, label?: (value: string) => string, always?: boolean}>} */
const FACETS = {
  problem: { title: "Problems", label: (value) => PROBLEMS[value]?.label },
  project: { title: "Project", label: folderName },
  session: { title: "Session", label: shortId, always: true },
  subagent: { title: "Subagent type", always: true },
  gate: { title: "Gate", always: true },
  client: { title: "Client" },
  host: { title: "Host" },
};
const OTHER_FILTERS = { q: "Search", since: "From", until: "To" };
const PERIODS = { "All time": null, Today: 1, "7 days": 7, "30 days": 30 };

/** @param {URLSearchParams} query @param {import("../types.js").Overview} overview */
export function facetColumn(query, { facets }) {
  return Object.entries(FACETS).map(([name, { title, label, always }]) => {
    const { values, count: total } = facets[name];
    const active = query.get(name);
    const labelled = values.map((each) => ({ ...each, label: each.label ?? label?.(each.value) }));
    const group = { name, title, values: labelled, active, shown: 5, total };
    return (always || active || total) && facetGroup(group);
  });
}

/** @param {URLSearchParams} query @param {import("../types.js").Overview} overview */
export function activeFilters(query, { facets }) {
  const chips = [...query].map(([name, value]) => {
    const title = Object.hasOwn(FACETS, name) ? FACETS[name].title : OTHER_FILTERS[name];
    if (!value || typeof title !== "string") return null;
    const known = facets[name]?.values.find((each) => each.value === value)?.label;
    const text = `${title}: ${known ?? FACETS[name]?.label?.(value) ?? value}`;
    const attributes = { href: changed({ [name]: null }), title: "Remove this filter" };
    return el("a.chip", attributes, el("span", null, text));
  });
  const clear = el("a", { href: link("overview") }, "Clear all");
  return chips.some(Boolean) && el("p.active-filters", null, chips, clear);
}

/** @param {URLSearchParams} query */
export function dateFilter(query) {
  const periods = Object.entries(PERIODS).map(([label, days]) => {
    const since = days && isoDay(Date.now() - (days - 1) * DAY_MS);
    const isCurrent = !query.get("until") && (query.get("since") || null) === since;
    const attributes = { href: changed({ since, until: null }), "aria-current": isCurrent || null };
    return el("a.button", attributes, label);
  });
  const date = (name, label) =>
    el("input", { type: "date", name, value: query.get(name), "aria-label": `${label} (UTC)` });
  function onsubmit(event) {
    event.preventDefault();
    location.assign(changed({ since: event.target.since.value, until: event.target.until.value }));
  }
  const apply = el("button", null, "Apply");
  return el(
    "div.dates",
    null,
    el("div.segments", { role: "group", "aria-label": "Period" }, periods),
    el("form", { onsubmit }, date("since", "From"), "–", date("until", "To"), apply),
  );
}
