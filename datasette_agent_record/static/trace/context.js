// The context at each response, as a stack of layers on the timeline's axis. Every response pays
// for all of it again.

import { el, redraw } from "../shared/dom.js";
import { count, dollars, plural, tokens } from "../shared/format.js";
import { roughly } from "./axis.js";
import { agentName } from "./model.js";

const SVG = "http://www.w3.org/2000/svg";
const HEIGHT = 100;
const STEM_PX = 2;
const REACH_PX = 3;
/** From the bottom, in the order of a response's `layers`. */
const LAYERS = {
  base: "start",
  summary: "summary",
  history: "history",
  output: "output",
  result: "results",
  message: "messages",
  other: "other",
};
const WORTH_A_KEY = 0.05;

/** @typedef {import("./model.js").Response} Response */

export class ContextChart {
  legend = el("div.context-legend");
  chart = document.createElementNS(SVG, "svg");
  #readout = el("span.muted");
  #keys = el("div.keys");
  // Each layer is drawn from the floor, so the upper ones go behind.
  #layers = Object.keys(LAYERS)
    .toReversed()
    .map((cause) => this.#path(`cause-${cause}`))
    .toReversed();
  #stems = this.#path("subagents");
  #misses = this.#path("cause-cache_miss");
  /** The tallest response in each column, of the page's own agent and of the rest. @type {Map<number, Response>[]} */
  #columns = [new Map(), new Map()];

  constructor() {
    this.chart.setAttribute("role", "img");
    this.chart.setAttribute("preserveAspectRatio", "none");
    this.chart.addEventListener("pointermove", (event) => this.#read(event.offsetX));
    this.chart.addEventListener("pointerleave", () => this.#read(-Infinity));
  }

  #path(name) {
    const path = this.chart.appendChild(document.createElementNS(SVG, "path"));
    path.classList.add(name);
    return path;
  }

  /** @param {import("./model.js").Model} model */
  show({ responses, agents }) {
    const counted = responses.filter(({ size }) => size);
    this.series = [true, false].map((isOwn) =>
      counted.filter(({ agent }) => (agent === agents[0].agent) === isOwn),
    );
    this.peak = counted.reduce((most, { size }) => Math.max(most, size), 0);
    // Usage that is known only by the turn is a sum of several contexts.
    const isByTurn = counted.length > 0 && counted.every(({ isTurn }) => isTurn);
    const [title, noun] = isByTurn ? ["Input per turn", "turn"] : ["Context", "response"];
    this.summary = this.peak
      ? `peak ${tokens(this.peak)} tokens, ${plural(counted.length, noun)}`
      : "no token counts";
    this.chart.setAttribute("aria-label", `${title}: ${this.summary}`);
    redraw(this.legend, el("div", null, el("strong", null, title), " ", this.#readout), this.#keys);
    this.#read(-Infinity);
  }

  /** @param {import("./scale.js").View} view @param {number} width */
  draw(view, width) {
    const column = (ms) => Math.floor((view.x(ms) * width) / STEM_PX) * STEM_PX;
    this.#columns = this.series.map((responses) => {
      const columns = new Map();
      for (const response of responses) {
        // Of those before the view, the last sets the level at which it opens.
        const x = Math.max(column(response.began), -STEM_PX);
        if (x <= width && (x < 0 || !(columns.get(x)?.size > response.size)))
          columns.set(x, response);
      }
      return columns;
    });
    const [own, others] = this.#columns.map((columns) => [...columns]);
    const top = (size) => (HEIGHT * (1 - size / this.peak)).toFixed(1);
    const end = Math.min(column(this.series[0].at(-1)?.ended) + STEM_PX, width + STEM_PX);
    this.chart.setAttribute("viewBox", `0 0 ${width} ${HEIGHT}`);
    this.#layers.forEach((path, layer) => {
      const upTo = ({ layers, size }) =>
        layers?.slice(0, layer + 1).reduce((a, b) => a + b) ?? size;
      const steps = own.map(([x, response]) => `H${x}V${top(upTo(response))}`).join("");
      path.setAttribute("d", steps && `M${own[0][0]} ${HEIGHT}${steps}H${end}V${HEIGHT}z`);
    });
    const stem = (x, size) => `M${x} ${HEIGHT}V${top(size)}h${STEM_PX}V${HEIGHT}z`;
    this.#stems.setAttribute("d", others.map(([x, { size }]) => stem(x, size)).join(""));
    const misses = this.series.flat().filter(({ isMiss, began }) => isMiss && view.x(began) >= 0);
    const marker = ({ began }) => `M${column(began) - 3} 0h8l-4 18z`;
    this.#misses.setAttribute("d", misses.map(marker).join(""));
  }

  /** Say what the context held under the pointer, or else what the colours mean. @param {number} x */
  #read(x) {
    const [own, others] = this.#columns.map((columns) => [...columns]);
    const [, response] =
      others.find(([at]) => Math.abs(at - x) <= REACH_PX) ??
      own.findLast(([at]) => at <= x + REACH_PX) ??
      [];
    this.#readout.textContent = response
      ? `${count(response.size)} at ${roughly(response.began)}, ${agentName(response.agent)}`
      : this.summary;
    const among = response ? [response] : this.series[0];
    const keys = Object.entries(LAYERS).map(([cause, name], layer) => {
      const most = among.reduce((size, it) => Math.max(size, it.layers?.[layer] ?? 0), 0);
      const isShown = most > WORTH_A_KEY * (response?.size ?? this.peak);
      return isShown && el(`span.key.cause-${cause}`, null, name, response && ` ${tokens(most)}`);
    });
    const miss = among.find(({ isMiss }) => isMiss);
    const price = response && miss && ` ${dollars(miss.missCost)}`;
    redraw(
      this.#keys,
      miss && el("span.key.cause-cache_miss", null, "miss", price),
      keys,
      !response && this.series[1].length && el("span.key.subagents", null, "subagents"),
    );
  }
}
