// What every page has: the bar, the footer, and the round of loading, drawing and following changes.

import { el, isPhone, redraw } from "./dom.js";
import { errorView, RequestError } from "./errors.js";
import { currentQuery, filtered, isLive, link } from "./links.js";

const POLL_MS = 700;

/** @type {import("../types.js").Source} */
export const source = await import(`../${document.body.dataset.source}/source.js`);

export const main = el("main");
const crumbs = el("nav.crumbs", { "aria-label": "Breadcrumbs" });
const published = el("span");
const reading = el("aside.reading", { "aria-label": "Progress" });
const status = el("span.status", { role: "status" });

/**
 * @param {string} title
 * @param {...[string, string]} trail The label and address of each page above this one.
 */
export function place(title, ...trail) {
  document.title = `${title} · Agent record`;
  const icon = el("img", {
    src: document.querySelector("link[rel=icon]").getAttribute("href"),
    alt: "",
  });
  const home = el("a.brand", { href: link("overview") }, icon, el("span", null, "Agent record"));
  redraw(
    crumbs,
    home,
    trail.map(([label, href]) => el("a", { href }, label)),
  );
}

/** The shell holds the links. Each but those to Datasette's own pages keeps this page's filters. */
function navigation() {
  const nav = document.querySelector("nav.sections");
  for (const anchor of nav?.querySelectorAll("a") ?? [])
    if (anchor.dataset.filtered) anchor.href = filtered(anchor.dataset.filtered);
  return nav;
}

function searchForm() {
  const given = document.body.dataset.page === "overview" ? currentQuery() : [];
  const kept = [...new URL(link("overview")).searchParams, ...given];
  const label = isPhone() ? "Search" : "Search text, a path or a commit";
  const value = new Map(kept).get("q");
  return el(
    "form.search",
    { role: "search", "aria-label": "All tasks", action: link("overview") },
    el("input", { type: "search", name: "q", value, placeholder: label, "aria-label": label }),
    kept.map(([name, value]) => name !== "q" && el("input", { type: "hidden", name, value })),
  );
}

function footer() {
  const limits = "This is a static copy. It cannot answer SQL, or .json and .csv addresses.";
  return el("footer", null, limits, published);
}

/**
 * Draw a page now and, on a live server, again whenever its data changes.
 * @template Data
 * @param {() => Promise<Data>} load
 * @param {(data: Data) => void | Promise<void>} draw
 */
export async function runPage(load, draw) {
  place("Loading");
  document.body.append(el("header.bar", null, crumbs, status, navigation(), searchForm()));
  document.body.append(reading, main);
  if (!isLive) document.body.append(footer());
  let drawn = null;
  async function refresh() {
    try {
      const data = await load();
      if (!drawn || JSON.stringify(data) !== JSON.stringify(drawn)) await draw(data);
      drawn = data;
      return true;
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      if (drawn && error.code === "unavailable") return false;
      drawn = null;
      place("Nothing to show");
      redraw(main, errorView(error));
      return !["unavailable", "forbidden"].includes(error.code);
    }
  }

  // The page itself gives the revision, so that no change can fall between it and the data.
  let seen = Number(document.body.dataset.revision);
  await Promise.all([readState(), refresh()]);
  document.body.dataset.ready = "";
  while (isLive) {
    await new Promise((resume) => setTimeout(resume, POLL_MS));
    const state = document.hidden ? null : await readState();
    const revision = state ? (state.revision ?? 0) : seen;
    if (revision !== seen && (await refresh())) seen = revision;
  }
}

async function readState() {
  try {
    const state = await source.state();
    published.textContent = state.note ?? "";
    showReading(state.percent_read);
    showStatus(state.sample ? "Sample data" : "");
    return state;
  } catch (error) {
    if (error.code === "forbidden") showStatus("Signed out: sign in again", location.href);
    else showStatus("No answer from the server");
    return null;
  }
}

/** @param {number} [percent] Of a history that is being read. */
function showReading(percent) {
  if (percent === undefined) return redraw(reading);
  const text = `${percent}% of the transcripts are read, the newest first. Totals are partial.`;
  const bar = el("progress", { max: 100, value: percent, "aria-label": "Transcripts read" });
  if (reading.textContent !== text) redraw(reading, bar, text);
}

/** @param {string} text @param {string} [href] */
function showStatus(text, href) {
  if (status.textContent !== text) redraw(status, href ? el("a", { href }, text) : text);
}
