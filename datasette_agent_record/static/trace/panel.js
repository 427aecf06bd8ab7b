// The selected step: its fields and its text.

import { definitions, el, redraw } from "../shared/dom.js";
import * as format from "../shared/format.js";
import { link, taskLink } from "../shared/links.js";
import { go } from "./address.js";
import { elapsed } from "./axis.js";
import { PERMISSION_WAIT, tokenPairs } from "./header.js";
import { isSpan, kindClasses, outcomeBadge, SKILL_LOADS } from "./line.js";
import { agentName, isProblem, rowName } from "./model.js";

const MOST_ERRORS = 5;
const COPIED_MS = 2000;

/** @typedef {import("./model.js").Row} Row */

export class Panel {
  element = el("aside.panel", { "aria-label": "Selected step", hidden: "" });
  #wanted = null;
  #shown = null;

  /**
   * @param {(id: string) => Promise<import("../types.js").Detail>} loadDetail
   * @param {(id: string) => void} jumpTo
   */
  constructor(loadDetail, jumpTo) {
    this.loadDetail = loadDetail;
    this.jumpTo = jumpTo;
  }

  /** @param {import("./model.js").Model} model @param {string | null} id */
  async show(model, id) {
    const row = model.byId.get(id);
    if (id !== this.#wanted || !row) {
      this.#shown = null;
      redraw(this.element, row ? head(model, row) : id && missing());
    }
    this.#wanted = id;
    this.element.hidden = !id;
    if (!row) return;
    const content = await this.loadDetail(id).then(
      (detail) => [texts(row, detail), this.#errors(model, row), fields(model, row, detail)],
      (error) => el("p.empty", { role: "alert" }, error.message),
    );
    // While the task grows, the reader's selection and scrolling in here are left alone.
    const body = el("div", null, content);
    if (id !== this.#wanted || body.isEqualNode(this.#shown)) return;
    this.#shown = body;
    redraw(this.element, head(model, row), body);
  }

  /** An agent's last failed calls: often what it failed on. */
  #errors({ rows }, row) {
    if (row.step !== "agent") return null;
    const failed = rows.filter(
      (it) => it.agent === row.agent && it.step === "tool" && isProblem(it),
    );
    const item = (it) => {
      const attributes = { type: "button", onclick: () => this.jumpTo(it.id) };
      const button = el("button.plain", attributes, el("b", null, rowName(it)), " ", it.label);
      return el("li", null, button, outcomeBadge(it));
    };
    const title =
      failed.length > MOST_ERRORS ? "Its last calls that went wrong" : "Calls that went wrong";
    const list = el("ul.errors", null, failed.slice(-MOST_ERRORS).map(item));
    return failed.length && [el("h3", null, title), list];
  }
}

function closeButton() {
  const onclick = () => go({ select: null });
  return el(
    "button.close",
    { type: "button", "aria-label": "Close", title: "Close", onclick },
    "×",
  );
}

function missing() {
  const head = el("div.panel-head", null, el("h2", null, "No such step"), closeButton());
  return [head, el("p.muted", null, "The link names a step that is not in this trace.")];
}

/** @param {import("./model.js").Model} model @param {Row} row */
function head({ trace }, row) {
  const href = taskLink(trace.task, { select: row.id });
  async function onclick({ currentTarget: button }) {
    try {
      await navigator.clipboard.writeText(href);
      button.textContent = "Copied";
      setTimeout(() => button.replaceChildren("Copy link"), COPIED_MS);
    } catch {
      // The clipboard is closed to pages served over plain HTTP, so offer the link to copy by hand.
      const field = el("input", { value: href, readonly: "", "aria-label": "Link to this step" });
      button.replaceWith(field);
      field.select();
    }
  }
  return el(
    `div.panel-head.${kindClasses(row)}`,
    null,
    el("i.glyph"),
    el("h2", null, rowName(row)),
    outcomeBadge(row),
    el("button.copy", { type: "button", "aria-live": "polite", onclick }, "Copy link"),
    closeButton(),
  );
}

/** @param {Row} row @param {import("../types.js").Detail} detail */
function texts(row, detail) {
  const detailTitle = { agent: "Description", gate: "Reason" }[row.step] ?? "Command or input";
  return [
    [row.outcome === "refused" ? "Why it was refused" : "Error", detail.error, "pre"],
    ["Message", detail.text, "p"],
    ["Target", detail.target, "pre"],
    [detailTitle, detail.detail, row.step === "tool" ? "pre" : "p"],
    ["Brief", detail.brief, "p"],
    ["Report", detail.report, "p"],
  ].map(
    ([title, text, tag]) =>
      text && [
        el("h3", null, title),
        el(
          tag === "p" ? "p.text" : `pre.text.${text === detail.error ? row.outcome : "plain"}`,
          { tabindex: 0 },
          text,
        ),
      ],
  );
}

/** @param {import("./model.js").Model} model @param {Row} row @param {import("../types.js").Detail} detail */
function fields({ trace }, row, detail) {
  const code = (text) => text && el("code", null, text);
  const own =
    row.subagent &&
    el("a", { href: link("trace", { session: row.subagent }) }, agentName(row.agent));
  const isAgent = row.step === "agent";
  const list = definitions("fields", [
    ["Kind", row.step === "message" ? `${row.name.replace("_", "-")} message` : row.step],
    ["Outcome", row.outcome],
    [row.step === "gate" ? "Reason" : "Code", detail.code],
    ["Gate", row.gate],
    ["Verdict", detail.verdict],
    ["How", SKILL_LOADS[detail.how] ?? detail.how],
    ["Started", format.time(Date.parse(trace.task.at) + row.start, "exact")],
    ["Into the task", elapsed(row.start)],
    ["Duration", isSpan(row) && (row.ms === null ? "No end recorded" : format.duration(row.ms))],
    ["Subagent", own],
    ["Model", detail.model],
    ...(isAgent ? [["Own cost", format.cost(row.agent)], ...tokenPairs(detail)] : []),
    ["Git", code(detail.git)],
    ["Nested git", code(detail.git_nested)],
    ["Repository", code(detail.repo)],
    ["Call", code(detail.call)],
    ["Step", row.step !== "message" && code(row.id)],
  ]);
  const note = { tool: PERMISSION_WAIT, agent: `${format.ESTIMATE}, without its subagents.` }[
    row.step
  ];
  return [list, note && el("p.muted.fine", null, note)];
}
