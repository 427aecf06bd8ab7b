// The Timeline view: facets, the ruler, and a line for each row.

import { el, redraw } from "../shared/dom.js";
import { address, amend, go, inPlace } from "./address.js";
import { button, menu, plainButton } from "./controls.js";
import { traceFacets } from "./facets.js";
import { ancestors, isCritical } from "./model.js";
import { isNarrowed, NO_FILTERS, openness, toggling, toLines } from "./outline.js";
import { changeDetector } from "./patch.js";
import { listenForPointer } from "./pointer.js";
import { Ruler } from "./ruler.js";
import { Waterfall } from "./waterfall.js";

const LAYOUT = [...Object.keys(NO_FILTERS), "fold", "toggled", "sort"];

/** @typedef {import("./model.js").Row} Row */

export class Timeline {
  title = "Timeline";
  hasPanel = true;
  waterfall = new Waterfall();
  ruler = new Ruler((view) => this.waterfall.zoom(view));
  cover = this.ruler.element;
  #hasChanged = changeDetector();

  #sort = menu("sort", "Order", {
    "": "In order",
    time: "Slowest first",
    cost: "Costliest first",
  });
  #fold = menu(
    "fold",
    "Folding",
    { "": "Fold reads", subagents: "Fold subagents", none: "Expand all" },
    { toggled: null },
  );
  #path = button("Critical path", () => this.togglePath(), "The steps that decided when it ended");
  tools = [this.#sort.element, this.#fold.element, this.#path];
  head = el("div.facets", {
    onclick: inPlace((anchor) => {
      const name = anchor.closest("[data-facet]").getAttribute("data-facet");
      go({ [name]: new URL(anchor.href).searchParams.get(name), toggled: null });
    }),
  });
  #empty = el("p.empty", { hidden: "" });
  #body = el("div.body", null, this.ruler.guides, this.waterfall.element, this.#empty);
  element = el("section.chart", { "aria-label": "Timeline" }, this.cover, this.#body);
  focusable = this.waterfall.element;

  /** @param {import("./page.js").TaskPage} page */
  constructor(page) {
    this.page = page;
    listenForPointer(this);
  }

  show() {
    const { model, found, matches } = this.page;
    const query = address();
    this.ruler.show(model, query);
    if (this.#hasChanged(model, matches, ...LAYOUT.map((name) => query.get(name)))) {
      redraw(this.head, traceFacets(found, model.trace.agents, query));
      this.#drawLines(toLines(model.rows, matches, query));
    }
    this.waterfall.select(query.get("select"));
    this.#sort.show();
    this.#fold.show();
    this.#fold.element.disabled = isNarrowed(query) || query.has("sort");
    this.#path.hidden = !model.rows.some(isCritical);
    this.#path.setAttribute("aria-pressed", String(query.has("path")));
    this.element.classList.toggle("on-path", query.has("path"));
  }

  /** @param {import("./outline.js").Line[]} lines */
  #drawLines(lines) {
    const clear = plainButton("Show every step", () => go(NO_FILTERS));
    const none = isNarrowed(address()) ? ["No step matches. ", clear] : "This task has no calls.";
    redraw(this.#empty, !lines.length && none);
    this.#empty.hidden = lines.length > 0;
    this.waterfall.element.hidden = !lines.length;
    this.waterfall.show(lines, address().get("sort"));
  }

  get stops() {
    return this.waterfall.lines.map((line) => line.row);
  }

  /** @param {string} id */
  boxOf(id) {
    const index = this.waterfall.indexOf(id);
    return index < 0 ? null : this.waterfall.boxAt(index);
  }

  /** @param {number} y */
  idAt(y) {
    return this.waterfall.lines[this.waterfall.indexAt(y)]?.row.id;
  }

  /** Give a row a line, if a filter, the order or a fold hides it. @param {Row} row */
  uncover(row) {
    const change = (changes) => {
      if (this.waterfall.indexOf(row.id) >= 0) return;
      amend(changes);
      this.page.update();
    };
    if (!this.page.matches.includes(row)) change(NO_FILTERS);
    change({ sort: null });
    const isOpen = openness(address());
    change(
      toggling(
        address(),
        ancestors(row).filter((above) => !isOpen(above)),
      ),
    );
  }

  /** @param {Row} row */
  revealed(row) {
    this.waterfall.draw(); // without waiting for the scroll's event
    this.ruler.reach(row);
  }

  /** Open or close a row. What it hides cannot stay selected. @param {Row} row */
  toggle(row) {
    const { selected } = this.page;
    const hidesSelected = selected && ancestors(selected).includes(row);
    go({ ...toggling(address(), [row]), ...(hidesSelected && { select: row.id }) });
  }

  togglePath() {
    go({ path: !address().has("path") && "critical" });
  }
}
