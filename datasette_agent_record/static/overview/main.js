// The home page: tasks across sessions, narrowed by dates, facets and search.

import { activeFilters, dateFilter, facetColumn } from "../lists/filters.js";
import { el, redraw, withCode } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { main, place, runPage, source } from "../shared/frame.js";
import { changed, currentQuery, isLive, link } from "../shared/links.js";
import { PROBLEMS, taskTable, totalsLine } from "../shared/tasks.js";
import { withZone, zoneOf } from "../shared/zone.js";
import { codeMatches, codeSection } from "./code.js";
import { contentSection } from "./content.js";
import { dayCharts } from "./days.js";
import { hitList } from "./hits.js";

const query = currentQuery();
const typed = query.get("q")?.trim();
// The dates are a form that may be half filled in, so a change in the record leaves them alone.
const [heading, body] = [el("div"), el("div.columns")];
const head = el("div.page-head", null, heading, dateFilter(query));
const inContent = typed && contentSection(query, typed);

async function load() {
  const [overview, code] = await Promise.all([
    source.overview(withZone(query)),
    codeMatches(query),
  ]);
  return { ...overview, code };
}

/** @param {Awaited<ReturnType<typeof load>> & {withheld?: string}} overview */
function draw(overview) {
  const title = typed ? "Search" : "Overview";
  place(title);
  const warning =
    overview.warning && el("p.saving", { role: "status" }, withCode(overview.warning));
  if (!overview.recorded) return redraw(main, warning, emptyRecord());
  // A search's totals are of only one kind of match, so they stand with those.
  redraw(heading, el("h1", null, title), !typed && totalsLine(overview.totals));
  const results = overview.totals.tasks ? taskSections(overview) : !overview.code && noMatch();
  redraw(
    body,
    el(
      "div.results",
      null,
      warning,
      sqlNotice(),
      typed && overview.withheld && el("p.muted", { role: "note" }, overview.withheld),
      activeFilters(query, { facets: overview.facets }),
      overview.code && codeSection(overview.code),
      results,
      inContent,
    ),
    el("aside", { "aria-label": "Facets" }, facetColumn(query, overview.facets)),
  );
  if (!head.isConnected) redraw(main, head, body);
}

/** @param {import("../types.js").Overview} overview */
function taskSections({ days, hits, hit_count, costliest, recent, totals }) {
  const section = (name, title, ...content) =>
    el("section", { "data-section": name }, el("h2", null, title), content);
  const more = (shown, all) =>
    shown.length < all &&
    shown.length >= Number(query.get("rows")) &&
    el(
      "a.button.more",
      { href: changed({ rows: shown.length * 4 }) },
      `Show more of ${count(all)}`,
    );
  if (typed) {
    const matches = `${count(hit_count)} ${hit_count === 1 ? "match" : "matches"}`;
    const found = [totalsLine(totals), hitList(hits, typed), more(hits, hit_count)];
    return section("matches", `${matches} in prompts, replies, commands and errors`, found);
  }
  const filters = { gate: query.get("gate"), ...PROBLEMS[query.get("problem")]?.filters };
  const ranked = totals.tasks > 1 && costliest.length;
  return [
    dayCharts(days, zoneOf(query)),
    ranked && section("costliest", "Costliest tasks", taskTable(costliest, { filters })),
    section("recent", "Recent tasks", taskTable(recent, { filters }), more(recent, totals.tasks)),
  ];
}

function noMatch() {
  const clear = el("a", { href: link("overview") }, "Show every task");
  const text = typed ? "No prompt, reply, command or error matches. " : "No task matches. ";
  return el("p.empty", null, text, clear);
}

function sqlNotice() {
  const text = "A static site cannot run SQL. Serve the record with Datasette for that.";
  return !isLive && query.has("sql") && el("p.empty", { role: "alert" }, text);
}

function emptyRecord() {
  const advice = withCode(
    "Run `agent-record ingest` to read your agents’ transcripts, and they appear here. " +
      "To look around first, run `agent-record serve --demo`.",
  );
  return el(
    "section.notice",
    null,
    el("h1", null, "No tasks yet"),
    isLive && el("p.first-steps", null, advice),
  );
}

runPage(load, draw);
