// Numbers, durations and times as people read them. A missing figure is never shown as zero.

import { el } from "./dom.js";

export const UNKNOWN = "unknown";

const whole = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const money = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });

/** @param {number} number */
export const count = (number) => whole.format(number);

/** @param {number} number @param {string} noun */
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number | null | undefined} number @param {number | boolean} [isFloor] */
export function tokens(number, isFloor) {
  if (number == null) return UNKNOWN;
  return `${isFloor ? "≥" : ""}${(number < 10_000 ? whole : compact).format(number)}`;
}

/** @param {number | null | undefined} amount */
export function dollars(amount) {
  if (amount == null) return UNKNOWN;
  return amount > 0 && amount < 0.01 ? `$${amount.toFixed(4)}` : money.format(amount);
}

/** @param {{cost: number | null, cost_is_floor: number | boolean | null}} spend */
export const cost = ({ cost, cost_is_floor }) =>
  `${cost != null && cost_is_floor ? "≥" : ""}${dollars(cost)}`;

export const ESTIMATE = "An estimate at list prices, in US dollars";

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 9950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  if (hours < 1) return `${minutes}m ${seconds % 60}s`;
  if (hours < 24) return `${hours}h ${minutes % 60}m`;
  return `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

/** @satisfies {Record<string, Intl.DateTimeFormatOptions>} */
const TIME_STYLES = {
  clock: { timeStyle: "short" },
  day: { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" },
  full: { dateStyle: "medium", timeStyle: "short" },
  exact: { dateStyle: "medium", timeStyle: "medium" },
};
const timeFormats = {};

/**
 * Local time, with UTC on hover.
 * @param {string | number} when
 * @param {keyof typeof TIME_STYLES} style
 */
export function time(when, style) {
  const date = new Date(when);
  const utc = date.toISOString();
  const used = style === "day" && date.getFullYear() !== new Date().getFullYear() ? "full" : style;
  timeFormats[used] ??= new Intl.DateTimeFormat(undefined, TIME_STYLES[used]);
  return el("time", { datetime: utc, title: `${utc} (UTC)` }, timeFormats[used].format(date));
}

/** The last folder of a POSIX or Windows path. @param {string} path */
export const folderName = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** Long enough to tell apart ids that begin with a timestamp. @param {string} id */
export const shortId = (id) => id.slice(0, 13);
