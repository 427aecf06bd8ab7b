// The head of the timeline: what part of the task is in sight, its axis and its context chart.

import { el } from "../shared/dom.js";
import { address, amend, go } from "./address.js";
import { axisParts } from "./axis.js";
import { ContextChart } from "./context.js";
import { button } from "./controls.js";
import { hidesFailure } from "./model.js";
import { makeScale, makeView, viewOf, zoomParameter } from "./scale.js";

/** @param {import("./model.js").Row} row */
const isLandmark = (row) =>
  row.outcome === "failed" ||
  hidesFailure(row) ||
  row.step === "message" ||
  (row.step === "compact" && !row.parent?.parent);

export class Ruler {
  /** @type {import("./scale.js").View} */
  view;
  #context = new ContextChart();
  #labels = el("div.axis", { "aria-hidden": true });
  #chartGuides = el("div.guides");
  brush = el("i.brush", { hidden: "" });
  plot = el("div.plot", null, this.#chartGuides, this.#context.chart, this.#labels, this.brush);
  #fold = button("Fold waits", () => go({ waits: !address().has("waits") && "full" }));
  #zoom = el(
    "div.segments",
    { role: "group", "aria-label": "Zoom" },
    button("−", () => this.zoomAtSelection(1 / 2), "Zoom out"),
    button("Fit", () => this.fit()),
    button("+", () => this.zoomAtSelection(2), "Zoom in"),
  );
  #controls = el("div.axis-controls", null, this.#fold, this.#zoom);
  element = el("div.ruler", null, this.#context.legend, this.#controls, this.plot);
  guides = el("div.guides");

  /** @param {(view: import("./scale.js").View) => void} onView */
  constructor(onView) {
    this.onView = onView;
    new ResizeObserver(() => this.view && this.#drawAxis()).observe(this.plot);
  }

  /** @param {import("./model.js").Model} model @param {URLSearchParams} query */
  show(model, query) {
    const [waits, zoom] = [query.get("waits"), query.get("zoom")];
    const isSameScale = model === this.model && waits === this.waits;
    // The address rounds the view, which would make a slow pan stick.
    if (isSameScale && zoom === zoomParameter(this.view)) return;
    if (!isSameScale) {
      const folded = makeScale(model.start, model.end, model.trace.waits);
      this.scale = waits === "full" ? makeScale(model.start, model.end, []) : folded;
      this.landmarks = model.rows.filter(isLandmark);
      this.#context.show(model);
      this.#fold.hidden = !folded.stretches.some(({ isFold }) => isFold);
      this.#fold.setAttribute("aria-pressed", String(waits !== "full"));
    }
    this.model = model;
    this.waits = waits;
    this.#setView(viewOf(this.scale, zoom));
  }

  /** @param {import("./scale.js").View} view */
  #setView(view) {
    this.view = view;
    this.#drawAxis();
    this.onView(view);
  }

  #drawAxis() {
    const width = this.plot.clientWidth;
    if (!width) return;
    const { labels, guides } = axisParts(this.view, width, this.landmarks);
    this.#labels.replaceChildren(...labels);
    this.#chartGuides.replaceChildren(...guides.map((guide) => guide.cloneNode()));
    this.guides.replaceChildren(...guides);
    this.#context.draw(this.view, width);
  }

  /** Look at part of the present view, from 0 to 1 being all of it. */
  look(from, to, gesture = "zoom") {
    const [start, width] = [this.view.from, this.view.to - this.view.from];
    this.#setView(makeView(this.scale, start + from * width, start + to * width));
    const changes = { zoom: zoomParameter(this.view) };
    if (gesture) go(changes, gesture);
    else amend(changes);
  }

  /** Zoom around the selected step if it is in sight. @param {number} factor */
  zoomAtSelection(factor) {
    const row = this.model.byId.get(address().get("select"));
    const x = row && this.view.x(row.start + (row.ms ?? 0) / 2);
    this.zoom(factor, x >= 0 && x <= 1 ? x : 0.5);
  }

  /** @param {number} factor Above 1 is closer. @param {number} around From 0 to 1. */
  zoom(factor, around = 0.5) {
    this.look(around - around / factor, around + (1 - around) / factor);
  }

  /** @param {number} share Of the view's width. */
  pan(share) {
    this.look(share, 1 + share);
  }

  /** Pan to a row that lies wholly outside the view. @param {import("./model.js").Row} row */
  reach(row) {
    const from = this.view.x(row.start);
    const to = row.ms === null ? Infinity : this.view.x(row.start + row.ms);
    if (from > 1 || to < 0) this.look(from - 0.25, from + 0.75, null);
  }

  /** Fill the view with one row, or with the whole task. @param {import("./model.js").Row} [row] */
  fit(row) {
    const { start, end } = this.model;
    const times = row ? [row.start, row.ms === null ? end : row.start + row.ms] : [start, end];
    const [from, to] = times.map(this.view.x);
    const margin = row?.ms === 0 ? 0.1 : (to - from) * 0.05;
    this.look(from - margin, to + margin);
  }
}
