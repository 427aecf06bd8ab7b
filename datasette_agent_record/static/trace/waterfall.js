// The list of lines. An ordinary task is drawn whole; a large one only where the reader is.

import { el, styled } from "../shared/dom.js";
import { linePart, placeMarks } from "./line.js";
import { patch } from "./patch.js";

const DRAWN_WHOLE = 1000;
/** When more lines than this arrive at once, those in the window are painted before the rest. */
const LAID_OUT_WHOLE = 250;
const ARRIVING_MS = 300;
const CHUNK = 24;

export class Waterfall {
  element = el("div.lines", { role: "tree", "aria-label": "Steps", tabindex: 0 });
  /** @type {import("./outline.js").Line[]} */
  lines = [];
  /** @type {WeakMap<HTMLElement, import("./scale.js").View>} */
  #placedFor = new WeakMap();
  #range = "";
  #selected = null;

  #sort = null;
  #first = 0;

  constructor() {
    for (const event of ["scroll", "resize"]) addEventListener(event, () => this.draw());
  }

  get #lineHeight() {
    return Number.parseFloat(getComputedStyle(this.element).getPropertyValue("--line"));
  }

  /** @param {import("./outline.js").Line[]} lines @param {string | null} sort */
  show(lines, sort) {
    [this.lines, this.#sort, this.#range] = [lines, sort, ""];
    styled(this.element, { height: `calc(${lines.length} * var(--line))` });
    this.draw();
  }

  /** @param {import("./scale.js").View} view */
  zoom(view) {
    this.view = view;
    this.draw();
  }

  /** @param {string | null} id */
  select(id) {
    this.#selected = id;
    this.element.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
    const element = id && document.getElementById(`row-${id}`);
    if (!element) return this.element.removeAttribute("aria-activedescendant");
    element.setAttribute("aria-selected", "true");
    this.element.setAttribute("aria-activedescendant", element.id);
  }

  /** @param {string | null} id */
  indexOf(id) {
    return this.lines.findIndex(({ row }) => row.id === id);
  }

  /** Where a line is in the window, drawn or not. @param {number} index */
  boxAt(index) {
    const height = this.#lineHeight;
    return { top: this.element.getBoundingClientRect().top + index * height, height };
  }

  /** The line at a height in the window. @param {number} y */
  indexAt(y) {
    const { top, height } = this.boxAt(0);
    return Math.floor((y - top) / height);
  }

  /** Draw what is in sight. */
  draw() {
    if (!this.element.isConnected) return;
    const chunk = (y) => Math.floor(this.indexAt(y) / CHUNK) * CHUNK;
    const near = [Math.max(chunk(0) - CHUNK, 0), Math.max(chunk(innerHeight), 0) + 2 * CHUNK];
    const range = this.lines.length > DRAWN_WHOLE ? near : [0, this.lines.length];
    if (String(range) !== this.#range) this.#fill(...range);
    this.#range = String(range);
    // A zoom moves only the bars near the window. Scrolling brings the others up to date.
    this.#place(...near);
  }

  #fill(first, end) {
    const parts = this.lines.slice(first, end).map((line) => linePart(line, this.#sort));
    if (parts.length - this.element.childElementCount > LAID_OUT_WHOLE) {
      this.element.classList.add("arriving");
      setTimeout(() => this.element.classList.remove("arriving"), ARRIVING_MS);
    }
    patch(this.element, parts);
    this.#first = first;
    styled(this.element, { "padding-top": `calc(${first} * var(--line))` });
    this.#place(first, end, (element) => !this.#placedFor.has(element));
    this.select(this.#selected);
  }

  #place(first, end, isStale = (element) => this.#placedFor.get(element) !== this.view) {
    this.lines.slice(first, end).forEach(({ row }, index) => {
      const element = /** @type {HTMLElement} */ (
        this.element.children[first - this.#first + index]
      );
      if (!isStale(element)) return;
      placeMarks(element, row, this.view);
      this.#placedFor.set(element, this.view);
    });
  }
}
