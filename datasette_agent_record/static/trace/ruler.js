// The head of the timeline: what part of the task is in sight, its axis and its context chart.

import { el } from "../shared/dom.js";
import { go } from "./address.js";
import { axisParts } from "./axis.js";
import { ContextChart } from "./context.js";
import { makeScale, makeView, viewOf, zoomParameter } from "./scale.js";

const SETTLE_MS = 120;

/** @param {import("./model.js").Row} row */
const isLandmark = ({ step, subagent, outcome }) =>
  outcome === "failed" || step === "message" || (step === "compact" && !subagent);

export class Ruler {
  /** @type {import("./scale.js").View} */
  view;
  #context = new ContextChart();
  #labels = el("div.axis", { "aria-hidden": true });
  #chartGuides = el("div.guides");
  brush = el("i.brush", { hidden: "" });
  plot = el("div.plot", null, this.#chartGuides, this.#context.chart, this.#labels, this.brush);
  element = el("div.ruler", null, this.#context.legend, this.plot);
  guides = el("div.guides");
  #settling = null;

  /** @param {(view: import("./scale.js").View) => void} onView */
  constructor(onView) {
    this.onView = onView;
    new ResizeObserver(() => this.view && this.#drawAxis()).observe(this.plot);
  }

  /** @param {import("./model.js").Model} model @param {URLSearchParams} query */
  show(model, query) {
    const [waits, zoom] = [query.get("waits"), query.get("zoom")];
    const isSameScale = model === this.model && waits === this.waits;
    if (isSameScale && (this.#settling || zoom === zoomParameter(this.view))) return;
    if (!isSameScale) {
      const folded = makeScale(model.start, model.end, model.trace.waits);
      this.canFold = folded.stretches.some(({ isFold }) => isFold);
      this.scale = waits === "full" ? makeScale(model.start, model.end, []) : folded;
      this.landmarks = model.rows.filter(isLandmark);
      this.#context.show(model.trace);
    }
    const shown = this.#settling ? zoomParameter(this.view) : zoom;
    this.model = model;
    this.waits = waits;
    this.view = viewOf(this.scale, shown);
    this.#drawAxis();
    this.onView(this.view);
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

  /**
   * Look at part of the present view, from 0 to 1 being all of it. The address follows once the
   * view has settled, as browsers limit how often history may change.
   */
  look(from, to) {
    const width = this.view.to - this.view.from;
    this.view = makeView(this.scale, this.view.from + from * width, this.view.from + to * width);
    this.#drawAxis();
    this.onView(this.view);
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => {
      this.#settling = null;
      go({ zoom: zoomParameter(this.view) }, "zoom");
    }, SETTLE_MS);
  }

  /** @param {number} factor Above 1 is closer. @param {number} around From 0 to 1. */
  zoom(factor, around = 0.5) {
    this.look(around - around / factor, around + (1 - around) / factor);
  }

  /** @param {number} share Of the view's width. */
  pan(share) {
    this.look(share, 1 + share);
  }

  /** Pan to a row that lies wholly outside the view. @param {import("./model.js").Row} [row] */
  reach(row) {
    if (!row) return;
    const from = this.view.x(row.start);
    const to = row.ms === null ? Infinity : this.view.x(row.start + row.ms);
    if (from > 1 || to < 0) this.pan(from - 0.25);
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
