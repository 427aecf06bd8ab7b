// Data from the Datasette plugin.

import { el } from "../shared/dom.js";
import { answer, RequestError } from "../shared/errors.js";
import { link, parametersOf } from "../shared/links.js";

/** @param {string} name @param {import("../shared/links.js").Parameters} [parameters] */
async function get(name, parameters) {
  const response = await answer(fetch(link(`-/agent-record/${name}.json`, parameters)));
  const data = await response.json();
  if (!response.ok) throw new RequestError(data);
  return data;
}

export const state = () => get("state");
export const overview = (query) => get("overview", parametersOf(query));
export const session = (query) => get("session", { session: query.get("session") });
export const trace = (query) =>
  get("trace", { session: query.get("session"), task: query.get("task") });
export const details = ({ task }, only) =>
  get("details", { session: task.session, task: task.task, only });
export const said = (query) =>
  get("said", { session: query.get("session"), task: query.get("task") });
export const content = ({ task }, part) =>
  get("content", { session: task.session, task: task.task, ...part });
export const find = ({ task }, words) =>
  get("find", { session: task.session, task: task.task, q: words.join(" ") });

export const grep = (query) => get("grep", parametersOf(query));

export const reports = () => get("reports");
export const report = (name, query) => get(`reports/${name}`, parametersOf(query));

/** @param {import("../types.js").Report} report @param {URLSearchParams} query */
export function reportLinks({ name, parameters }, query) {
  const given = { ...parametersOf(query), _sort: null, _sort_desc: null };
  return [
    el("a", { href: link(`${name}.json`, { ...given, _shape: "array" }) }, "JSON"),
    el("a", { href: link(`${name}.csv`, { ...given, _dl: 1 }) }, "CSV"),
    el("a", { href: link(name, { ...parameters, _show_sql: 1 }) }, "SQL in Datasette"),
  ];
}

export function download({ task, subagent }, format) {
  const traced = subagent ? { session: subagent } : { session: task.session, task: task.task };
  const href = link(`trace.${format}`, { ...traced, _shape: format === "json" && "array" });
  return el("a", { href, download: `trace-${task.task}.${format}` }, format.toUpperCase());
}
