// A task, drawn as its address says: one of the views, the toolbar and the selected step's panel.

import { el } from "../shared/dom.js";
import { address, go, inPlace, onAddress } from "./address.js";
import { Changes } from "./changes.js";
import { failure } from "./controls.js";
import { Conversation } from "./conversation.js";
import { Cost } from "./cost.js";
import { Search } from "./find.js";
import { hidesFailure, wentWrong } from "./model.js";
import { eachOnce, FILTERS, filtered } from "./outline.js";
import { Panel } from "./panel.js";
import { asDrawn, changeDetector, patch } from "./patch.js";
import { rowLink } from "./rows.js";
import { Timeline } from "./timeline.js";
import { Toolbar } from "./toolbar.js";

/**
 * @typedef {import("./model.js").Row} Row
 * @typedef {import("../shared/dom.js").Child} Child
 *
 * @typedef {object} View
 * @property {string} title
 * @property {HTMLElement} element
 * @property {HTMLElement} focusable
 * @property {HTMLElement} [head] Stands above it and the panel.
 * @property {HTMLElement} [cover] Stays at the top of the window, over it.
 * @property {HTMLElement[]} [tools] For the toolbar.
 * @property {boolean} [hasPanel]
 * @property {boolean} [hasOnlyStops] It can show no other row.
 * @property {() => void | Promise<void>} show Called at each change of the model or the address.
 * @property {Row[]} stops The rows that the keyboard walks through.
 * @property {(id: string) => {top: number, height: number} | null} boxOf
 * @property {(y: number) => string | undefined} idAt
 * @property {(row: Row) => void | Promise<unknown>} [uncover] Before a row is scrolled to.
 * @property {(row: Row) => void} [revealed] After.
 */

export class TaskPage {
  /** @type {import("./model.js").Model} */
  model;
  /** The rows that the search leaves. @type {Row[]} */
  found = [];
  /** Those that the filters leave too. @type {Row[]} */
  matches = [];
  #search = new Search(() => this.update());
  #hasChanged = changeDetector();
  /** Where the keyboard goes on from, once the panel is closed. */
  #lastSelected = null;

  timeline = new Timeline(this);
  conversation = new Conversation(this);
  /** @type {Record<string, View>} */
  views = {
    timeline: this.timeline,
    conversation: this.conversation,
    changes: new Changes(this),
    cost: new Cost(this),
  };
  toolbar = new Toolbar(this);
  panel = new Panel(this);
  #head = el("div");
  #stage = el("div.stage");
  element = el("div.task", null, this.toolbar.element, this.#head, this.#stage);

  constructor() {
    onAddress(async (isReturn) => {
      if (!this.model) return;
      const before = this.#stage.firstChild;
      await this.update();
      const isAnother = this.view.element !== before;
      if (isAnother) scrollBy(0, Math.min(this.element.getBoundingClientRect().top, 0));
      if (isReturn || isAnother) this.reveal();
    });
  }

  /** @returns {View} */
  get view() {
    const name = address().get("view");
    return Object.hasOwn(this.views, name) ? this.views[name] : this.timeline;
  }

  get selected() {
    return this.model.byId.get(address().get("select"));
  }

  /**
   * Draw a new model, and leave the row that the reader is at where it was.
   * @param {import("./model.js").Model} model
   * @param {() => void} drawAround Draws the rest of the page, which may move the rows.
   */
  async show(model, drawAround) {
    const anchor = this.model && this.#anchor();
    const keepPlace = () => {
      // A selected read may have just become part of a run.
      const { view, selected } = this;
      if (selected && selected.id === anchor?.id && !view.boxOf(selected.id))
        view.uncover?.(selected);
      const top = anchor?.measure();
      if (top !== undefined) scrollBy(0, top - anchor.top);
    };
    this.model = model;
    drawAround();
    const drawn = this.update();
    keepPlace();
    const [y, href] = [scrollY, String(address())];
    await drawn;
    if (y === scrollY && href === String(address())) keepPlace();
  }

  /** The selected row if it is in sight; else the first that is, once the header is out of it. */
  #anchor() {
    const { view } = this;
    const [top, bottom] = this.#clearPart();
    const box = this.selected && view.boxOf(this.selected.id);
    const isInSight = box && box.top + box.height > top && box.top < bottom;
    const id = isInSight ? this.selected.id : view.idAt(top);
    const measure = () => (id ? view.boxOf(id) : view.element.getBoundingClientRect())?.top;
    return id || measure() < top ? { id, top: measure(), measure } : null;
  }

  /** The part of the window that nothing covers. */
  #clearPart() {
    const stuck = [this.toolbar.element, this.view.cover].filter(
      (it) => it && getComputedStyle(it).position === "sticky",
    );
    const sheet = this.panel.element;
    const isOverRows = !sheet.hidden && getComputedStyle(sheet).position === "fixed";
    const top = stuck.reduce((sum, it) => sum + it.offsetHeight, 0);
    return [top, isOverRows ? sheet.getBoundingClientRect().top : innerHeight];
  }

  /** Resolves when all that the address asks for is drawn. */
  update() {
    const { view } = this;
    const searched = this.#search.ask(this.model, address().get("q"));
    this.#match();
    this.#lastSelected = this.selected?.id ?? this.#lastSelected;
    const { error } = this.#search;
    const retry = () => this.searchAgain();
    patch(this.#head, [
      error && asDrawn(failure(new Error(`Nothing was searched. ${error.message}`), retry)),
      view.head && [view.title, () => view.head],
    ]);
    patch(this.#stage, [
      [view.title, () => view.element],
      ["panel", () => this.panel.element],
    ]);
    const panel = this.panel.show(view.hasPanel ? address().get("select") : null);
    const drawn = Promise.all([searched, panel, view.show()]);
    this.toolbar.show();
    return drawn.then(() => this.toolbar.show());
  }

  /** Ask once more, if the last search failed. */
  searchAgain() {
    this.#search.forgetFailure();
    return this.update();
  }

  #match() {
    const { ids } = this.#search;
    const filters = new URLSearchParams(this.view === this.timeline ? address() : "");
    if (!this.#hasChanged(this.model, ids, ...FILTERS.map((name) => filters.get(name)))) return;
    this.found = this.model.rows.filter((row) => !ids || ids.has(row.id));
    this.matches = filtered(this.found, filters);
  }

  /** A link to a row, which a plain click follows in place. @param {Row} row @param {Child} text @param {string} [view] */
  link(row, text, view) {
    const changes = { ...(view && { view: view !== "timeline" && view }), select: row.id };
    const onclick = inPlace(() => {
      go(changes, "jump");
      this.reveal();
    });
    return el("a", { href: rowLink(this.model, changes), onclick }, text);
  }

  /** Select a row and bring it into sight. @param {string} id @param {string | null} [gesture] */
  jumpTo(id, gesture = "jump") {
    go({ select: id }, gesture);
    this.reveal();
  }

  /** Bring the selected row into sight, and again once what is in it has loaded. */
  async reveal() {
    const { view, selected } = this;
    const loading = selected && view.uncover?.(selected);
    this.#scrollToSelected();
    if (!loading) return;
    await loading;
    if (selected === this.selected) this.#scrollToSelected();
  }

  /** By the least that will do if it is near, else to the middle. */
  #scrollToSelected() {
    const { view, selected } = this;
    const box = selected && view.boxOf(selected.id);
    if (!box) return;
    const [top, bottom] = this.#clearPart();
    const height = Math.min(box.height, bottom - top);
    const outside = Math.min(box.top - top, 0) || Math.max(box.top + height - bottom, 0);
    const isNear = Math.abs(outside) < (bottom - top) / 4;
    scrollBy(0, isNear ? outside : box.top - (top + bottom - height) / 2);
    view.revealed?.(selected);
  }

  /** @param {number} by How many of the view's rows. */
  move(by) {
    const { stops, focusable } = this.view;
    const from = stops.findIndex((row) => row.id === (this.selected?.id ?? this.#lastSelected));
    const row = stops[Math.min(Math.max(from + by, 0), stops.length - 1)];
    if (row) this.jumpTo(row.id, "move");
    focusable.focus({ preventScroll: true });
  }

  /** The matches that this view can go to. */
  get reachable() {
    const stops = this.view.hasOnlyStops && new Set(this.view.stops);
    return stops ? this.matches.filter((row) => stops.has(row)) : this.matches;
  }

  get failures() {
    return eachOnce(this.reachable.filter((row) => wentWrong(row) || hidesFailure(row)));
  }

  /** Go to the next or previous of some rows, wrapping round. @param {Row[]} among @param {1 | -1} direction */
  seek(among, direction) {
    const wanted = new Set(among);
    const ordered = direction > 0 ? this.model.rows : this.model.rows.toReversed();
    const from = ordered.indexOf(this.selected ?? this.model.byId.get(this.#lastSelected));
    const next =
      ordered.find((row, index) => index > from && wanted.has(row)) ??
      ordered.find((row) => wanted.has(row));
    if (next) this.jumpTo(next.id);
  }
}
