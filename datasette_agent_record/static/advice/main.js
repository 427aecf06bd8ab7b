// The findings page: where the money went, and what to change. All of it is from canned queries.

import { activeFilters, dateFilter, facetColumn, unapplied } from "../lists/filters.js";
import { grid, rowsOf } from "../lists/grid.js";
import { el, percent, redraw, styled } from "../shared/dom.js";
import * as format from "../shared/format.js";
import { main, place, runPage, source } from "../shared/frame.js";
import { currentQuery, FILTERS, filtered } from "../shared/links.js";
import { totalsLine } from "../shared/tasks.js";
import { approvalRules, changeList } from "./changes.js";

/** @typedef {import("../types.js").Report} Report */

const ROWS = 6;
const MOST_CHANGES = 60;
const QUERIES = [
  "cost_by_cause",
  "changes_worth_making",
  "approval_waits",
  "dearest_results",
  "starting_context",
];

const query = currentQuery();
const [heading, body] = [el("div"), el("div.columns")];

async function load() {
  const only = (names) => new URLSearchParams([...query].filter(([name]) => names.includes(name)));
  const asked = only(FILTERS);
  asked.set("limit", String(MOST_CHANGES));
  const reports = await Promise.all(QUERIES.map((name) => source.report(name, asked)));
  const applied = FILTERS.filter((name) => reports.every(({ takes }) => takes.includes(name)));
  return { reports, applied, overview: await source.overview(only(applied)) };
}

/** @param {Awaited<ReturnType<typeof load>>} data */
function draw({ reports: [causes, changes, waits, results, contexts], applied, overview }) {
  place("Findings");
  const table = (columns) => (rows) => grid(columns, rows);
  const sections = [
    section(causes, causeChart, causes.rows.length),
    section(changes, changeList, MOST_CHANGES),
    section(waits, approvalRules),
    section(results, table(["subject", "name", "calls", "added_tokens", "cost"])),
    section(contexts, table(contexts.columns)),
  ];
  const compare = el("a.button", { href: filtered("compare") }, "Did a change help? Compare");
  redraw(heading, el("h1", null, "Findings"), totalsLine(overview.totals));
  redraw(
    body,
    el(
      "div.results",
      null,
      activeFilters(query, { facets: overview.facets, names: applied }),
      unapplied(query, applied),
      !applied.includes("tz") && applied.includes("since") && el("p.muted", null, causes.note),
      sections,
      !sections.some(Boolean) && el("p.empty", null, "No task here has a known cost or a finding."),
    ),
    el("aside", { "aria-label": "Facets" }, compare, facetColumn(query, overview.facets, applied)),
  );
  if (body.isConnected) return;
  redraw(main, el("div.page-head", null, heading, dateFilter(query)), body);
}

/** @param {Report} report @param {(rows: import("../lists/grid.js").Row[]) => Node} show */
function section(report, show, most = ROWS) {
  const all = el(
    "a.fine",
    { href: filtered(report.name), "aria-label": `All: ${report.title}` },
    "All rows",
  );
  return (
    report.rows.length &&
    el(
      "section",
      { "data-section": report.name },
      el("div.spread", null, el("h2", null, report.title), all),
      el("p.muted.fine", null, report.description),
      show(rowsOf(report).slice(0, most)),
    )
  );
}

/** @param {import("../lists/grid.js").Row[]} causes */
function causeChart(causes) {
  const fill = (row) => el("i", { class: `cause-${row.cause}`, title: row.title });
  const entry = (cause) =>
    el(
      "li",
      null,
      fill(cause),
      el("strong", null, cause.title),
      el(
        "span.figure",
        null,
        el("strong", null, format.dollars(cause.cost)),
        el("span.muted", null, ` ${Math.round(cause.percent) || "<1"}%`),
      ),
      el("span.muted.fine", null, cause.meaning),
    );
  const parts = causes.map((cause) => styled(fill(cause), { width: percent(cause.percent / 100) }));
  return el(
    "div.card.causes",
    null,
    el("div.stack", null, parts),
    el("ul", null, causes.map(entry)),
  );
}

runPage(load, draw);
