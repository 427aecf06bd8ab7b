// The changes worth making, and the permission rules that would have spared a wait.

import { rowLink } from "../lists/grid.js";
import { copyButton } from "../shared/copy.js";
import { el, withCode } from "../shared/dom.js";
import { dollars, duration, plural } from "../shared/format.js";
import { filtered } from "../shared/links.js";

/** @typedef {import("../lists/grid.js").Row} Row */

const SUBJECTS = 3;

/** Under each kind's advice, the few things that it is about. @param {Row[]} changes */
export function changeList(changes) {
  function line(change) {
    const { kind, subject, times, tasks, cost, ms } = change;
    const evidence = { href: filtered("top_findings", { kind, subject }) };
    return entry(
      (cost && dollars(cost)) || (ms && duration(ms)) || `×${times}`,
      change.rule ? rule(change.rule) : subject && el("code", { title: subject }, subject),
      el(
        "div.facts",
        null,
        el("a", evidence, `${plural(times, "time")} in ${plural(tasks, "task")}`),
        el("a", { href: rowLink(change) }, times > 1 ? "Open the largest" : "Open it"),
      ),
    );
  }
  function card(its) {
    const [{ kind, title, advice }] = its;
    const all = el("a.fine", { href: filtered("top_findings", { kind }) }, "All of this kind");
    return el(
      "li.card",
      { "data-kind": kind },
      el("div.spread", null, el("h3", null, title), its.length > SUBJECTS && all),
      el("p", null, withCode(advice)),
      el("ul.entries", null, its.slice(0, SUBJECTS).map(line)),
    );
  }
  return el("ul.changes", null, [...Map.groupBy(changes, ({ kind }) => kind).values()].map(card));
}

/** @param {Row[]} waits */
export function approvalRules(waits) {
  function item(wait) {
    const probable =
      wait.probable_waits &&
      ` (${wait.probable_waits === wait.waits ? "all" : wait.probable_waits} probable)`;
    return entry(
      duration(wait.counted_ms),
      wait.rule ? rule(wait.rule) : el("span", null, `${wait.tools}: no rule is safe to suggest`),
      el(
        "div.facts",
        null,
        el("span", null, plural(wait.waits, "wait"), probable),
        wait.ms > wait.counted_ms && el("span", null, `${duration(wait.ms)} in all`),
        el("a", { href: rowLink(wait) }, `Open the longest, ${duration(wait.longest_ms)}`),
      ),
    );
  }
  return el("ul.card.entries", null, waits.map(item));
}

const entry = (figure, ...content) =>
  el("li", null, el("strong.figure", null, figure), el("div", null, content));

/** @param {string} text */
const rule = (text) =>
  el(
    "div.rule",
    null,
    el("pre", null, text),
    copyButton("Copy rule", () => text),
  );
