// The timeline's search box and buttons.

import { el, redraw } from "../shared/dom.js";
import { count, plural } from "../shared/format.js";
import { source } from "../shared/frame.js";
import { FORMATS } from "../shared/links.js";
import { go } from "./address.js";
import { keyHelp, zoomAtSelection } from "./keys.js";
import { isProblem } from "./model.js";

const TYPING_MS = 150;

export class Toolbar {
  #typing = null;
  #tally = el("span.muted.tally", { role: "status" });
  #downloads = el("span.downloads");

  /** @param {import("./timeline.js").Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    const button = (text, onclick, label) =>
      el("button", { type: "button", onclick, "aria-label": label, title: label }, text);
    this.search = el("input", {
      type: "search",
      placeholder: "Find in this task",
      "aria-label": "Find in this task",
      oninput: () => this.#typed(),
      onkeydown: ({ key, shiftKey }) =>
        key === "Enter" && timeline.seek(shiftKey ? -1 : 1, () => true),
    });
    this.failure = button("Next failure", () => timeline.seek(1));
    this.collapse = button("", () => timeline.toggleAll());
    this.fold = button("Fold waits", () =>
      go({ waits: timeline.ruler.waits === "full" ? null : "full" }),
    );
    const zoom = el(
      "div.segments",
      { role: "group", "aria-label": "Zoom" },
      button("−", () => zoomAtSelection(timeline, 1 / 2), "Zoom out"),
      button("Fit", () => timeline.ruler.fit()),
      button("+", () => zoomAtSelection(timeline, 2), "Zoom in"),
    );
    const help = el(
      "button.help",
      { popovertarget: keyHelp.id, "aria-label": "Keys", title: "Keys" },
      "?",
    );
    this.element = el(
      "div.toolbar",
      null,
      [this.search, this.failure, this.#tally],
      [this.#downloads, this.collapse, this.fold, zoom, help, keyHelp],
    );
  }

  #typed() {
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => {
      this.#typing = null;
      go({ q: this.search.value }, "search");
    }, TYPING_MS);
  }

  /** @param {URLSearchParams} query */
  show(query) {
    const { model, matches, collapsed, ruler } = this.timeline;
    if (!this.#typing) this.search.value = query.get("q") ?? "";
    const steps = (rows) => rows.filter((row) => row.step !== "message").length;
    const [all, shown] = [plural(steps(model.rows), "step"), count(steps(matches))];
    this.#tally.textContent = matches.length < model.rows.length ? `${shown} of ${all}` : all;
    this.failure.disabled = !matches.some(isProblem);
    this.collapse.textContent = collapsed.size ? "Expand all" : "Collapse subagents";
    this.collapse.hidden = !collapsed.size && model.trace.agents.length < 2;
    this.fold.hidden = !ruler.canFold;
    this.fold.setAttribute("aria-pressed", String(ruler.waits !== "full"));
    redraw(
      this.#downloads,
      FORMATS.map((format) => source.download(model.trace, format)),
    );
  }
}
