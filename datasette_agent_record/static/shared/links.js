// Addresses. The same parameters mean the same on the live server and on the static site.

const base = new URL(`${document.body.dataset.base}/`, location.href);

export const isLive = document.body.dataset.source === "live";

/** An exported file holds every page, and has the page's name among its parameters. */
export const isOneFile = "oneFile" in document.body.dataset;

const wholeQuery = () => new URLSearchParams(location.search);

/** What this page is called in links. */
export const pageName = isOneFile
  ? wholeQuery().get("page")
  : location.pathname
      .replace(/(\/|\/index\.html|\.html)$/, "")
      .split("/")
      .at(-1);

/** A file host's redirect may drop the query, so a link is spelt as this page was found. */
function addressOf(page) {
  if (isOneFile)
    return new URL(`?page=${page === location.pathname ? pageName : page}`, location.href);
  if (isLive || !/^\w+$/.test(page)) return new URL(page, base);
  return new URL(location.pathname.endsWith(".html") ? `${page}.html` : `${page}/`, base);
}

export const FORMATS = /** @type {const} */ (["json", "csv"]);

/** @typedef {Record<string, string | string[] | number | false | null | undefined>} Parameters */

/**
 * @param {string} page
 * @param {Parameters} [parameters] Empty ones are left out.
 */
export function link(page, parameters = {}) {
  const url = addressOf(page);
  for (const [name, values] of Object.entries(parameters))
    for (const value of [values].flat())
      if (value && name !== "page") url.searchParams.append(name, String(value));
  return url.href;
}

export const currentQuery = () =>
  new URLSearchParams([...wholeQuery()].filter(([name]) => !isOneFile || name !== "page"));

/** @param {URLSearchParams} query */
export const parametersOf = (query) =>
  Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)]));

/** This page, with some parameters changed or removed. @param {Parameters} changes */
export const changed = (changes) =>
  link(location.pathname, { ...parametersOf(currentQuery()), ...changes });

/** The parameters that go along from one list of tasks to another. */
export const FILTERS = [
  "session",
  "project",
  "repository",
  "branch",
  "client",
  "host",
  "since",
  "until",
  "tz",
];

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
