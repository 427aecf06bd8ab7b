// The Changes view: each file that was edited, with its diffs in order.

import { el } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { source } from "../shared/frame.js";
import { roughly } from "./axis.js";
import { failure } from "./controls.js";
import { diffBlock, fileNote, lineCounts } from "./diff.js";
import { agentName, saidBefore, wentWrong } from "./model.js";
import { asDrawn, from, patch } from "./patch.js";
import { boxIn, drawnRow, idIn, markSelected, rowSummary, standsFor } from "./rows.js";
import { note } from "./step.js";

/** Past this many lines, a diff is drawn when it is opened. */
const OPEN_LINES = 3000;
const FOLDED_LINES = 60;

/** @typedef {{row: import("./model.js").Row, file: import("../types.js").FileDiff, isOpen?: boolean}} Edit */

export class Changes {
  title = "Changes";
  #index = el("nav.file-index", { "aria-label": "Files" });
  #files = el("div.files");
  element = el(
    "section.changes",
    { "aria-label": this.title, tabindex: -1 },
    this.#index,
    this.#files,
  );
  focusable = this.element;
  /** @type {import("./model.js").Row[]} */
  stops = [];
  hasOnlyStops = true;
  #asked = { model: null, done: null };

  /** @param {import("./page.js").TaskPage} page */
  constructor(page) {
    this.page = page;
  }

  async show() {
    const { model } = this.page;
    if (model !== this.#asked.model) this.#asked = { model, done: this.#load(model) };
    await this.#asked.done;
    const { selected } = this.page;
    markSelected(this.element, selected && drawnRow(this.#files, selected.id));
  }

  /** @param {import("./model.js").Model} model */
  async #load(model) {
    try {
      const { items = {}, absent } = await source.content(model.trace, { kind: "diff" });
      const edits = model.rows
        .flatMap((row) => (items[row.id]?.files ?? []).map((file) => ({ row, file })))
        .sort((one, other) => one.row.start - other.row.start);
      if (model === this.#asked.model) this.#draw(edits, absent);
    } catch (error) {
      this.#asked.model = null;
      if (!this.stops.length) patch(this.#files, [asDrawn(failure(error, () => this.show()))]);
    }
  }

  /** @param {Edit[]} edits @param {string} [absent] */
  #draw(edits, absent) {
    let lines = 0;
    for (const edit of edits) {
      lines += edit.file.diff.split("\n", FOLDED_LINES).length;
      edit.isOpen = lines < OPEN_LINES && !wentWrong(edit.row);
    }
    const files = [...Map.groupBy(edits, ({ file }) => file.path)];
    this.stops = [...new Set(files.flatMap(([, its]) => its.map(({ row }) => row)))];
    const none = "No file was edited with a file tool. What a shell command changed is not known.";
    const sections = patch(this.#files, [
      absent ? from(note, absent) : !files.length && from(note, none),
      ...files.map(
        ([path]) => /** @type {import("./patch.js").Part} */ ([path, () => el("section.changed")]),
      ),
    ]);
    for (const [path, its] of files) {
      const head = el("h2", null, el("span.path", null, path), lineCounts(total(its)));
      patch(sections.get(path), [asDrawn(head), ...its.map((edit) => this.#part(edit))]);
    }
    const entry = ([path, its]) => {
      const [, folder, name] = path.match(/^(.*[\\/])?(.*)$/s);
      const onclick = () => sections.get(path).scrollIntoView();
      const label = el("span.path", null, name, " ", el("span.muted", null, folder));
      return el(
        "li",
        null,
        el("button.plain", { type: "button", title: path, onclick }, label, lineCounts(total(its))),
      );
    };
    const applied = files.filter(([, its]) => its.some(({ row }) => !wentWrong(row)));
    const summary = el(
      "h2",
      null,
      `${plural(applied.length, "file")} changed`,
      lineCounts(total(edits)),
    );
    this.#index.hidden = !files.length;
    patch(this.#index, [asDrawn(summary), asDrawn(el("ul", null, files.map(entry)))]);
  }

  /** @param {Edit} edit @returns {import("./patch.js").Part} */
  #part({ row, file, isOpen }) {
    const build = () => {
      const said = saidBefore(row);
      const state = wentWrong(row)
        ? el("span.badge.failed", null, "not applied")
        : lineCounts(file);
      const summary = el(
        "summary",
        null,
        rowSummary({ ...row, label: said?.label }, `at ${roughly(row.start)}`),
        row.subagent && el("span.badge", null, agentName(row.agent)),
        fileNote(file),
        state,
      );
      const links = el(
        "div.links",
        null,
        this.page.link(row, "Timeline", "timeline"),
        this.page.link(row, "Conversation", "conversation"),
      );
      const fold = el("details", null, summary);
      const fill = () =>
        fold.open && fold.childElementCount < 2 && fold.append(diffBlock(file) ?? "");
      fold.addEventListener("toggle", fill);
      fold.open = isOpen;
      fill();
      return el("div.edit", standsFor(row), fold, links);
    };
    return [`${row.id} ${row.outcome} ${file.diff}`, build];
  }

  /** @param {string} id */
  boxOf(id) {
    return boxIn(this.#files, id);
  }

  /** @param {number} y */
  idAt(y) {
    return idIn(this.#files, y);
  }

  /** @param {import("./model.js").Row} row */
  uncover(row) {
    drawnRow(this.#files, row.id)?.querySelector("details").setAttribute("open", "");
  }
}

/** A failed or refused edit is no change. @param {Edit[]} edits */
function total(edits) {
  const files = edits.filter(({ row }) => !wentWrong(row)).map(({ file }) => file);
  const sum = (name) => files.reduce((lines, file) => lines + file[name], 0);
  return { added: sum("added"), removed: sum("removed") };
}
