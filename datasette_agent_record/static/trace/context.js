// The size of the context at each response, on the timeline's axis. A long context is what costs.

import { el, redraw } from "../shared/dom.js";
import { count, plural, tokens } from "../shared/format.js";
import { elapsed } from "./axis.js";
import { agentName } from "./model.js";

const SVG = "http://www.w3.org/2000/svg";
const HEIGHT = 100;
const STEM_PX = 3;
const REACH_PX = 12;

export class ContextChart {
  legend = el("div.context-legend");
  chart = document.createElementNS(SVG, "svg");
  #readout = el("span.muted");
  #paths = ["level", "subagents", "own"].map((name) => {
    const path = this.chart.appendChild(document.createElementNS(SVG, "path"));
    path.classList.add(name);
    return path;
  });
  /** The tallest response in each column of the chart, for subagents and for the main agent. */
  #columns = [new Map(), new Map()];

  constructor() {
    this.chart.setAttribute("role", "img");
    this.chart.setAttribute("preserveAspectRatio", "none");
    this.chart.addEventListener("pointermove", (event) => this.#read(event.offsetX));
    this.chart.addEventListener("pointerleave", () => this.#read(-Infinity));
  }

  /** @param {import("../types.js").Trace} trace */
  show(trace) {
    this.trace = trace;
    const { sizes, peak } = trace.context;
    // Grok writes its usage once a turn, so its figures are sums and not one context.
    const [title, noun] =
      trace.session.client === "grok" ? ["Input per turn", "turn"] : ["Context size", "response"];
    this.summary = peak
      ? `peak ${tokens(peak)} tokens, ${plural(sizes.length, noun)}`
      : "no token counts";
    this.chart.setAttribute("aria-label", `${title}: ${this.summary}`);
    const key = (name, text) => el(`span.key.${name}`, null, text);
    const keys = trace.agents.length > 1 && [key("model", "main"), key("subagents", "subagents")];
    redraw(this.legend, el("div", null, el("strong", null, title), keys), this.#readout);
    this.#read(-Infinity);
  }

  /** @param {import("./scale.js").View} view @param {number} width */
  draw(view, width) {
    const { starts, sizes, agents, peak } = this.trace.context;
    this.#columns = [new Map(), new Map()];
    starts.forEach((start, response) => {
      const x = view.x(start);
      if (x < 0 || x > 1) return;
      const columns = this.#columns[this.trace.agents[agents[response]].subagent ? 0 : 1];
      const column = Math.min(Math.floor((x * width) / STEM_PX) * STEM_PX, width - STEM_PX);
      if (!(sizes[columns.get(column)] > sizes[response])) columns.set(column, response);
    });
    this.chart.setAttribute("viewBox", `0 0 ${width} ${HEIGHT}`);
    const top = (response) => HEIGHT - Math.max((sizes[response] / peak) * HEIGHT, 3);
    const [level, ...stems] = this.#paths;
    // The main agent's context stays at one size until its next response.
    const steps = [...this.#columns[1]].map(
      ([x, response], index) => `${index ? `H${x}` : `M${x} ${HEIGHT}`}V${top(response)}`,
    );
    level.setAttribute("d", steps.length ? `${steps.join("")}V${HEIGHT}z` : "");
    this.#columns.forEach((columns, series) => {
      const stem = ([x, response]) =>
        `M${x} ${HEIGHT}V${top(response)}h${STEM_PX - 0.5}V${HEIGHT}z`;
      stems[series].setAttribute("d", [...columns].map(stem).join(""));
    });
  }

  /** Say which response is under the pointer. @param {number} x */
  #read(x) {
    const away = (entry) => Math.abs(entry[0] - x);
    const near = this.#columns
      .flatMap((columns) => [...columns])
      .filter((it) => away(it) < REACH_PX);
    const response = near.sort((one, other) => away(one) - away(other))[0]?.[1];
    const { starts, sizes, agents } = this.trace.context;
    this.#readout.textContent =
      response === undefined
        ? this.summary
        : `${count(sizes[response])} tokens at ${elapsed(starts[response])}, ` +
          agentName(this.trace.agents[agents[response]]);
  }
}
