// The keyboard. Letters work anywhere on the page; arrows work in the list of steps.

import { definitions, el } from "../shared/dom.js";
import { go } from "./address.js";

const PAGE_OF_LINES = 20;

/** @typedef {import("./timeline.js").Timeline} Timeline */

const press = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector))?.click();
const follow = (rel) => press(`a[rel=${rel}]`);

/** @type {[string, Record<string, (timeline: Timeline) => void>][]} */
const SHORTCUTS = [
  ["Next, previous step", { j: (t) => move(t, 1), k: (t) => move(t, -1) }],
  ["Next, previous failure", { n: (t) => t.seek(1), N: (t) => t.seek(-1) }],
  ["Find in this task", { "/": (t) => t.toolbar.search.focus() }],
  ["Zoom in, out", { "+": (t) => zoomAtSelection(t, 2), "-": (t) => zoomAtSelection(t, 1 / 2) }],
  ["Pan left, right", { a: (t) => t.ruler.pan(-0.2), d: (t) => t.ruler.pan(0.2) }],
  ["Fit the step, the task", { f: (t) => t.ruler.fit(t.selected), 0: (t) => t.ruler.fit() }],
  ["Copy a link to the step", { c: () => press(".panel .copy") }],
  ["Previous, next task", { "[": () => follow("prev"), "]": () => follow("next") }],
  ["Close the step", { Escape: () => go({ select: null }) }],
  ["These keys", { "?": () => keyHelp.togglePopover() }],
];
const ANYWHERE = Object.assign({}, ...SHORTCUTS.map(([, keys]) => keys));
ANYWHERE["="] = ANYWHERE["+"];

/** @type {Record<string, (timeline: Timeline) => void>} */
const IN_LIST = {
  ArrowDown: (t) => move(t, 1),
  ArrowUp: (t) => move(t, -1),
  PageDown: (t) => move(t, PAGE_OF_LINES),
  PageUp: (t) => move(t, -PAGE_OF_LINES),
  End: (t) => move(t, Infinity),
  Home: (t) => move(t, -Infinity),
  ArrowLeft: closeOrClimb,
  ArrowRight: openOrDescend,
};

const kbd = (key) => el("kbd", null, key);
export const keyHelp = el(
  "div.key-help",
  { id: "key-help", popover: "" },
  el("h2", null, "Keys and gestures"),
  definitions("figures", [
    ...SHORTCUTS.map(([text, keys]) => [text, Object.keys(keys).map(kbd)]),
    ["Move, collapse, expand", ["↑", "↓", "←", "→"].map(kbd)],
    ["Zoom at the pointer", "Ctrl + wheel, or pinch"],
    ["Zoom to a range", "Drag on the chart"],
    ["Go to a moment", "Click on the chart"],
    ["Pan", "Drag the bars"],
  ]),
);

/** @param {Timeline} timeline */
export function listenForKeys(timeline) {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target instanceof HTMLInputElement || !timeline.element.isConnected) return;
    if (event.key === "Escape" && keyHelp.matches(":popover-open")) return;
    const inList =
      event.target === timeline.waterfall.element ||
      (event.target === document.body && timeline.selected);
    const action = ANYWHERE[event.key] ?? (inList && IN_LIST[event.key]);
    if (!action) return;
    event.preventDefault();
    action(timeline);
  });
}

/** Zoom around the selected step if it is in sight. @param {Timeline} timeline */
export function zoomAtSelection({ ruler, selected }, factor) {
  const x = selected && ruler.view.x(selected.start + (selected.ms ?? 0) / 2);
  ruler.zoom(factor, x >= 0 && x <= 1 ? x : 0.5);
}

/** @param {Timeline} timeline */
const position = ({ waterfall, selected }) => waterfall.indexOf(selected?.id);

/** @param {Timeline} timeline @param {number} by */
function move(timeline, by) {
  const { lines, element } = timeline.waterfall;
  const line = lines[Math.min(Math.max(position(timeline) + by, 0), lines.length - 1)];
  if (line) timeline.jumpTo(line.row.id, "move");
  element.focus({ preventScroll: true });
}

/** @param {Timeline} timeline */
function closeOrClimb(timeline) {
  const { lines } = timeline.waterfall;
  const at = position(timeline);
  if (at < 0) return;
  if (lines[at].hasChildren && lines[at].isOpen) return timeline.toggle(lines[at].row.id);
  const above = lines.findLastIndex((line, index) => index < at && line.depth < lines[at].depth);
  if (above >= 0) move(timeline, above - at);
}

/** @param {Timeline} timeline */
function openOrDescend(timeline) {
  const line = timeline.waterfall.lines[position(timeline)];
  if (!line?.hasChildren) return;
  if (line.isOpen) move(timeline, 1);
  else timeline.toggle(line.row.id);
}
