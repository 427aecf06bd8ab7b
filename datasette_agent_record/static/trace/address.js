// The page's state is its address: view, selection, filters, folds and zoom. So Back works.

import { currentQuery, link } from "../shared/links.js";

const SAME_GESTURE_MS = 1000;
// WebKit throws at the 101st change of history in 30 seconds. These allow 90.
const [WINDOW_MS, AT_ONCE, THEN_EVERY_MS] = [30_000, 40, 600];

/** @typedef {import("../shared/links.js").Parameters} Parameters */

let query = currentQuery();
let last = { gesture: null, at: 0 };
let writes = [];
/** A change that history has yet to be told. @type {{isNew: boolean, timer: number} | null} */
let unwritten = null;

/** The present parameters, which `location` may be a moment behind. */
export const address = () => query;

/** This page as it is now, with some changes. @param {Parameters} [changes] */
export const here = (changes) =>
  link(location.pathname, { ...Object.fromEntries(query), ...changes });

/**
 * @param {Parameters} changes
 * @param {string} [gesture] Changes of one gesture in quick succession are one entry in history.
 */
export function go(changes, gesture) {
  if (here(changes) === here()) return;
  const continues = gesture && gesture === last.gesture && Date.now() - last.at < SAME_GESTURE_MS;
  last = { gesture, at: Date.now() };
  change(changes, !continues);
  dispatchEvent(new Event("address"));
}

/** Say more exactly what is already shown. @param {Parameters} changes */
export function amend(changes) {
  if (here(changes) !== here()) change(changes, false);
}

function change(changes, isNew) {
  query = new URL(here(changes)).searchParams;
  writes = writes.filter((at) => Date.now() - at < WINDOW_MS);
  if (unwritten) unwritten.isNew ||= isNew;
  else if (writes.length < AT_ONCE) write(isNew);
  else unwritten = { isNew, timer: setTimeout(() => write(unwritten.isNew), THEN_EVERY_MS) };
}

function write(isNew) {
  unwritten = null;
  writes.push(Date.now());
  history[isNew ? "pushState" : "replaceState"](null, "", here());
}

addEventListener("popstate", () => {
  clearTimeout(unwritten?.timer);
  [query, last, unwritten] = [currentQuery(), { gesture: null, at: 0 }, null];
});

/** @param {(isReturn: boolean) => void} listener */
export function onAddress(listener) {
  addEventListener("address", () => listener(false));
  addEventListener("popstate", () => listener(true));
}

/**
 * Handle a plain click on a link here, and leave the browser one that asks for a new tab.
 * @param {(anchor: HTMLAnchorElement) => void} follow
 */
export function inPlace(follow) {
  return (event) => {
    const anchor = event.target.closest("a");
    if (!anchor || event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    follow(anchor);
  };
}
