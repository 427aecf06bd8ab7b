// Tasks in groups, each figure as its median within its quartiles.

import { activeFilters, DAY_MS, dateFilter, isoDay, unapplied } from "../lists/filters.js";
import { rowsOf } from "../lists/grid.js";
import { el, percent, redraw, styled } from "../shared/dom.js";
import * as format from "../shared/format.js";
import { main, place, runPage, source } from "../shared/frame.js";
import { changed, currentQuery, FILTERS, filtered } from "../shared/links.js";
import { withZone, zoneOf } from "../shared/zone.js";

/** @typedef {import("../lists/grid.js").Row} Row */

const GROUPS = {
  week: "Week",
  model: "Model",
  client: "Client",
  version: "Client version",
  project: "Project",
  skill: "Skill version",
};
/** @type {[string, string, (value: number) => string][]} A * stands for q1, median or q3. */
const FIGURES = [
  ["Cost", "cost_*", format.dollars],
  ["Active time", "active_*_ms", format.duration],
  ["Failed calls", "failures_*", format.count],
  ["Corrections", "corrections_*", format.count],
];

const query = currentQuery();
const tz = zoneOf(query);
const by = query.get("by") || (query.get("date") ? "date" : "week");
const results = el("div.results");

/** @param {string[]} takes */
function controls(takes) {
  const choice = ([name, label]) =>
    el(
      "a.button",
      { href: changed({ by: name, date: null, skill: null }), "aria-current": name === by || null },
      label,
    );
  function form(name, type, label, more) {
    function onsubmit(event) {
      event.preventDefault();
      location.assign(
        changed({ date: null, skill: null, by: name, [name]: event.target[name].value, ...more }),
      );
    }
    const field = el("input", {
      name,
      type,
      value: query.get(name),
      required: type === "date" ? "" : null,
    });
    return (
      takes.includes(name) &&
      el(
        "form.parameters",
        { onsubmit },
        el("label", null, label, " ", field),
        el("button", null, "Compare"),
      )
    );
  }
  return el(
    "div.parameters",
    null,
    el(
      "div.segments",
      { role: "group", "aria-label": "Group by" },
      Object.entries(GROUPS).map(choice),
    ),
    by === "skill"
      ? form("skill", "text", "Only the skill")
      : form("date", "date", "Before and after", { tz }),
  );
}

/** The overview of a group's tasks, where a filter can choose them. @param {Row} group */
function groupLink({ name }) {
  if (name === "unknown") return null;
  if (by === "project" || by === "client") return filtered("overview", { [by]: name });
  if (by !== "week") return null;
  const week = [name, isoDay(Date.parse(name) + 6 * DAY_MS)];
  const since = [week[0], query.get("since") ?? ""].sort()[1];
  return filtered("overview", { since, until: [week[1], query.get("until") || "9"].sort()[0], tz });
}

/** @param {Row[]} groups */
function table(groups) {
  const quartiles = (group, column) =>
    ["q1", "median", "q3"].map((it) => group[column.replace("*", it)]);
  // One odd small group would flatten all the others.
  const scaling = groups.some((group) => !group.is_small)
    ? groups.filter((group) => !group.is_small)
    : groups;
  const scales = FIGURES.map(
    ([, column]) => Math.max(...scaling.map((group) => quartiles(group, column)[2])) || 1,
  );

  function box(group, [, column, show], scale) {
    const [low, median, high] = quartiles(group, column);
    if (median === null) return el("td.muted", null, format.UNKNOWN);
    // Most tasks have no failure or correction, so their quartiles alone say little.
    const mean = group[column.replace("*", "mean")];
    const at = (value) => percent(Math.min(value / scale, 1));
    const plot = styled(el("div.box", null, el("i"), el("b")), {
      "--low": at(low),
      "--median": at(median),
      "--high": at(high),
    });
    return el(
      "td",
      null,
      el(
        "div.spread",
        null,
        el("strong", null, show(median)),
        el("span.muted.fine", null, `${show(low)} – ${show(high)}`, mean && `, mean ${show(mean)}`),
      ),
      plot,
    );
  }
  function line(group) {
    const href = groupLink(group);
    const name =
      { week: `Week of ${group.name}`, date: `${group.name} ${query.get("date")}` }[by] ??
      group.name;
    const small =
      group.is_small && el("span.badge.refused", { title: "Too few tasks to rely on" }, "small");
    return el(
      "tr",
      { class: group.is_small ? "small" : null },
      el("th", { scope: "row" }, el(href ? "a" : "span", { href }, name)),
      el("td.figure", null, small, " ", format.count(group.tasks)),
      FIGURES.map((figure, at) => box(group, figure, scales[at])),
    );
  }
  const head = el(
    "tr",
    null,
    el("th", { scope: "col" }, "Group"),
    el("th.figure", { scope: "col" }, "Tasks"),
    FIGURES.map(([title]) => el("th", { scope: "col" }, title)),
  );
  const whole = el(
    "table.groups",
    null,
    el("thead", null, head),
    el("tbody", null, groups.map(line)),
  );
  return el("div.scroller", { tabindex: 0, role: "group", "aria-label": "Groups" }, whole);
}

/** @param {import("../types.js").Report} report */
function draw(report) {
  place(report.title);
  const missed = unapplied(query, report.takes, ["by", "date", "skill"]);
  const groups = by === "week" ? rowsOf(report).reverse() : rowsOf(report);
  const isAnswered = by === "week" || report.takes.includes(by === "date" ? "date" : "by");
  redraw(
    results,
    activeFilters(query, { names: report.takes.filter((name) => FILTERS.includes(name)) }),
    missed,
    isAnswered && (groups.length ? table(groups) : el("p.empty", null, "No task matches.")),
    el(
      "div.facts",
      null,
      el(
        "span",
        null,
        "Tasks differ from group to group, so a difference is a hint and not a proof.",
      ),
      source.reportLinks(report, withZone(query)),
    ),
  );
  if (results.isConnected) return;
  const about =
    "Each figure is the median for one task. Its bar spans the middle half of the tasks. Active time leaves out waiting for you.";
  const heading = el("div", null, el("h1", null, report.title), el("p.muted", null, about));
  redraw(
    main,
    el("div.page-head", null, heading, "since" in report.parameters && dateFilter(query)),
    controls(report.takes),
    results,
  );
}

runPage(() => source.report("compare", withZone(query)), draw);
