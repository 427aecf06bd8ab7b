// The keyboard. Letters work anywhere on the page; arrows work in the timeline's list.

import { definitions, el } from "../shared/dom.js";
import { go } from "./address.js";

const PAGE_OF_LINES = 20;

/**
 * @typedef {import("./page.js").TaskPage} TaskPage
 * @typedef {Record<string, (page: TaskPage) => void>} Keys
 */

const press = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector))?.click();
const openView = (number) => () => press(`.tabs a:nth-child(${number})`);

/** @param {(timeline: import("./timeline.js").Timeline) => void} act */
const onTimeline = (act) => (page) => page.view === page.timeline && act(page.timeline);
const zoom = (factor) => onTimeline(({ ruler }) => ruler.zoomAtSelection(factor));
const pan = (share) => onTimeline(({ ruler }) => ruler.pan(share));

/** @type {[string, Keys][]} */
const SHORTCUTS = [
  ["Switch view", { 1: openView(1), 2: openView(2), 3: openView(3), 4: openView(4) }],
  ["Next, previous step", { j: (it) => it.move(1), k: (it) => it.move(-1) }],
  [
    "Next, previous failure",
    { n: (it) => it.seek(it.failures, 1), N: (it) => it.seek(it.failures, -1) },
  ],
  ["Find in this task", { "/": (it) => it.toolbar.search.select() }],
  ["Mark the critical path", { p: onTimeline((it) => it.togglePath()) }],
  ["Zoom in, out", { "+": zoom(2), "-": zoom(1 / 2) }],
  ["Pan left, right", { a: pan(-0.2), d: pan(0.2) }],
  [
    "Fit the step, the task",
    {
      f: onTimeline(({ ruler, page }) => ruler.fit(page.selected)),
      0: onTimeline(({ ruler }) => ruler.fit()),
    },
  ],
  [
    "Copy a link to the step",
    { c: () => press(".panel .copy.link, .call[aria-current] > .inside > .own > .links .copy") },
  ],
  ["Previous, next task", { "[": () => press("a[rel=prev]"), "]": () => press("a[rel=next]") }],
  ["Close the step", { Escape: () => go({ select: null }) }],
  ["These keys", { "?": () => keyHelp.togglePopover() }],
];
const ANYWHERE = Object.assign({}, ...SHORTCUTS.map(([, keys]) => keys));
ANYWHERE["="] = ANYWHERE["+"];

/** @type {Keys} */
const IN_LIST = {
  ArrowDown: (it) => it.move(1),
  ArrowUp: (it) => it.move(-1),
  PageDown: (it) => it.move(PAGE_OF_LINES),
  PageUp: (it) => it.move(-PAGE_OF_LINES),
  End: (it) => it.move(Infinity),
  Home: (it) => it.move(-Infinity),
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

/** @param {TaskPage} page */
export function listenForKeys(page) {
  addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches("input, textarea") || !page.element.isConnected) return;
    if (event.key === "Escape" && keyHelp.matches(":popover-open")) return;
    const inList =
      page.view === page.timeline &&
      (target === page.view.focusable || (target === document.body && page.selected));
    const action = ANYWHERE[event.key] ?? (inList && IN_LIST[event.key]);
    if (!action) return;
    event.preventDefault();
    action(page);
  });
}

/** @param {TaskPage} page */
function closeOrClimb(page) {
  const { waterfall } = page.timeline;
  const { lines } = waterfall;
  const at = waterfall.indexOf(page.selected?.id);
  if (at < 0) return;
  if (lines[at].hasChildren && lines[at].isOpen) return page.timeline.toggle(lines[at].row);
  const above = lines.findLastIndex((line, index) => index < at && line.depth < lines[at].depth);
  if (above >= 0) page.move(above - at);
}

/** @param {TaskPage} page */
function openOrDescend(page) {
  const { waterfall } = page.timeline;
  const line = waterfall.lines[waterfall.indexOf(page.selected?.id)];
  if (!line?.hasChildren) return;
  if (line.isOpen) page.move(1);
  else page.timeline.toggle(line.row);
}
