// What is worth changing: one line for each kind of finding, the dearest first.

import { disclosure, el, isPhone, withCode } from "../shared/dom.js";
import * as format from "../shared/format.js";
import { roughly } from "./axis.js";
import { rowLabel } from "./line.js";
import { rowAt, rowName } from "./model.js";

const IN_SIGHT = 2;

/** @typedef {import("../types.js").Finding} Finding */

/** @param {Finding[]} findings @param {"cost" | "ms"} name */
const sum = (findings, name) => findings.reduce((total, it) => total + (it[name] ?? 0), 0);

/** Their price, in dollars or time. @param {Finding[]} findings */
export function findingFigure(findings) {
  const [cost, ms] = [sum(findings, "cost"), sum(findings, "ms")];
  return cost ? format.dollars(cost) : ms && format.duration(ms);
}

/** @param {import("./model.js").Model} model @param {import("./page.js").TaskPage} page */
export function findingList(model, page) {
  const { trace, agents, byId } = model;
  const inScope = new Set(agents.map((row) => row.subagent));
  const findings = trace.findings.filter((it) => !trace.subagent || inScope.has(it.subagent));
  const kinds = [...Map.groupBy(findings, (it) => it.kind).values()];
  /** @param {Finding} finding @param {import("../shared/dom.js").Child} text */
  function linked({ step, subagent, start }, text) {
    const row = byId.get(step) ?? rowAt(model, subagent, start);
    return row ? page.link(row, text) : text;
  }
  /** @param {Finding} finding */
  function instance(finding) {
    const row = byId.get(finding.step);
    const what = row ? [rowName(row), " ", rowLabel(row)] : `At ${roughly(finding.start)}`;
    const figure = el("b", null, findingFigure([finding]));
    return el("li", null, figure, linked(finding, what), el("span.muted", null, finding.detail));
  }
  /** @param {Finding[]} its */
  function item(its) {
    const [first] = its;
    const all = its.length > 1 ? `${format.count(its.length)} times` : "Details";
    return el(
      "li.finding",
      { "data-finding": first.kind },
      el("strong", null, linked(first, first.title)),
      el("b.price", null, findingFigure(its)),
      el("span.muted.advice", null, withCode(first.advice)),
      disclosure(first.kind, all, el("ul", null, its.map(instance))),
    );
  }
  const shown = isPhone() ? 0 : IN_SIGHT + Number(kinds.length === IN_SIGHT + 1);
  const list = (some) => some.length && el("ul.findings", null, some.map(item));
  const rest = kinds.slice(shown);
  const more = `${rest.length} ${shown ? "more " : ""}finding${rest.length > 1 ? "s" : ""}`;
  return [list(kinds.slice(0, shown)), rest.length && disclosure("findings", more, list(rest))];
}
