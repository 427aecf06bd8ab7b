// The list of reports. Each opens under the filters that this page was given.

import { activeFilters } from "../lists/filters.js";
import { el, redraw } from "../shared/dom.js";
import { main, place, runPage, source } from "../shared/frame.js";
import { currentQuery, filtered } from "../shared/links.js";

/** @param {import("../types.js").ReportLink[]} reports */
function draw(reports) {
  place("Reports");
  const item = ({ name, title, description }) =>
    el(
      "li.card",
      null,
      el("h3", null, el("a", { href: filtered(name) }, title)),
      el("p.muted", null, description),
    );
  const section = ([topic, its]) =>
    el("section", null, el("h2", null, topic), el("ul.reports", null, its.map(item)));
  const topics = [...Map.groupBy(reports, ({ topic }) => topic)];
  redraw(
    main,
    el("h1", null, "Reports"),
    activeFilters(currentQuery(), {}),
    el("div.results", null, topics.map(section)),
  );
}

runPage(source.reports, draw);
