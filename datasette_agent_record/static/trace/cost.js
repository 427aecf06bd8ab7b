// The Cost view: what the money bought.

import { definitions, el, percent, styled } from "../shared/dom.js";
import * as format from "../shared/format.js";
import { address } from "./address.js";
import { costFrames, costsInScope, dearestFirst, flameGraph, share, totalCost } from "./flame.js";
import { asDrawn, changeDetector, patch } from "./patch.js";
import { boxIn, drawnRow, idIn, markSelected, rowSummary, standsFor } from "./rows.js";
import { note } from "./step.js";

const RANKED = 10;
const HOW =
  "Every response pays for its whole context again, so a step costs what it adds times how long that stays. Click to look closer.";

/** @typedef {import("./model.js").Model} Model */

export class Cost {
  title = "Cost";
  hasPanel = true;
  element = el("section.cost", { "aria-label": this.title, tabindex: -1 });
  focusable = this.element;
  /** @type {import("./model.js").Row[]} */
  stops = [];
  #hasChanged = changeDetector();

  /** @param {import("./page.js").TaskPage} page */
  constructor(page) {
    this.page = page;
  }

  show() {
    const { model, selected } = this.page;
    const focus = address().get("focus");
    if (this.#hasChanged(model, focus)) this.#draw(model, focus);
    markSelected(this.element, selected && drawnRow(this.element, selected.id));
    for (const frame of this.element.querySelectorAll(".frame")) {
      frame.classList.toggle("selected", frame.getAttribute("data-frame") === selected?.id);
    }
  }

  /** @param {Model} model @param {string | null} focus */
  #draw(model, focus) {
    const root = costFrames(model);
    const steps = dearestFirst(model.rows.filter((row) => row.step === "tool")).slice(0, RANKED);
    const agents = model.agents.length > 1 ? dearestFirst(model.agents).slice(0, RANKED) : [];
    const graph = root.cost
      ? [flameGraph(model, root, focus), el("p.muted.fine", null, HOW)]
      : note("No response could be priced.");
    this.stops = [...steps, ...agents];
    const cards = [
      card("Where the money went", null, graph),
      root.cost && card("Causes", null, causeTable(model)),
      steps.length && card("Costliest results", "what carrying each cost", this.#ranking(steps)),
      agents.length && card("Costliest agents", "without their subagents", this.#ranking(agents)),
      !model.trace.subagent &&
        card("Tokens", null, definitions("figures", tokenPairs(model.trace.detail))),
    ];
    patch(
      this.element,
      cards.map((it) => asDrawn(it || null)),
    );
  }

  /** @param {import("./model.js").Row[]} rows */
  #ranking(rows) {
    const figure = (row) =>
      row.step === "agent" ? format.cost(row.agent) : format.dollars(row.cost);
    const item = (row) =>
      el("li", standsFor(row), this.page.link(row, rowSummary(row, figure(row))));
    return el("ul.row-list", null, rows.map(item));
  }

  /** @param {string} id */
  boxOf(id) {
    return boxIn(this.element, id);
  }

  /** @param {number} y */
  idAt(y) {
    return idIn(this.element, y);
  }
}

function card(title, remark, content) {
  const head = el("h2", null, title, remark && el("span.muted", null, ` ${remark}`));
  return el("section.card", null, head, content);
}

/** @param {Model} model */
export function costByCause(model) {
  const causes = Map.groupBy(costsInScope(model), ({ cause }) => cause).values();
  return dearestFirst([...causes].map((its) => ({ ...its[0], cost: totalCost(its) })));
}

/** @param {Model} model */
function causeTable(model) {
  const causes = costByCause(model);
  const whole = totalCost(causes);
  const item = ({ cause, title, meaning, cost }) =>
    el(
      `li.cause-${cause}`,
      { "data-cause": cause },
      el("span.key", null, title),
      el("b", null, format.dollars(cost)),
      el("span.muted.figure", null, share(cost, whole)),
      styled(el("i"), { width: percent(cost / whole) }),
      el("span.muted.fine", null, meaning),
    );
  return el("ul.causes", null, causes.map(item));
}

/** @param {import("../types.js").Tokens} counts @returns {[string, string][]} */
export function tokenPairs(counts) {
  return [
    ["Input", format.tokens(counts.input_tokens)],
    ["Cache read", format.tokens(counts.cache_read_tokens)],
    ["Cache write", format.tokens(counts.cache_write_tokens)],
    ["Output", format.tokens(counts.output_tokens, counts.output_is_floor)],
  ];
}
