// A canned query's result, chosen among those that api/pages/site_reports.py published.

import { FILTERS } from "../shared/links.js";
import { contents, file } from "./files.js";
import { key, narrowing } from "./tasks.js";

const DEFAULT_LIMIT = 100;
const NO_ROWS = { rows: [], in_csv: {} };
/** The filters that usually choose whole sessions. A site has no hosts. */
const BY_SESSION = ["session", "project", "repository", "branch", "client"];
const BY_TASK = FILTERS.filter((name) => name !== "host");

/** @typedef {import("./downloads.js").Table} Table @typedef {Omit<Table, "columns">} Rows */

export const reports = async () => Object.values((await file((await contents()).reports)).listed);

/**
 * @param {string} name
 * @param {URLSearchParams} query
 * @returns {Promise<import("../types.js").Report & Table>}
 */
export async function report(name, query) {
  const { listed, scopes } = await file((await contents()).reports);
  const { files, is_by_task, ...about } = listed[name];
  const by = Object.hasOwn(files, query.get("by")) ? query.get("by") : "";
  const hasLimit = about.takes.includes("limit");
  const limit = hasLimit ? Number(query.get("limit")) || DEFAULT_LIMIT : Infinity;
  // A parameter that is named for a column asks for the rows that have that value.
  const exact = about.takes.filter((it) => about.columns.includes(it) && !FILTERS.includes(it));
  const narrowed = is_by_task
    ? await rowsIn(files[by], limit, await rowFilter(about.columns, exact, query))
    : await rowsOfSessions(scopes, name, by, query);
  const { rows, in_csv } = narrowed ?? (await rowsIn(files[by], limit));
  const bySession = narrowed || !isSet(BY_SESSION, query) ? BY_SESSION : [];
  return {
    ...about,
    takes: [
      ...(is_by_task ? [...BY_TASK, ...exact] : bySession),
      ...about.takes.filter((it) => it === "limit" || (it === "by" && by)),
    ],
    parameters: Object.fromEntries(about.takes.map((it) => [it, query.get(it) ?? ""])),
    rows: rows.slice(0, limit),
    has_more: rows.length > limit,
    in_csv,
    note: await note(about.columns, rows),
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

/** A row with no task is its whole session's. @returns {Promise<(row: unknown[]) => boolean>} */
async function rowFilter(columns, exact, query) {
  const cell = (row, name) => row[columns.indexOf(name)];
  const isExact = (row) => exact.every((it) => !query.get(it) || query.get(it) === cell(row, it));
  if (!isSet([...BY_SESSION, "since", "until"], query)) return isExact;
  const { tasks } = await narrowing(only(BY_TASK, query));
  const kept = new Set(tasks.flatMap((it) => [key(it), key({ ...it, task: null })]));
  const keyOf = (row) => key({ session: cell(row, "session"), task: cell(row, "task") });
  return (row) => kept.has(keyOf(row)) && isExact(row);
}

/** Null unless these very sessions were added up. @returns {Promise<Rows | null>} */
async function rowsOfSessions(scopes, name, by, query) {
  if (!isSet(BY_SESSION, query)) return null;
  const { index, tasks } = await narrowing(only(BY_SESSION, query));
  const sessions = new Set(tasks.map((it) => it.session));
  const isWhole = index.tasks.filter((it) => sessions.has(it.session)).length === tasks.length;
  const scope = [...sessions].sort().join(" ");
  const files = await file(scopes);
  if (scope && !(isWhole && Object.hasOwn(files, scope))) return null;
  if (!scope) return NO_ROWS;
  return (await file(files[scope]))[scope][`${name} ${by}`] ?? (by ? null : NO_ROWS);
}

/** What is empty may have been withheld. */
async function note(columns, rows) {
  const { withheld } = await contents();
  const isEmpty = (_, at) => rows.every((row) => row[at] === null);
  const zone = columns.includes("day") && "Days are in UTC on a static site.";
  return [columns.some(isEmpty) && withheld, zone].filter(Boolean).join(" ");
}
