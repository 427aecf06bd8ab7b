// Addresses. The same parameters mean the same on the live server and on the static site.

const base = new URL(`${document.body.dataset.base}/`, location.href);

export const isLive = document.body.dataset.source === "live";

export const FORMATS = /** @type {const} */ (["json", "csv"]);

/** @typedef {Record<string, string | number | false | null | undefined>} Parameters */

/**
 * @param {string} page
 * @param {Parameters} [parameters] Empty ones are left out.
 */
export function link(page, parameters = {}) {
  const url = new URL(page, base);
  const given = Object.entries(parameters).filter(([, value]) => value);
  url.search = String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
  return url.href;
}

export const currentQuery = () => new URLSearchParams(location.search);

/** This page, with some parameters changed or removed. @param {Parameters} changes */
export function changed(changes) {
  return link(location.pathname, { ...Object.fromEntries(currentQuery()), ...changes });
}

/**
 * @param {{session: string, task: string}} task
 * @param {Parameters} [more]
 */
export const taskLink = ({ session, task }, more) => link("trace", { session, task, ...more });

/** @param {string} session */
export const sessionLink = (session) => link("session_tasks", { session });
