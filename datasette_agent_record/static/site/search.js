// Search, as the server's index does it: whole words in any case or accent, the last by its start.

import { contents, file } from "./files.js";
import { narrowing } from "./tasks.js";

/** Chinese, Japanese and Thai put no space between words, so they are looked for anywhere. */
const UNSPACED = /[\u0e00-\u0e7f\u3040-\u9fff]/;

/** @param {string} typed @returns {Promise<import("../types.js").Hit[]>} The latest first. */
export async function search(typed) {
  const { folds, texts } = await file((await contents()).search);
  const words = typed.trim().split(/\s+/);
  const { fold, wanted } = UNSPACED.test(typed) ? anywhere(words) : asWords(words, folds);
  return (await Promise.all(texts.map((name) => file(name)))).flat().flatMap((row) => {
    const [at, session, task, step_id, kind, text, error] = row;
    const [inText, inError] = [fold(text ?? ""), fold(error ?? "")];
    const isFound = wanted.every((phrase) => inText.includes(phrase) || inError.includes(phrase));
    if (!wanted.length || !isFound) return [];
    const [found_in, excerpt] = inText.includes(wanted[0]) ? [kind, text] : ["error", error];
    return { at, session, task, step_id, found_in, excerpt };
  });
}

/** @param {string[]} words */
function anywhere(words) {
  const fold = (text) => text.toLowerCase();
  return { fold, wanted: words.map(fold) };
}

/** Each word typed is a phrase, as a.b is. @param {string[]} words @param {Record<string, string>} folds */
function asWords(words, folds) {
  const fold = (text) =>
    ` ${text.replace(/[^a-z0-9 ]/gu, (it) => folds[it] ?? it)} `.replace(/ {2,}/g, " ");
  const wanted = words.map(fold).map((it, at) => (at < words.length - 1 ? it : it.trimEnd()));
  return { fold, wanted: wanted.filter((it) => it.trim()) };
}

const strings = (value) =>
  value instanceof Object ? Object.values(value).flatMap(strings) : (value ?? []);

/** The parts of one step's content, or of one thing said. */
export const textsOf = (item) => ({
  input: strings([item.command, item.arguments]).join("\n"),
  output: item.output ?? "",
  diff: strings(item.files?.map((it) => it.diff)).join("\n"),
  said: item.text ?? "",
});

/** Content is matched as it is typed, in any case, from the latest task until the list is full. */
export async function searchContent(query, contentOf) {
  const typed = query.get("q")?.trim().toLowerCase();
  const hits = [];
  if (!typed || !(await contents()).has_content) return { hits };
  const { index, tasks } = await narrowing(query);
  const rows = Number(query.get("rows")) || index.limits.rows;
  for (const { at, session, task } of tasks) {
    const { items } = await contentOf({ session, task });
    for (const [step_id, item] of Object.entries(items).reverse()) {
      const part = Object.entries(textsOf(item)).find(([, it]) => it.toLowerCase().includes(typed));
      if (part) hits.push({ at, session, task, step_id, found_in: part[0], excerpt: part[1] });
    }
    if (hits.length > rows) break;
  }
  return { hits: hits.slice(0, rows), has_more: hits.length > rows };
}
