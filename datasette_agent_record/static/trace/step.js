// What happened in a step: its input, diff and output. The panel and the conversation both draw it.

import { el, withCode } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { source } from "../shared/frame.js";
import { markdown } from "../shared/markdown.js";
import { diffBlock, fileNote, lineCounts } from "./diff.js";
import { isStep, wentWrong } from "./model.js";
import { from } from "./patch.js";
import { textBlock, titled, valueTree } from "./text.js";

/**
 * @typedef {import("./model.js").Row} Row
 * @typedef {{detail: import("../types.js").Detail, content: import("../types.js").Content}} Loaded
 */

/** @param {import("./model.js").Model} model @param {Row} row @returns {Promise<Loaded>} */
export async function loadStep({ trace }, { id, step }) {
  const hasDetail = step === "message" || isStep({ step });
  const hasContent = ["tool", "say", "thinking"].includes(step);
  const [details, contents] = await Promise.all([
    hasDetail ? source.details(trace, id) : {},
    hasContent && source.content(trace, { only: id }),
  ]);
  const { items, absent } = /** @type {import("../types.js").Contents} */ (contents || {});
  return { detail: details[id] ?? {}, content: items?.[id] ?? { absent } };
}

/** @param {Row} row @param {Loaded} loaded */
export function stepParts(row, { detail, content }) {
  const { output, files = [], cut = {} } = content;
  const result = output ?? detail.error;
  const resultTitle = {
    failed: "Error",
    refused: "Why it was refused",
    invalid: "Why it was invalid",
  };
  const [given, ...more] = row.step === "tool" ? inputParts(detail, content) : [];
  const described = row.step !== "tool" && detail.detail;
  return [
    described &&
      from(words, { title: row.step === "gate" ? "Reason" : "Description", text: described }),
    detail.text && from(words, { title: "Message", text: detail.text }),
    content.tree && from(prose, { title: "Text", text: content.text, tree: content.tree }),
    !files.length && given,
    ...files.map((file) => from(diff, { file, isApplied: !wentWrong(row), bytes: cut.diff })),
    result &&
      from(text, {
        title: resultTitle[row.outcome] ?? "Output",
        text: result,
        style: wentWrong(row) ? row.outcome : "output",
        bytes: cut.output,
      }),
    ...(files.length ? [given, ...more].filter(Boolean).map(behindFold) : more),
    detail.brief && from(prose, { title: "Brief", text: detail.brief, tree: detail.brief_tree }),
    detail.report &&
      from(prose, { title: "Report", text: detail.report, tree: detail.report_tree }),
    content.absent && from(note, content.absent),
  ];
}

/** With no content, the record still has a call's file and the head of its command. @param {Loaded["detail"]} detail @param {Loaded["content"]} content */
function inputParts({ target, detail }, { command, arguments: value, cut }) {
  const bytes = cut?.input;
  const title = command ? "Options" : "Input";
  const kept = [
    command && from(text, { title: "Command", text: command, bytes }),
    value && from(tree, { title, value, bytes: !command && bytes }),
  ];
  const recorded = [
    detail && from(text, { title: "Command or input", text: detail }),
    target && from(text, { title: "Target", text: target }),
  ];
  return (command || value ? kept : recorded).filter(Boolean);
}

/** @param {import("./patch.js").Part} part @returns {import("./patch.js").Part} */
const behindFold = ([key, build]) => [
  key,
  () => el("details.block", null, el("summary", null, "As it was asked for"), build()),
];

/** @param {string} text */
export const note = (text) => el("p.note", null, withCode(text));

const cutNote = (bytes) => bytes && note(`Its middle was not kept: it was ${count(bytes)} bytes.`);

/** @param {{title: string, text: string, style?: string, bytes?: number}} block */
const text = ({ title, text, style, bytes }) =>
  titled(title, text, textBlock(text, style), cutNote(bytes));
const words = ({ title, text }) => titled(title, text, el("p.words", null, text));
const prose = ({ title, text, tree }) => titled(title, text, markdown(tree));

function tree({ title, value, bytes }) {
  if (typeof value === "string") return text({ title, text: value, bytes });
  return titled(
    title,
    JSON.stringify(value, null, 2),
    el("div.text", null, valueTree(value)),
    cutNote(bytes),
  );
}

function diff({ file, isApplied, bytes }) {
  const block = titled(file.path, file.diff, diffBlock(file), cutNote(bytes));
  const state = isApplied ? lineCounts(file) : el("span.badge.failed", null, "not applied");
  block.querySelector("h3").after(el("span.file-notes", null, fileNote(file), state));
  block.classList.add("file");
  return block;
}
