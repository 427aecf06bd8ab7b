// The list of lines. An ordinary task is drawn whole; a large one only where the reader is.

import { el, styled } from "../shared/dom.js";
import { lineElement, lineKey, placeMark } from "./line.js";

const DRAWN_WHOLE = 1000;
/** When more lines than this arrive at once, those in the window are painted before the rest. */
const LAID_OUT_WHOLE = 250;
const ARRIVING_MS = 300;
const CHUNK = 24;

export class Waterfall {
  element = el("div.lines", { role: "tree", "aria-label": "Steps", tabindex: 0 });
  /** @type {import("./model.js").Line[]} */
  lines = [];
  /** By `lineKey`, so that a change redraws only the lines that differ. @type {Map<string, HTMLElement>} */
  #drawn = new Map();
  /** @type {WeakMap<HTMLElement, import("./scale.js").View>} */
  #placedFor = new WeakMap();
  #range = "";
  #selected = null;

  /** @param {HTMLElement} cover What stays at the top of the window, over the lines. */
  constructor(cover) {
    this.cover = cover;
    for (const event of ["scroll", "resize"]) addEventListener(event, () => this.#draw());
  }

  get #lineHeight() {
    return Number.parseFloat(getComputedStyle(this.element).getPropertyValue("--line"));
  }

  /** @param {import("./model.js").Line[]} lines @param {import("./scale.js").View} view */
  show(lines, view) {
    [this.lines, this.view, this.#range] = [lines, view, ""];
    styled(this.element, { height: `calc(${lines.length} * var(--line))` });
    this.#draw();
  }

  /** @param {import("./scale.js").View} view */
  zoom(view) {
    this.view = view;
    this.#draw();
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

  /** @param {number} index */
  #top(index) {
    return this.element.getBoundingClientRect().top + index * this.#lineHeight;
  }

  /**
   * Scroll a line into sight: by the least that will do if it is near, else to the middle.
   * @param {string} id
   * @param {number} bottom Where the window's clear part ends.
   */
  reveal(id, bottom) {
    const index = this.indexOf(id);
    if (index < 0) return;
    const [top, height, clear] = [this.#top(index), this.#lineHeight, this.cover.offsetHeight];
    const outside = Math.min(top - clear, 0) || Math.max(top + height - bottom, 0);
    scrollBy(0, Math.abs(outside) > 2 * height ? top - (clear + bottom - height) / 2 : outside);
    this.#draw();
  }

  /** Make a change, and leave the line at the top of the window where it was. */
  keepingPlace(change) {
    const index = Math.ceil((this.cover.offsetHeight - this.#top(0)) / this.#lineHeight);
    const [id, before] = [index > 0 && this.lines[index]?.row.id, this.#top(index)];
    change();
    const now = this.indexOf(id);
    if (now >= 0) scrollBy(0, this.#top(now) - before);
    this.#draw();
  }

  #draw() {
    if (!this.element.isConnected) return;
    const [top, height] = [this.#top(0), this.#lineHeight];
    const chunk = (y) => Math.floor((y - top) / height / CHUNK) * CHUNK;
    const near = [Math.max(chunk(0) - CHUNK, 0), Math.max(chunk(innerHeight), 0) + 2 * CHUNK];
    const range = this.lines.length > DRAWN_WHOLE ? near : [0, this.lines.length];
    if (String(range) !== this.#range) this.#fill(...range);
    this.#range = String(range);
    // A zoom moves only the bars near the window. Scrolling brings the others up to date.
    for (const line of this.lines.slice(...near)) this.#place(this.#drawn.get(lineKey(line)), line);
  }

  #fill(first, end) {
    const wanted = new Map(this.lines.slice(first, end).map((line) => [lineKey(line), line]));
    for (const [key, element] of this.#drawn) {
      if (wanted.has(key)) continue;
      element.remove();
      this.#drawn.delete(key);
    }
    if (wanted.size - this.#drawn.size > LAID_OUT_WHOLE) {
      this.element.classList.add("arriving");
      setTimeout(() => this.element.classList.remove("arriving"), ARRIVING_MS);
    }
    let next = this.element.firstChild;
    for (const [key, line] of wanted) {
      const element = this.#drawn.get(key) ?? this.#place(lineElement(line), line);
      this.#drawn.set(key, element);
      if (element === next) next = next.nextSibling;
      else this.element.insertBefore(element, next);
    }
    styled(this.element, { "padding-top": `calc(${first} * var(--line))` });
    this.select(this.#selected);
  }

  #place(element, line) {
    if (this.#placedFor.get(element) !== this.view) placeMark(element, line.row, this.view);
    this.#placedFor.set(element, this.view);
    return element;
  }
}
