// A canned query's result, chosen among those that api/pages/site_reports.py published.

import { FILTERS } from "../shared/links.js";
import { inRange } from "./dates.js";
import { contents, file } from "./files.js";
import { key, narrowing } from "./tasks.js";

const DEFAULT_LIMIT = 100;
const NO_ROWS = { rows: [], in_csv: {} };
/** The filters that usually choose whole sessions. A site has no hosts. */
const BY_SESSION = ["session", "project", "repository", "branch", "client"];
const DATES = ["since", "until"];
const BY_TASK = FILTERS.filter((name) => name !== "host");

/** @typedef {import("./downloads.js").Table} Table @typedef {Omit<Table, "columns"> & {isCut?: boolean}} Rows */

export const reports = async () => Object.values((await file((await contents()).reports)).listed);

/**
 * @param {string} name
 * @param {URLSearchParams} query
 * @returns {Promise<import("../types.js").Report & Table>}
 */
export async function report(name, query) {
  const { listed } = await file((await contents()).reports);
  const { files, is_by_task, ...about } = listed[name];
  const by = Object.hasOwn(files, query.get("by")) ? query.get("by") : "";
  const hasLimit = about.takes.includes("limit");
  const limit = hasLimit ? Number(query.get("limit")) || DEFAULT_LIMIT : Infinity;
  const { rows, in_csv, applied, isCut } = await (is_by_task ? narrowed : summed)(
    listed[name],
    by,
    limit,
    query,
  );
  const isInUtc = applied.includes("since") && !applied.includes("tz") && isSet(DATES, query);
  return {
    ...about,
    takes: [...applied, ...about.takes.filter((it) => it === "limit" || (it === "by" && by))],
    parameters: Object.fromEntries(about.takes.map((it) => [it, query.get(it) ?? ""])),
    rows: rows.slice(0, limit),
    has_more: rows.length > limit,
    in_csv,
    note: await note(about.columns, rows, isInUtc, isCut),
  };
}

const isSet = (names, query) => names.some((name) => query.getAll(name).some(Boolean));
const only = (names, query) => new URLSearchParams([...query].filter(([it]) => names.includes(it)));

/** Loads no more files than it takes to pass the limit. @returns {Promise<Rows>} */
async function rowsIn(names, limit, keeps = (_row) => true) {
  const found = { rows: [], in_csv: {} };
  for (const name of names) {
    if (found.rows.length > limit) break;
    const { rows, in_csv } = await file(name);
    found.rows.push(...rows.filter(keeps));
    Object.assign(found.in_csv, in_csv);
  }
  return found;
}

/** A report with a row for each task, step or finding. */
async function narrowed({ files, columns, takes }, by, limit, query) {
  // A parameter that is named for a column asks for the rows that have that value.
  const exact = takes.filter((it) => columns.includes(it) && !FILTERS.includes(it));
  const found = await rowsIn(files[by], limit, await rowFilter(columns, exact, query));
  return { ...found, applied: [...BY_TASK, ...exact] };
}

/** A row with no task is its whole session's. @returns {Promise<(row: unknown[]) => boolean>} */
async function rowFilter(columns, exact, query) {
  const cell = (row, name) => row[columns.indexOf(name)];
  const isExact = (row) => exact.every((it) => !query.get(it) || query.get(it) === cell(row, it));
  if (!isSet([...BY_SESSION, ...DATES], query)) return isExact;
  const { tasks } = await narrowing(only(BY_TASK, query));
  const kept = new Set(tasks.flatMap((it) => [key(it), key({ ...it, task: null })]));
  const keyOf = (row) => key({ session: cell(row, "session"), task: cell(row, "task") });
  return (row) => kept.has(keyOf(row)) && isExact(row);
}

/** A report that adds rows up, under as many of the filters as were published together. */
async function summed(report, by, limit, query) {
  const day = report.columns.indexOf("day");
  const takesDates = day < 0 && report.takes.includes("since");
  const choices = [...(takesDates ? [BY_TASK, [...BY_SESSION, ...DATES]] : []), BY_SESSION, []];
  for (const applied of choices) {
    const found = await published(report, by, limit, only(applied, query));
    if (!found) continue;
    if (day < 0) return { ...found, applied };
    const [since, until] = DATES.map((name) => inRange(only([name], query)));
    const isKept = (row) => since(`${row[day]}T23:59:59.999Z`) && until(`${row[day]}T00:00:00Z`);
    return { ...found, rows: found.rows.filter(isKept), applied: [...applied, ...DATES] };
  }
}

/** Null unless these very tasks were added up. @returns {Promise<Rows | null>} */
async function published({ name, files }, by, limit, query) {
  if (!isSet([...BY_SESSION, ...DATES], query)) return rowsIn(files[by], limit);
  const { index, tasks } = await narrowing(query);
  if (tasks.length === index.tasks.length) return rowsIn(files[by], limit);
  if (!tasks.length) return NO_ROWS;
  const sessions = new Set(tasks.map((it) => it.session));
  const isWhole = index.tasks.filter((it) => sessions.has(it.session)).length === tasks.length;
  const period = `${tasks.at(-1).at} ${tasks[0].at} ${tasks.length}`;
  const scopes = await file((await file((await contents()).reports)).scopes);
  const scope = [isWhole && [...sessions].sort().join(" "), period].find((it) =>
    Object.hasOwn(scopes, it || ""),
  );
  if (!scope) return null;
  const found = (await file(scopes[scope]))[scope][`${name} ${by}`] ?? (by ? null : NO_ROWS);
  const isCut = scope === period && limit < Infinity && found?.rows.length > DEFAULT_LIMIT;
  return isCut ? { ...found, rows: found.rows.slice(0, DEFAULT_LIMIT), isCut } : found;
}

/** What is empty may have been withheld. */
async function note(columns, rows, isInUtc, isCut) {
  const { withheld } = await contents();
  const isEmpty = (_, at) => rows.every((row) => row[at] === null);
  const zone = (isInUtc || columns.includes("day")) && "Days are in UTC on a static site.";
  const cut = isCut && `A static site has only the first ${DEFAULT_LIMIT} rows of a period.`;
  return [columns.some(isEmpty) && withheld, zone, cut].filter(Boolean).join(" ");
}
