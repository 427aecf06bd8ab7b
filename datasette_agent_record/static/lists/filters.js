// The filters that the overview, the findings and the reports share: dates, facets and chips.

import { el } from "../shared/dom.js";
import { facetGroup } from "../shared/facets.js";
import { folderName, shortId } from "../shared/format.js";
import { source } from "../shared/frame.js";
import { changed, FILTERS, isLive } from "../shared/links.js";
import { PROBLEMS } from "../shared/tasks.js";
import { clockIn, OWN_ZONE, zoneOf } from "../shared/zone.js";

/** @typedef {import("../types.js").FacetValue} FacetValue */

export const DAY_MS = 86_400_000;

/** @param {number} ms */
export const isoDay = (ms) => new Date(ms).toISOString().slice(0, 10);

/** @type {Record<string, {title: string, label?: (value: string) => string}>} */
const FACETS = {
  problem: { title: "Problems", label: (value) => PROBLEMS[value]?.label },
  repository: { title: "Repository", label: folderName },
  branch: { title: "Branch" },
  project: { title: "Project", label: folderName },
  session: { title: "Session", label: shortId },
  subagent: { title: "Subagent type" },
  gate: { title: "Gate" },
  client: { title: "Client" },
  host: { title: "Host" },
};
const OTHER_FILTERS = { q: "Search", since: "From", until: "To" };
const PERIODS = { "All time": null, Today: 1, "7 days": 7, "30 days": 30 };

/**
 * @param {URLSearchParams} query
 * @param {import("../types.js").Overview["facets"]} facets
 * @param {string[]} [names] Those that the page applies, if not all.
 */
export function facetColumn(query, facets, names = Object.keys(FACETS)) {
  const offered = Object.keys(FACETS).filter((name) => names.includes(name));
  return offered.map((name) => {
    const { values, count: total } = facets[name];
    const active = query.get(name);
    async function all() {
      const whole = await source.overview(new URLSearchParams([...query, ["all", name]]));
      return labelled(name, whole.facets[name].values);
    }
    const group = { name, title: FACETS[name].title, active, shown: 5, total, all };
    return (active || total) && facetGroup({ ...group, values: labelled(name, values) });
  });
}

/** Each with a label that no other has. @param {string} name @param {FacetValue[]} values */
function labelled(name, values) {
  const named = values.map((each) => ({
    ...each,
    label: each.label ?? FACETS[name].label?.(each.value) ?? each.value,
  }));
  const alike = Map.groupBy(named, ({ label }) => label);
  return named.map((each) => {
    const others = alike.get(each.label).filter((other) => other !== each);
    if (!others.length) return each;
    if (name === "session") return { ...each, label: `${shortId(each.value)} ${each.label}` };
    return { ...each, label: ownEnding(each.value, others) };
  });
}

/** The fewest folders at a path's end that set it apart. @param {FacetValue[]} others */
function ownEnding(path, others) {
  const ending = (of, length) => of.split(/[\\/]/).filter(Boolean).slice(-length).join("/");
  const lengths = path.split(/[\\/]/).map((_, at) => at + 1);
  const isOwn = (length) =>
    others.every(({ value }) => ending(value, length) !== ending(path, length));
  return lengths.some(isOwn) ? ending(path, lengths.find(isOwn)) : path;
}

/**
 * The filters in force, each a link that lifts it.
 * @param {URLSearchParams} query
 * @param {object} options
 * @param {import("../types.js").Overview["facets"]} [options.facets] For their labels.
 * @param {string[]} [options.names] Those that the page applies, if not all.
 */
export function activeFilters(query, { facets, names }) {
  const titleOf = (name) =>
    Object.hasOwn(FACETS, name) ? FACETS[name].title : OTHER_FILTERS[name];
  const set = [...query].filter(
    ([name, value]) =>
      value && typeof titleOf(name) === "string" && (names?.includes(name) ?? true),
  );
  const chips = set.map(([name, value]) => {
    const chosen = labelled(name, facets?.[name]?.values ?? []).filter((it) => it.is_chosen);
    const known = chosen.length === 1 ? chosen[0] : chosen.find((it) => it.value === value);
    const text = `${titleOf(name)}: ${known?.label ?? FACETS[name]?.label?.(value) ?? value}`;
    const href = changed({ [name]: query.getAll(name).filter((other) => other !== value) });
    return el("a.chip", { href, title: "Remove this filter" }, el("span", null, text));
  });
  const none = Object.fromEntries([...set.map(([name]) => name), "tz"].map((name) => [name, null]));
  const clear = el("a", { href: changed(none) }, "Clear all");
  return set.length && el("p.active-filters", null, chips, clear);
}

/**
 * Says which of the address's parameters made no difference.
 * @param {URLSearchParams} query
 * @param {string[]} applied
 * @param {string[]} [own] The page's parameters, besides the filters.
 */
export function unapplied(query, applied, own = []) {
  const names = [...FILTERS, ...own].filter(
    (name) => name !== "tz" && query.get(name) && !applied.includes(name),
  );
  const words = new Set(names.map((name) => (/since|until/.test(name) ? "date" : name)));
  const why = isLive ? "This report cannot be answered by" : "A static site cannot answer this by";
  const text = `${why} ${new Intl.ListFormat("en", { type: "disjunction" }).format(words)}, so it is not narrowed by that.`;
  const dates =
    " It can for one day, or from a day on, in its last month and with no other filter.";
  const hint = !isLive && words.has("date") && dates;
  return names.length && el("p.caution", { role: "alert" }, text, hint);
}

/** Dates that are set here are in the address's zone, or else the reader's, which joins it. */
export function dateFilter(/** @type {URLSearchParams} */ query) {
  const tz = isZone(query.get("tz")) ? query.get("tz") : OWN_ZONE;
  const today = Date.parse(clockIn(tz)(Date.now()).slice(0, 10));
  const periods = Object.entries(PERIODS).map(([label, days]) => {
    const since = days && isoDay(today - (days - 1) * DAY_MS);
    const isCurrent = !query.get("until") && (query.get("since") || null) === since;
    const href = changed({ since, until: null, tz: days && tz });
    return el("a.button", { href, "aria-current": isCurrent || null }, label);
  });
  const zone = zoneOf(query);
  const date = (name, label) =>
    el("input", { type: "date", name, value: query.get(name), "aria-label": `${label} (${zone})` });
  function onsubmit(event) {
    event.preventDefault();
    const { since, until } = event.target;
    location.assign(changed({ since: since.value, until: until.value, tz: zone }));
  }
  const own = { href: changed({ tz: OWN_ZONE }), title: `Use your own zone, ${OWN_ZONE}` };
  return el(
    "div.dates",
    null,
    el("div.segments", { role: "group", "aria-label": "Period" }, periods),
    el(
      "form",
      { onsubmit },
      date("since", "From"),
      "–",
      date("until", "To"),
      el("button", null, "Apply"),
    ),
    zone !== OWN_ZONE && el("a.fine", own, `Days in ${zone}`),
  );
}

/** @param {string | null} name */
function isZone(name) {
  try {
    return Boolean(name && clockIn(name));
  } catch {
    return false;
  }
}
