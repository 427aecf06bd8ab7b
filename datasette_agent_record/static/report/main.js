// A canned query's result.

import { activeFilters, dateFilter, unapplied } from "../lists/filters.js";
import { grid, rowsOf, sorted } from "../lists/grid.js";
import { el, redraw } from "../shared/dom.js";
import { count, plural } from "../shared/format.js";
import { main, place, runPage, source } from "../shared/frame.js";
import { changed, currentQuery, FILTERS, pageName } from "../shared/links.js";
import { withZone } from "../shared/zone.js";

const ROWS = 100;
const MOST_SORTED = 10_000;
const LABELS = { q: "Text", subcommand: "Git subcommand", kind: "Kind", subject: "Subject" };

const query = currentQuery();
const shown = Number(query.get("limit")) || ROWS;
// The forms may be half filled in, so a change in the record leaves them alone.
const results = el("div.results");

function load() {
  const asked = withZone(query);
  if (query.has("_sort") || query.has("_sort_desc"))
    asked.set("limit", String(Math.max(shown, MOST_SORTED)));
  return source.report(pageName, asked);
}

/** Each field suggests the values of its column. @param {string[]} names @param {import("../lists/grid.js").Row[]} rows */
function parameterForm(names, rows) {
  function onsubmit(event) {
    event.preventDefault();
    location.assign(changed(Object.fromEntries(names.map((it) => [it, event.target[it].value]))));
  }
  function field(name) {
    const input = el("input", { name, value: query.get(name), list: `${name}-values` });
    const values = [...new Set(rows.map((row) => row[name]))].filter(Boolean);
    const options = values.map((value) => el("option", { value }));
    return [
      el("label", null, `${LABELS[name] ?? name} `, input),
      el("datalist", { id: `${name}-values` }, options),
    ];
  }
  return el("form.parameters", { onsubmit }, names.map(field), el("button", null, "Run"));
}

/** @param {import("../types.js").Report} report */
function draw(report) {
  place(report.title);
  const rows = sorted(rowsOf(report), query);
  const isCut = report.has_more || rows.length > shown;
  const among =
    rows.length > shown ? ` of ${report.has_more ? "the top " : ""}${count(rows.length)}` : "";
  const size = isCut ? `The first ${plural(shown, "row")}${among}` : plural(rows.length, "row");
  redraw(
    results,
    activeFilters(query, { names: report.takes.filter((it) => FILTERS.includes(it)) }),
    unapplied(
      query,
      report.takes,
      Object.keys(report.parameters).filter((it) => it !== "limit"),
    ),
    report.note && el("p.muted", { role: "note" }, report.note),
    el("div.facts", null, el("span", null, size), source.reportLinks(report, withZone(query))),
    rows.length
      ? grid(report.columns, rows.slice(0, shown), query)
      : el("p.empty", null, "No rows."),
    isCut && el("a.button.more", { href: changed({ limit: shown * 4 }) }, "Show more"),
  );
  if (results.isConnected) return;
  const heading = el(
    "div",
    null,
    el("h1", null, report.title),
    el("p.muted", null, report.description),
  );
  const own = report.takes.filter((it) => !FILTERS.includes(it) && it !== "limit");
  redraw(
    main,
    el("div.page-head", null, heading, "since" in report.parameters && dateFilter(query)),
    own.length && parameterForm(own, rows.slice(0, shown)),
    results,
  );
}

runPage(load, draw);
