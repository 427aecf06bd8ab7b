// A canned query's result on the static site. The live server has Datasette's own page for it.

import { el, redraw } from "../shared/dom.js";
import * as format from "../shared/format.js";
import { main, place, runPage } from "../shared/frame.js";
import { currentQuery, FORMATS, link, sessionLink, taskLink } from "../shared/links.js";
import { downloadButton } from "../site/downloads.js";
import { contents, file } from "../site/files.js";

const ROWS = 200;
const ISO_TIME = /^\d{4}-\d\d-\d\dT[\d:.]{12}Z$/;

const name = location.pathname
  .replace(/(\/|\/index\.html|\.html)$/, "")
  .split("/")
  .at(-1);

const idLink = (href, id) => el("a", { href, title: id }, el("code", null, format.shortId(id)));

/** How the columns that queries share are read. `row` is by column name. */
const CELLS = {
  session: (id) => idLink(sessionLink(id), id),
  subagent: (id) => idLink(link("trace", { session: id }), id),
  task: (id, row) => (row.session ? idLink(taskLink(row), id) : id),
  step_id: (id, row) => idLink(taskLink(row, { select: id }), id),
  cost: (_cost, row) => format.cost(row),
  output_tokens: (number, row) => `${row.output_is_floor ? "≥" : ""}${format.count(number)}`,
};

const isDuration = (column) => /(^|_)ms$/.test(column);

function cell(column, row) {
  const value = row[column];
  if (value === null) return "–";
  if (CELLS[column]) return CELLS[column](value, row);
  if (typeof value === "number")
    return (isDuration(column) ? format.duration : format.count)(value);
  return ISO_TIME.test(value)
    ? format.time(value, "day")
    : el("span.text", { title: value }, value);
}

/** @param {import("../site/downloads.js").Table} table @param {number} shown */
function grid({ columns, rows }, shown) {
  const isFigure = (column) => rows.some((row) => typeof row[columns.indexOf(column)] === "number");
  // A floor is shown as ≥ on its figure, and needs no column.
  const drawn = columns
    .filter((column) => column !== "output_is_floor" && column !== "cost_is_floor")
    .map((column) => [column, isFigure(column) ? "figure" : null]);
  const heading = (column) => column.replace(/(^|_)ms$/, " time").replaceAll("_", " ");
  function line(cells) {
    const row = Object.fromEntries(columns.map((column, at) => [column, cells[at]]));
    return el(
      "tr",
      null,
      drawn.map(([column, style]) => el("td", { class: style }, cell(column, row))),
    );
  }
  const head = drawn.map(([column, style]) =>
    el("th", { class: style, scope: "col" }, heading(column)),
  );
  const body = el("tbody", null, rows.slice(0, shown).map(line));
  const table = el("table", null, el("thead", null, el("tr", null, head)), body);
  return el("div.scroller", { tabindex: 0, role: "region", "aria-label": "Rows" }, table);
}

function draw([report, table], shown = ROWS) {
  place(report.title);
  const downloads = FORMATS.map((kind) => downloadButton(name, kind, () => table));
  const onclick = () => draw([report, table], shown * 4);
  const defaults =
    "A static site has this query’s result for its default parameters only, not yours.";
  redraw(
    main,
    el("h1", null, report.title),
    el("p.muted", null, report.description),
    [...currentQuery().values()].some(Boolean) && el("p.caution", { role: "alert" }, defaults),
    el("div.facts", null, format.plural(table.rows.length, "row"), downloads),
    table.rows.length ? grid(table, shown) : el("p.empty", null, "Nothing published matches."),
    shown < table.rows.length && el("button", { type: "button", onclick }, "Show more"),
  );
}

runPage(async () => file((await contents()).reports[name]), draw);
