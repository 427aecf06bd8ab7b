// The selected row: what happened in it, what it cost, and its fields.

import { copyButton } from "../shared/copy.js";
import { definitions, el, withCode } from "../shared/dom.js";
import * as format from "../shared/format.js";
import { link } from "../shared/links.js";
import { go, here } from "./address.js";
import { elapsed } from "./axis.js";
import { failure } from "./controls.js";
import { tokenPairs } from "./cost.js";
import { findingFigure } from "./findings.js";
import { badges, isSpan, kindClasses, SKILL_LOADS } from "./line.js";
import {
  agentName,
  hidesFailure,
  isCritical,
  isStep,
  rowName,
  saidBefore,
  wentWrong,
} from "./model.js";
import { asDrawn, patch } from "./patch.js";
import { rowSummary, timeOf } from "./rows.js";
import { loadStep, stepParts } from "./step.js";

const MOST_ERRORS = 5;
const MOST_READS = 50;
const FLICKER_MS = 120;

/** @typedef {import("./model.js").Row} Row */

export class Panel {
  element = el("aside.panel", { "aria-label": "Selected step", hidden: "", tabindex: 0 });
  #asked = { model: null, id: null, done: null };

  /** @param {import("./page.js").TaskPage} page */
  constructor(page) {
    this.page = page;
  }

  /** @param {string | null} id */
  show(id) {
    const { model } = this.page;
    if (model === this.#asked.model && id === this.#asked.id) return this.#asked.done;
    const isAnother = id !== this.#asked.id;
    this.element.hidden = !id;
    this.#asked = { model, id, done: null };
    const row = model.byId.get(id);
    if (row) this.#asked.done = this.#fill(row, isAnother);
    else patch(this.element, id ? missing().map(asDrawn) : []);
    return this.#asked.done;
  }

  /** @param {Row} row @param {boolean} isAnother */
  async #fill(row, isAnother) {
    const asked = this.#asked;
    const draw = (parts) => {
      if (asked !== this.#asked) return;
      const own = [asDrawn(head(row)), ...parts].filter(Boolean);
      patch(
        this.element,
        own.map(([key, build]) => [row.id + key, build]),
      );
      if (isAnother) this.element.scrollTop = 0;
    };
    // The last step stays for a moment, so that moving through them does not flash.
    const slow = isAnother && setTimeout(() => draw([]), FLICKER_MS);
    try {
      const loaded = await loadStep(asked.model, row);
      draw([
        ...(row.findings ?? []).map(finding).map(asDrawn),
        asDrawn(costNote(row, loaded.detail)),
        ...stepParts(row, loaded),
        ...this.#related(row).map(asDrawn),
        asDrawn(fields(asked.model, row, loaded.detail)),
      ]);
    } catch (error) {
      const retry = () => {
        asked.model = null;
        this.show(row.id);
      };
      if (isAnother || !this.element.querySelector(".fields"))
        draw([asDrawn(failure(error, retry))]);
    } finally {
      clearTimeout(slow);
    }
  }

  /** @param {Row} row */
  #related(row) {
    const { rows } = this.page.model;
    const isCall = row.step === "tool";
    const isError = (it) => it.step === "tool" && (wentWrong(it) || hidesFailure(it));
    const errors =
      row.step === "agent" ? rows.filter((it) => it.agent === row.agent && isError(it)) : [];
    /** @type {[string, (Row | false | undefined)[]][]} */
    const lists = [
      ["Said before it", [isCall && saidBefore(row)]],
      [
        "The call that it judged",
        [row.step === "gate" && row.parent?.step === "tool" && row.parent],
      ],
      ["Judged by", row.children.filter((it) => isCall && it.step === "gate")],
      ["Tried again", [row.step === "gate" ? wentWrong(row) && row.parent?.retry : row.retry]],
      ["A retry of", [row.retried]],
      ["Reads", row.step === "reads" ? row.children.filter(isStep).slice(0, MOST_READS) : []],
      [
        errors.length > MOST_ERRORS ? "Its last calls that went wrong" : "Calls that went wrong",
        errors.slice(-MOST_ERRORS),
      ],
    ];
    return lists.map(([title, its]) => {
      const items = its.map((it) => it && el("li", null, this.page.link(it, rowSummary(it))));
      const list = el("ul.row-list", null, items);
      return items.some(Boolean) ? el("section.block", null, el("h3", null, title), list) : null;
    });
  }
}

function closeButton() {
  const attributes = { type: "button", "aria-label": "Close", title: "Close" };
  return el("button.close", { ...attributes, onclick: () => go({ select: null }) }, "×");
}

function missing() {
  const head = el("div.panel-head", null, el("h2", null, "No such step"), closeButton());
  return [head, el("p.note", null, "The link names a step that is not in this trace.")];
}

/** @param {Row} row */
function head(row) {
  const copy = copyButton("Copy link", here);
  copy.classList.add("link");
  const title = el("h2", null, rowName(row));
  return el(
    `div.panel-head.${kindClasses(row)}`,
    null,
    el("i.glyph"),
    title,
    badges(row),
    copy,
    closeButton(),
  );
}

/** @param {import("../types.js").Finding} it */
function finding(it) {
  const figure = findingFigure([it]);
  return el(
    "p.finding-note",
    null,
    el("strong", null, it.title, figure && `, ${figure}`, "."),
    " ",
    withCode(it.advice),
  );
}

/** @param {Row} row @param {import("../types.js").Detail} detail */
function costNote(row, { added_tokens, carried_for }) {
  if (!added_tokens) return null;
  const sentence = [
    `${format.count(added_tokens)} tokens`,
    carried_for != null && `carried for ${format.plural(carried_for, "response")}`,
    row.cost != null && format.dollars(row.cost),
  ];
  const text = el("span.carried", null, sentence.filter(Boolean).join(", "));
  return el("p.block.muted.fine", null, "Added to the context: ", text);
}

/** @param {import("./model.js").Model} model @param {Row} row @param {import("../types.js").Detail} detail */
function fields({ trace }, row, detail) {
  const code = (text) => text && el("code", null, text);
  const own =
    row.subagent &&
    el("a", { href: link("trace", { session: row.subagent }) }, agentName(row.agent));
  const { approval } = row;
  const modelMs = row.modelTime?.reduce((sum, [from, to]) => sum + to - from, 0);
  return definitions("fields", [
    [
      "Kind",
      row.step === "message" ? `${row.name.replace("_", "-")} message` : isStep(row) && row.step,
    ],
    ["Outcome", row.outcome],
    [row.step === "gate" ? "Reason" : "Code", detail.code],
    ["Gate", row.gate],
    ["Verdict", detail.verdict],
    ["How", SKILL_LOADS[detail.how] ?? detail.how],
    ["Started", timeOf(trace, row, "exact")],
    ["Into the task", elapsed(row.start)],
    ["Duration", isSpan(row) && (row.ms === null ? "No end recorded" : format.duration(row.ms))],
    [
      "Approval wait",
      approval &&
        `${format.duration(approval.ms)} of that${approval.is_probable ? ", probably" : ""}`,
    ],
    [
      "Model time",
      modelMs > 0 && `${format.duration(modelMs)}${row.step === "tool" ? " before it" : ""}`,
    ],
    ["Critical path", isCritical(row) && "On it"],
    ["Subagent", own],
    ["Model", detail.model],
    ...(row.step === "agent" ? [["Own cost", format.cost(row.agent)], ...tokenPairs(detail)] : []),
    ["Git", code(detail.git)],
    ["Nested git", code(detail.git_nested)],
    ["Repository", code(detail.repo)],
    ["Call", code(detail.call)],
    ["Step", isStep(row) && code(row.id)],
  ]);
}
