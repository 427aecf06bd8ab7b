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
      el("h2", null, el("a", { href: filtered(name) }, title)),
      el("p.muted", null, description),
    );
  redraw(
    main,
    el("h1", null, "Reports"),
    activeFilters(currentQuery(), {}),
    el("ul.reports", null, reports.map(item)),
  );
}

runPage(source.reports, draw);
