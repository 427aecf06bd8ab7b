// The views' tabs, the search box and the buttons.

import { el, redraw } from "../shared/dom.js";
import { count, plural } from "../shared/format.js";
import { address, go, here, inPlace } from "./address.js";
import { button } from "./controls.js";
import { keyHelp } from "./keys.js";
import { isStep } from "./model.js";
import { patch } from "./patch.js";

const TYPING_MS = 150;

export class Toolbar {
  #typing = null;
  #tabs = el("nav.tabs", {
    "aria-label": "Views",
    onclick: inPlace((anchor) => go({ view: new URL(anchor.href).searchParams.get("view") })),
  });
  #tally = el("span.muted.tally", { role: "status" });
  #tools = el("div.view-tools");
  search = el("input", {
    type: "search",
    placeholder: "Find in this task",
    "aria-label": "Find in this task",
    oninput: () => {
      clearTimeout(this.#typing);
      this.#typing = setTimeout(() => this.#submit(), TYPING_MS);
    },
    onkeydown: (event) => this.#pressed(event),
  });

  /** @param {import("./page.js").TaskPage} page */
  constructor(page) {
    this.page = page;
    this.failure = button("Next failure", () => page.seek(page.failures, 1));
    const attributes = { popovertarget: keyHelp.id, "aria-label": "Keys", title: "Keys" };
    const controls = [this.search, this.failure, this.#tally, this.#tools];
    const help = [el("button.help", attributes, "?"), keyHelp];
    this.element = el("div.toolbar", null, this.#tabs, el("div.controls", null, controls, help));
  }

  #submit() {
    clearTimeout(this.#typing);
    this.#typing = null;
    const q = this.search.value.trim() && this.search.value;
    if (q !== (address().get("q") ?? "")) go({ q, toggled: null, mark: null }, "search");
  }

  /** @param {KeyboardEvent} event */
  async #pressed(event) {
    const { page } = this;
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    this.#submit();
    if (event.key === "Escape") {
      this.search.blur();
      page.view.focusable.focus({ preventScroll: true });
    } else {
      await page.searchAgain();
      if (address().has("q")) page.seek(page.reachable, event.shiftKey ? -1 : 1);
    }
  }

  show() {
    const { model, reachable: matches, failures, views, view } = this.page;
    if (!this.#typing && this.search.value.trim() !== (address().get("q") ?? "").trim()) {
      this.search.value = address().get("q") ?? "";
    }
    const tab = ([name, it], index) => {
      const href = here({ view: index && name });
      return el("a", { href, "aria-current": it === view ? "page" : null }, it.title);
    };
    redraw(this.#tabs, Object.entries(views).map(tab));
    const steps = matches.filter(isStep).length;
    const all = plural(model.rows.filter(isStep).length, "step");
    const said = matches.length > steps && `, ${plural(matches.length - steps, "message")}`;
    const isWhole = matches.length === model.rows.length;
    this.#tally.textContent = isWhole ? all : `${count(steps)} of ${all}${said || ""}`;
    this.failure.disabled = !failures.length;
    patch(
      this.#tools,
      (view.tools ?? []).map((tool, index) => [view.title + index, () => tool]),
    );
  }
}
