// "Find in this task": which rows hold every word, and the words marked wherever they are drawn.

import { source } from "../shared/frame.js";
import { markdown } from "../shared/markdown.js";
import { address, onAddress } from "./address.js";
import { rowWords } from "./line.js";
import { changeDetector } from "./patch.js";

const MOST_MARKS = 2000;
/** A detail's text that the panel shows. Ids are left out, or "a1" would match at random. */
const SEARCHED = /** @type {const} */ ([
  ...["code", "target", "git", "git_nested", "repo", "verdict", "model"],
  ...["detail", "error", "brief", "report", "text"],
]);

/** @param {string | null} search */
const wordsOf = (search) => search?.toLowerCase().match(/\S+/g) ?? [];

export const markedWords = () => wordsOf(address().get("q") ?? address().get("mark"));

export class Search {
  /** The rows found, or null for all. Until an answer comes, the last one stands. @type {Set<string> | null} */
  ids = null;
  /** @type {Error | null} */
  error = null;
  #hasChanged = changeDetector();
  #asked = null;

  /** @param {() => unknown} onAnswer */
  constructor(onAnswer) {
    this.onAnswer = onAnswer;
  }

  /** Resolves when the answer has been dealt with. @param {import("./model.js").Model} model @param {string | null} text */
  ask(model, text) {
    const words = wordsOf(text);
    if (!this.#hasChanged(model, ...words)) return this.#asked;
    [this.ids, this.error, this.#asked] = [words.length ? this.ids : null, null, null];
    if (!words.length) return null;
    const answer = (ids, error) => {
      if (asked !== this.#asked) return this.#asked;
      [this.ids, this.error, this.#asked] = [ids, error, null];
      return this.onAnswer();
    };
    const asked = findRows(model, words).then(
      (ids) => answer(ids, null),
      (error) => answer(null, error),
    );
    this.#asked = asked;
    return asked;
  }

  /** So that the next question is asked anew. */
  forgetFailure() {
    if (this.error) this.#hasChanged();
  }
}

/** @type {WeakMap<object, Record<string, import("../types.js").Detail>>} */
const detailsOf = new WeakMap();

/** @param {import("./model.js").Model} model @param {string[]} words @returns {Promise<Set<string>>} */
async function findRows({ trace, rows }, words) {
  const [details, inContent] = await Promise.all([
    detailsOf.get(trace) ?? source.details(trace),
    source.find(trace, words),
  ]);
  const holders = words.map((_, index) => new Set(inContent.holders?.[index]));
  detailsOf.set(trace, details);
  const exchange = [trace.detail.prompt, markdown(trace.detail.reply ?? []).textContent].join("\n");
  const holdsAll = (row) => {
    const texts = SEARCHED.map((name) => details[row.id]?.[name]);
    if (row.step === "agent" && !row.subagent) texts.push(exchange);
    const text = [rowWords(row), row.gate, ...texts].join("\n").toLowerCase();
    return words.every((word, index) => holders[index].has(row.id) || text.includes(word));
  };
  return new Set(rows.filter((row) => row.step !== "reads" && holdsAll(row)).map((row) => row.id));
}

/**
 * Keep the words highlighted in an element as it changes. No node is touched.
 * @param {HTMLElement} element
 */
export function keepMarked(element) {
  function mark() {
    const [wanted, ranges] = [markedWords(), []];
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const pattern = new RegExp(wanted.map((word) => word.replace(/\W/g, "\\$&")).join("|"), "gi");
    while (wanted.length && ranges.length < MOST_MARKS && walker.nextNode()) {
      const node = walker.currentNode;
      for (const { 0: text, index } of node.textContent.matchAll(pattern)) {
        const [startContainer, endContainer] = [node, node];
        const endOffset = index + text.length;
        ranges.push(
          new StaticRange({ startContainer, startOffset: index, endContainer, endOffset }),
        );
      }
    }
    CSS.highlights.set("found", new Highlight(...ranges.slice(0, MOST_MARKS)));
  }
  new MutationObserver(mark).observe(element, { childList: true, subtree: true });
  onAddress(mark);
}
