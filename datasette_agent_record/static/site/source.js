// Data from the files that `datasette publish static` wrote.

import { FORMATS } from "../shared/links.js";
import { downloadButton } from "./downloads.js";
import { contents, file } from "./files.js";
import { resolveSession, resolveTask } from "./prefixes.js";
import { traceRows } from "./rows.js";
import { searchContent, textsOf } from "./search.js";

export { overview } from "./overview.js";
export { report, reports } from "./reports.js";

export const state = contents;

async function named(prefix) {
  const name = await resolveSession(prefix);
  return { name, ...(await file(name.file))[name.root] };
}

async function part({ name, files }, task, kind) {
  return (await file(files[task][kind]))[`${name.root} ${task}`];
}

export const session = async (query) => (await named(query.get("session"))).page;

export async function trace(query) {
  const found = await named(query.get("session"));
  const { name, page } = found;
  const task = resolveTask(name, page.tasks, query.get("task"));
  if (name.id === name.root) return part(found, task, "trace");
  const [whole, gaps] = await Promise.all([part(found, task, "trace"), part(found, task, "gaps")]);
  return { ...whole, subagent: name.id, gaps: gaps[name.id] };
}

export const reportLinks = (report) =>
  FORMATS.map((format) => downloadButton(report.name, format, () => report));

export const details = async ({ task }) => part(await named(task.session), task.task, "details");

export async function said(query) {
  const found = await named(query.get("session"));
  return part(found, resolveTask(found.name, found.page.tasks, query.get("task")), "said");
}

export const content = async ({ task }) => part(await named(task.session), task.task, "content");

export async function find(trace, words) {
  const texts = Object.entries((await content(trace)).items).map(([id, item]) => {
    return [id, Object.values(textsOf(item)).join("\n").toLowerCase()];
  });
  const holding = (word) => texts.flatMap(([id, text]) => (text.includes(word) ? id : []));
  return { holders: words.map(holding) };
}

export const grep = (query) => searchContent(query, (task) => content({ task }));

/** @param {import("../types.js").Trace} trace */
export async function table(trace) {
  return {
    ...traceRows(trace, await details(trace)),
    in_csv: await file((await contents()).in_csv),
  };
}

export const download = (trace, format) =>
  downloadButton(`trace-${trace.task.task}`, format, () => table(trace));
