// Addresses. The same parameters mean the same on the live server and on the static site.

const base = new URL(`${document.body.dataset.base}/`, location.href);

export const isLive = document.body.dataset.source === "live";

export const FORMATS = /** @type {const} */ (["json", "csv"]);

/** @typedef {Record<string, string | string[] | number | false | null | undefined>} Parameters */

/**
 * @param {string} page
 * @param {Parameters} [parameters] Empty ones are left out.
 */
export function link(page, parameters = {}) {
  const url = new URL(page, base);
  for (const [name, values] of Object.entries(parameters))
    for (const value of [values].flat()) if (value) url.searchParams.append(name, String(value));
  return url.href;
}

export const currentQuery = () => new URLSearchParams(location.search);

/** @param {URLSearchParams} query */
export const parametersOf = (query) =>
  Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)]));

/** This page, with some parameters changed or removed. @param {Parameters} changes */
export const changed = (changes) =>
  link(location.pathname, { ...parametersOf(currentQuery()), ...changes });

/** The parameters that go along from one list of tasks to another. */
export const FILTERS = ["session", "project", "client", "host", "since", "until", "tz"];

/** Another page, under this one's filters. @param {string} page @param {Parameters} [more] */
export function filtered(page, more) {
  const isList = !["trace", "session_tasks"].includes(document.body.dataset.page);
  const kept = isList ? FILTERS.map((name) => [name, currentQuery().getAll(name)]) : [];
  return link(page, { ...Object.fromEntries(kept), ...more });
}

/**
 * @param {{session: string, task: string}} task
 * @param {Parameters} [more]
 */
export const taskLink = ({ session, task }, more) => link("trace", { session, task, ...more });

/** @param {string} session */
export const sessionLink = (session) => link("session_tasks", { session });
