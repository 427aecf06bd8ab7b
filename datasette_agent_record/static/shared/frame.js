// What every page has: the bar, the footer, and the round of loading, drawing and following changes.

import { el, redraw } from "./dom.js";
import { errorView, RequestError } from "./errors.js";
import { currentQuery, isLive, link } from "./links.js";

const POLL_MS = 700;

/** @type {import("../types.js").Source} */
export const source = await import(`../${document.body.dataset.source}/source.js`);

export const main = el("main");
const crumbs = el("nav.crumbs", { "aria-label": "Breadcrumbs" });
const published = el("span");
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

function searchForm() {
  const kept = document.body.dataset.page === "overview" ? [...currentQuery()] : [];
  const label = isLive ? "Search prompts, replies, commands" : "Search prompts";
  const value = new Map(kept).get("q");
  return el(
    "form.search",
    { role: "search", "aria-label": "All tasks", action: link("overview") },
    el("input", { type: "search", name: "q", value, placeholder: label, "aria-label": label }),
    kept.map(([name, value]) => name !== "q" && el("input", { type: "hidden", name, value })),
  );
}

function footer() {
  if (!isLive) {
    const limits = "This is a static copy. It cannot answer SQL, or .json and .csv addresses.";
    return el("footer", null, limits, published);
  }
  const tables = ["tasks", "steps", "gaps"].map((name) => el("a", { href: link(name) }, name));
  const sql = el("a", { href: document.body.dataset.base }, "all tables and SQL");
  return el("footer", null, "In Datasette:", tables, sql);
}

/**
 * Draw a page now and, on a live server, again whenever its data changes.
 * @template Data
 * @param {() => Promise<Data>} load
 * @param {(data: Data) => void | Promise<void>} draw
 */
export async function runPage(load, draw) {
  place("Loading");
  document.body.append(el("header.bar", null, crumbs, status, searchForm()), main, footer());
  let drawn = null;
  async function refresh() {
    try {
      const data = await load();
      const text = JSON.stringify(data);
      if (text !== drawn) await draw(data);
      drawn = text;
      return true;
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      if (drawn && error.code === "unavailable") return false;
      drawn = null;
      place("Nothing to show");
      redraw(main, errorView(error));
      return error.code !== "unavailable";
    }
  }

  // The state is asked for first, so that no change can fall between it and the data.
  const asked = readState();
  await refresh();
  let seen = (await asked)?.revision;
  document.body.dataset.ready = "";
  while (isLive) {
    await new Promise((resume) => setTimeout(resume, POLL_MS));
    const state = document.hidden ? null : await readState();
    if (state && state.revision !== seen && (await refresh())) seen = state.revision;
  }
}

async function readState() {
  const state = await source.state().catch(() => null);
  published.textContent = state?.note ?? "";
  const note = state ? (state.sample ? "Sample data" : "") : "No answer from the server";
  if (status.textContent !== note) status.textContent = note;
  return state;
}
