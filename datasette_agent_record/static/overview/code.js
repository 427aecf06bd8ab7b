// What a search names, if it is a commit's hash, a path or a pull request's address.

import { grid, rowsOf } from "../lists/grid.js";
import { el } from "../shared/dom.js";
import { source } from "../shared/frame.js";
import { isLive } from "../shared/links.js";

const ROWS = 8;

/**
 * A static site gives a report whole, so its rows are chosen here. `q` only spares a server work.
 * @param {string} typed
 */
function lookUp(typed) {
  const text = typed.toLowerCase().replaceAll("\\", "/");
  const request = /^https?:\/\/\S+?\/(pull|merge_requests|pull-requests)\/\d+/.exec(text)?.[0];
  if (request) {
    const fits = ({ url }) => url.toLowerCase() === request;
    return { name: "cost_by_pull_request", q: "", fits, columns: ["url", "tasks", "cost", "at"] };
  }
  if (/^[0-9a-f]{7,64}$/.test(text)) {
    const fits = ({ hash }) => hash && (hash.startsWith(text) || text.startsWith(hash));
    return { name: "commits_made", q: text, fits, columns: ["hash", "at", "repository", "branch"] };
  }
  // As an editor or a stack trace gives it, a path may have a line's number.
  const wanted = text.replace(/^\.\//, "").replace(/(:\d+)+$/, "");
  const fits = ({ path }) =>
    path.toLowerCase().includes(wanted) || wanted.endsWith(`/${path.toLowerCase()}`);
  const columns = ["path", "repository", "tasks", "edits", "latest"];
  return (
    /^\S*[./]\S*$/.test(wanted) && {
      name: "files_changed",
      q: wanted.split("/").at(-1),
      fits,
      columns,
    }
  );
}

/** @param {URLSearchParams} query */
export async function codeMatches(query) {
  const asked = lookUp(query.get("q")?.trim() ?? "");
  if (!asked) return null;
  const parameters = new URLSearchParams(query);
  parameters.set("q", asked.q);
  parameters.set("limit", "1000000");
  // A site has only a period's most changed files.
  if (!isLive && asked.name === "files_changed")
    for (const name of ["since", "until"]) parameters.delete(name);
  // Whoever may not see these tables can still search the rest.
  const report = await source.report(asked.name, parameters).catch(() => null);
  const rows = report ? rowsOf(report).filter(asked.fits).slice(0, ROWS) : [];
  return rows.length ? { title: report.title, columns: asked.columns, rows } : null;
}

/** @param {Awaited<ReturnType<typeof codeMatches>>} matches */
export const codeSection = ({ title, columns, rows }) =>
  el("section", { "data-section": "code" }, el("h2", null, title), grid(columns, rows));
