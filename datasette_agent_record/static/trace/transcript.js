// One task, to read from top to bottom. Calls and subagents open in place.

import { copyButton } from "../shared/copy.js";
import { el } from "../shared/dom.js";
import { time } from "../shared/format.js";
import { source } from "../shared/frame.js";
import { markdown } from "../shared/markdown.js";
import { taskTitle } from "../shared/tasks.js";
import { address, go, inPlace } from "./address.js";
import { failure } from "./controls.js";
import { rowWords } from "./line.js";
import { ancestors, rowName } from "./model.js";
import { asDrawn, changeDetector, from, patch } from "./patch.js";
import { drawnRow, rowLink, rowSummary, standsFor, timeOf } from "./rows.js";
import { loadStep, note, stepParts } from "./step.js";
import { folded } from "./text.js";

const WRITTEN = new Set(["say", "thinking", "message"]);

/** @typedef {import("./model.js").Row} Row */

export class Transcript {
  element = el("article.transcript");
  /** @type {import("./model.js").Model} */
  model;
  /** The whole text of each row that is read without opening it. @type {Map<string, {text?: string, tree?: any[]}>} */
  #texts = new Map();
  /** The outcome that each open fold's step had when it was fetched. @type {WeakMap<Element, string>} */
  #fetchedAt = new WeakMap();
  #hasChanged = changeDetector();
  #drawn = null;

  /** @param {import("./model.js").Model} model */
  show(model) {
    this.model = model;
    if (this.#hasChanged(model, address().has("thinking"))) this.#drawn = this.#fetchAndDraw();
    return this.#drawn;
  }

  #fetchAndDraw() {
    return this.#fetchTexts().then(
      () => this.#draw(null),
      (error) => this.#draw(failure(error, () => this.#fetchAndDraw())),
    );
  }

  /** @param {Row} row */
  isShown = (row) => row.step !== "thinking" || address().has("thinking");

  async #fetchTexts() {
    const { trace, rows } = this.model;
    const lacking = rows.filter(
      (row) => WRITTEN.has(row.step) && this.isShown(row) && !this.#texts.has(row.id),
    );
    const fetches = [...Map.groupBy(lacking, (row) => row.step)].map(async ([kind, its]) => {
      const only = its.length === 1 ? its[0].id : undefined;
      const texts =
        kind === "message"
          ? await source.details(trace, only)
          : (await source.content(trace, { kind, only })).items;
      for (const { id } of its) this.#texts.set(id, texts?.[id] ?? {});
    });
    await Promise.all(fetches);
  }

  /** @param {HTMLElement | null} problem */
  #draw(problem) {
    const { trace, roots, rows, absent } = this.model;
    const { task, detail, subagent } = trace;
    const own = roots.flatMap((row) =>
      row.step === "agent" && !row.subagent ? row.children : row,
    );
    const lacksReply = !subagent && !rows.some((row) => row.step === "say" && !row.subagent);
    // A command such as /clear may come before the prompt.
    const before = own.filter((row) => row.step === "message" && row.start < 0);
    patch(this.element, [
      ...this.#parts(before),
      !subagent &&
        from(opening, {
          id: roots.find((row) => !own.includes(row))?.id,
          number: task.number,
          at: task.at,
          text: detail.prompt ?? taskTitle(task),
        }),
      asDrawn(problem),
      absent && from(note, absent),
      ...this.#parts(own.filter((row) => !before.includes(row))),
      lacksReply && detail.reply && from(markdown, detail.reply),
    ]);
    for (const fold of this.element.querySelectorAll(":scope > details")) this.#fill(fold);
  }

  /** @param {Row[]} rows @returns {import("./patch.js").Part[]} */
  #parts(rows) {
    return rows.filter(this.isShown).map((row) => {
      const text = this.#texts.get(row.id);
      return WRITTEN.has(row.step)
        ? [`${row.id} ${Boolean(text)}`, () => this.#written(row, text)]
        : [row.id, () => this.#fold(row)];
    });
  }

  /** @param {Row} row @param {{text?: string, tree?: any[]}} [whole] */
  #written(row, whole) {
    const when = this.#anchor(row, timeOf(this.model.trace, row, "clock"));
    const body = whole?.tree ? markdown(whole.tree) : typed(whole?.text ?? row.label ?? "");
    const who = row.step !== "say" && el("b", null, rowName(row));
    return el(`div.written.${row.step}`, standsFor(row), el("div.byline", null, who, when), body);
  }

  /** @param {Row} row */
  #fold(row) {
    const onclick = () => fold.open || this.#select(row);
    const ontoggle = () => this.#fill(fold);
    const open = row.step === "agent" ? "" : null;
    const inside = el("div.inside", null, el("div.own"), el("div.below"));
    const fold = el(
      "details.call",
      { ...standsFor(row), open, ontoggle },
      el("summary", { onclick }),
      inside,
    );
    return fold;
  }

  /** Bring a fold up to date, and all that is open in it. @param {Element} fold */
  #fill(fold) {
    const row = this.model.byId.get(fold.getAttribute("data-row"));
    if (!row) return null;
    const part = (selector) => /** @type {HTMLElement} */ (fold.querySelector(selector));
    patch(part("summary"), [[rowWords(row), () => rowSummary(row)]]);
    if (!fold.hasAttribute("open")) return null;
    for (const child of patch(part(".below"), this.#parts(row.children)).values()) {
      if (child.matches("details")) this.#fill(child);
    }
    // A subagent's own fold has all that its call would show.
    const startsAgent = row.step === "tool" && row.children.some((it) => it.step === "agent");
    if (row.step === "reads" || startsAgent || this.#fetchedAt.get(fold) === row.outcome)
      return null;
    this.#fetchedAt.set(fold, row.outcome);
    return this.#fetchStep(part(".own"), row);
  }

  /** @param {HTMLElement} element @param {Row} row */
  async #fetchStep(element, row) {
    try {
      const { detail, content } = await loadStep(this.model, row);
      // Left out, as they stand nearby: an agent's title and last words, and why content is missing.
      const isTold = row.children.some((it) => it.step === "say");
      const ofAgent = row.step === "agent" && {
        detail: null,
        report: isTold ? null : detail.report,
      };
      const absent = content.absent === this.model.absent ? null : content.absent;
      const parts = stepParts(row, {
        detail: { ...detail, ...ofAgent },
        content: { ...content, absent },
      });
      patch(element, [...parts, asDrawn(this.#links(row))]);
    } catch (error) {
      patch(element, [asDrawn(failure(error, () => this.#fetchStep(element, row)))]);
    }
  }

  /** @param {Row} row */
  #links(row) {
    const to = (view) => rowLink(this.model, { view, select: row.id });
    const copy = copyButton("Copy link", () => to("conversation"));
    return el("div.links", null, el("a", { href: to(null) }, "Show in the timeline"), copy);
  }

  /** @param {Row} row @param {Node} text */
  #anchor(row, text) {
    const href = rowLink(this.model, { view: "conversation", select: row.id });
    return el("a", { href, onclick: inPlace(() => this.#select(row)) }, text);
  }

  /** @param {Row} row */
  #select(row) {
    const { task, subagent } = this.model.trace;
    const isAnother = !subagent && task.task !== address().get("task");
    go(
      { select: row.id, ...(isAnother && { task: task.task, zoom: null, toggled: null }) },
      "jump",
    );
  }

  /** Open a row and all above it. `opened` is its own fold, if that was shut. @param {Row} row */
  open(row) {
    let [opened, loaded] = [null, null];
    for (const { id } of [...ancestors(row).toReversed(), row]) {
      const fold = drawnRow(this.element, id);
      opened = fold instanceof HTMLDetailsElement && !fold.open ? fold : null;
      if (!opened) continue;
      opened.open = true;
      loaded = this.#fill(opened);
    }
    return { opened, loaded };
  }
}

/** The owner's words are not Markdown: they are often pasted logs. @param {string} text */
function typed(text) {
  const lines = text.trim().split(/(?<=\n)/);
  return el("p.words", null, folded(lines, { head: 16, tail: 4, text: String, draw: String }));
}

/** It stands for the main agent's row. */
function opening({ id, number, at, text }) {
  const byline = el("div.byline", null, el("b", null, `Task ${number}`), time(at, "day"));
  return el("div.written.message", { "data-row": id }, byline, typed(text));
}
