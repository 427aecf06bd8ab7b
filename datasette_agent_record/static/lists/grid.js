// A query's rows as a table: the text first, as a link to what the row is about.

import { el, isPhone, withCode } from "../shared/dom.js";
import * as format from "../shared/format.js";
import { changed, currentQuery, filtered, sessionLink, taskLink } from "../shared/links.js";
import { zoneOf } from "../shared/zone.js";

/** @typedef {Record<string, any>} Row */

const ISO_TIME = /^\d{4}-\d\d-\d\dT[\d:.]{12}Z$/;
// The first of these that a query has leads its rows.
const TEXTS = [
  "excerpt",
  "url",
  "command",
  "detail",
  "path",
  "prompt",
  "title",
  "subject",
  "tools",
  "file",
  "name",
  "gate",
  "agent_type",
  "day",
  "hash",
  "branch",
  "project",
];
// An id is in the row's link, a floor is the ≥ on its figure, and prose stands under the text.
const NOT_DRAWN = /^(session|subagent|task|step_id|prompt|advice|meaning|\w+_is_floor)$/;
const HEADINGS = { at: "when", url: "pull request" };
const DURATION = /(^|_)ms$/;

/** @param {import("../types.js").Report} report @returns {Row[]} */
export const rowsOf = ({ columns, rows }) =>
  rows.map((cells) => Object.fromEntries(columns.map((column, at) => [column, cells[at]])));

/** @param {Row} row */
export function rowLink(row) {
  if (row.session && row.task)
    return taskLink({ session: row.session, task: row.task }, { select: row.step_id });
  if (row.session) return sessionLink(row.session);
  if (row.day)
    return filtered("overview", { since: row.day, until: row.day, tz: zoneOf(currentQuery()) });
  const { gate, project, repository, branch, path } = row;
  if (path) return filtered("file_history", { path, repository });
  const facets = { gate, subagent: row.agent_type, project, repository, branch };
  const set = Object.entries(facets).filter(([, value]) => value);
  return set.length ? filtered("overview", Object.fromEntries(set)) : null;
}

/** @param {string} column @param {Row} row */
function cell(column, row) {
  const value = row[column];
  if (value === null) return "–";
  if (typeof value === "number") return figure(column, value, row);
  if (ISO_TIME.test(value)) return format.time(value, "day");
  return el("span.text", { title: value }, column === "project" ? format.folderName(value) : value);
}

function figure(column, value, row) {
  if (/(^|_)cost$/.test(column))
    return format.cost({ cost: value, cost_is_floor: row.cost_is_floor });
  if (DURATION.test(column)) return format.duration(value);
  if (/tokens$/.test(column))
    return format.tokens(value, column === "output_tokens" && row.output_is_floor);
  return `${format.count(value)}${column.startsWith("percent") ? "%" : ""}`;
}

/** In the order that the address asks for, with no value last. @param {Row[]} rows */
export function sorted(rows, /** @type {URLSearchParams} */ query) {
  const column = query.get("_sort") ?? query.get("_sort_desc");
  const sign = query.has("_sort") ? 1 : -1;
  const order = (one, other) => (typeof one === "string" ? one.localeCompare(other) : one - other);
  if (!column) return rows;
  const [known, unknown] = [true, false].map((has) =>
    rows.filter((row) => (row[column] != null) === has),
  );
  return [...known.sort((one, other) => sign * order(one[column], other[column])), ...unknown];
}

/**
 * @param {string[]} columns
 * @param {Row[]} rows
 * @param {URLSearchParams} [query] Given when the headings are to sort the table.
 */
export function grid(columns, rows, query) {
  const lead =
    TEXTS.find((column) => columns.includes(column)) ?? columns.find((it) => !NOT_DRAWN.test(it));
  const titled = columns.includes("title") ? ["kind", "cause"] : [];
  const rest = columns.filter(
    (column) =>
      ![lead, ...titled].includes(column) &&
      !NOT_DRAWN.test(column) &&
      rows.some((row) => row[column] !== null),
  );
  const figures = new Set(
    rest.filter((column) => rows.some((row) => typeof row[column] === "number")),
  );
  // A phone shows only the first column or two.
  const weight = (column) => Number(figures.has(column)) + Number(column === "cost");
  if (isPhone()) rest.sort((one, other) => weight(other) - weight(one));
  const style = (column) => (figures.has(column) ? "figure" : null);

  function heading(column) {
    const text = HEADINGS[column] ?? column.replace(DURATION, " time").replaceAll("_", " ").trim();
    if (!query) return el("th", { class: style(column), scope: "col" }, text);
    const order =
      (query.get("_sort") === column && "ascending") ||
      (query.get("_sort_desc") === column && "descending") ||
      null;
    const descends = order ? order === "ascending" : figures.has(column) || column === "at";
    const href = changed({ _sort: !descends && column, _sort_desc: descends && column });
    return el(
      "th",
      { class: style(column), scope: "col", "aria-sort": order },
      el("a", { href }, text),
    );
  }
  function line(row) {
    const id = row.task
      ? `Task ${format.shortId(row.task)}`
      : row.session && `Session ${format.shortId(row.session)}`;
    const text = String(row[lead] ?? id ?? "–");
    const href = rowLink(row);
    const first = el(href ? "a.title" : "span.title", { href, title: text }, text);
    const prose = lead !== "prompt" && (row.prompt ?? row.advice ?? row.meaning);
    const under =
      prose && el("span.muted.fine.under", { title: prose }, row.prompt ? prose : withCode(prose));
    const others = rest.map((column) => el("td", { class: style(column) }, cell(column, row)));
    return el(
      "tr",
      null,
      el("td", { class: text.length > 30 || under ? "long" : null }, first, under),
      others,
    );
  }
  const head = el("thead", null, el("tr", null, [lead, ...rest].map(heading)));
  const table = el("table", null, head, el("tbody", null, rows.map(line)));
  return el("div.scroller", { tabindex: 0, role: "group", "aria-label": "Rows" }, table);
}
