// The Conversation view: this task, and the session's later ones as the reader reaches them.

import { el } from "../shared/dom.js";
import { address, amend, go } from "./address.js";
import { button, failure, plainButton } from "./controls.js";
import { loadTask, makeModel } from "./model.js";
import { asDrawn, patch } from "./patch.js";
import { boxIn, drawnRow, idIn, markSelected } from "./rows.js";
import { Transcript } from "./transcript.js";

const modelOf = async (session, task) =>
  makeModel(await loadTask(new URLSearchParams({ session, task })));

export class Conversation {
  title = "Conversation";
  /** By task, in order. @type {Map<string, Transcript>} */
  #tasks = new Map();
  #list = el("div");
  #end = el("div.conversation-end");
  element = el(
    "section.conversation",
    { "aria-label": this.title, tabindex: -1 },
    this.#list,
    this.#end,
  );
  focusable = this.element;
  #thinking = button("Thinking", () => go({ thinking: !address().has("thinking") && 1 }));
  tools = [this.#thinking];
  #isRunningOn = false;
  /** Opened by the keyboard, and so shut when that moves on. */
  #passedThrough = null;
  #nearEnd = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && this.#runOn(), {
    rootMargin: "200px",
  });

  /** @param {import("./page.js").TaskPage} page */
  constructor(page) {
    this.page = page;
  }

  get #current() {
    return this.#tasks.get(this.page.model.trace.task.task);
  }

  get #last() {
    return [...this.#tasks.values()].at(-1);
  }

  async show() {
    const { model } = this.page;
    if (!this.#current) this.#tasks = new Map([[model.trace.task.task, new Transcript()]]);
    const transcripts = [...this.#tasks.values()];
    const drawn = transcripts.map((it) => it.show(it === this.#current ? model : it.model));
    this.#thinking.hidden = !transcripts.some((it) =>
      it.model.rows.some((row) => row.step === "thinking"),
    );
    this.#thinking.setAttribute("aria-pressed", String(address().has("thinking")));
    await Promise.all(drawn);
    patch(
      this.#list,
      [...this.#tasks].map(([task, it]) => [task, () => it.element]),
    );
    this.#mark();
    this.#drawEnd();
  }

  #mark() {
    const { selected } = this.page;
    const element = this.#current?.element;
    markSelected(this.element, selected && element && drawnRow(element, selected.id));
  }

  #drawEnd() {
    const { detail, subagent } = this.#last.model.trace;
    const hasNext = !subagent && detail.next;
    const next = hasNext && plainButton("Read on into the next task", () => this.#runOn());
    patch(this.#end, [
      asDrawn(el("p.muted", null, next || (!subagent && "The session ends here."))),
    ]);
    // Observing anew reports an end that is in sight already.
    this.#nearEnd.disconnect();
    if (hasNext) this.#nearEnd.observe(this.#end);
  }

  async #runOn() {
    const last = this.#last;
    const { task, detail } = last.model.trace;
    if (this.#isRunningOn || !detail.next) return;
    this.#isRunningOn = true;
    try {
      const transcript = new Transcript();
      await transcript.show(await modelOf(task.session, detail.next));
      if (last === this.#last) this.#tasks.set(detail.next, transcript);
      await this.show();
    } catch (error) {
      patch(this.#end, [asDrawn(failure(error, () => this.#runOn()))]);
    } finally {
      this.#isRunningOn = false;
    }
  }

  /** The record has changed, and the task that was read on into may be the one that grew. */
  async followLastTask() {
    const last = this.#last;
    if (!this.element.isConnected || last === this.#current) return;
    const { session, task } = last.model.trace.task;
    await last.show(await modelOf(session, task).catch(() => last.model));
    this.#drawEnd();
  }

  get stops() {
    const drawn = [...this.#current.element.querySelectorAll("[data-row]")];
    const inSight = drawn.filter((it) => !it.parentElement.closest("details:not([open])"));
    return inSight.flatMap((it) => this.page.model.byId.get(it.getAttribute("data-row")) ?? []);
  }

  /** @param {string} id */
  boxOf(id) {
    return this.#current && boxIn(this.#current.element, id);
  }

  /** @param {number} y */
  idAt(y) {
    return this.#current && idIn(this.#current.element, y);
  }

  /** @param {import("./model.js").Row} row */
  async uncover(row) {
    if (!this.#current.isShown(row)) amend({ thinking: 1 });
    await this.page.update();
    const { element } = this.#current;
    if (this.#passedThrough?.contains(drawnRow(element, row.id)) === false) {
      this.#passedThrough.open = false;
    }
    const { opened, loaded } = this.#current.open(row);
    this.#passedThrough = opened;
    this.#mark();
    await loaded;
  }
}
