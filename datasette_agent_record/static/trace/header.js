// The task at a glance: what was asked and answered, its time and cost, and what to change.

import { clamped, definitions, disclosure, el, styled, withCode } from "../shared/dom.js";
import * as format from "../shared/format.js";
import { source } from "../shared/frame.js";
import { gapNotes } from "../shared/gaps.js";
import { FORMATS, sessionLink, taskLink } from "../shared/links.js";
import { markdown } from "../shared/markdown.js";
import { sessionFacts, taskTitle } from "../shared/tasks.js";
import { address, go, inPlace } from "./address.js";
import { costByCause } from "./cost.js";
import { findingList } from "./findings.js";
import { agentName } from "./model.js";
import { asDrawn, from, patch } from "./patch.js";
import { timeOf } from "./rows.js";

const NAMED_CAUSES = 4;
const NAMED_RESULTS = 3;
const MOST_COMMITS = 40;

/**
 * @typedef {import("../types.js").Trace} Trace
 * @typedef {import("./model.js").Model} Model
 */

/** @param {HTMLElement} summary @param {Model} model @param {import("./page.js").TaskPage} page */
export function drawHeader(summary, model, page) {
  const { trace } = model;
  const { task, detail, session, subagent } = trace;
  const [own] = model.agents;
  const downloads = FORMATS.map((it) => source.download(trace, it));
  const where = sessionFacts({ ...session, branch: task.branch });
  const facts = [format.time(task.at, "full"), where, results(model, page)];
  const why = el("p", null, withCode(model.absent));
  const lack = model.absent && disclosure("content", "Why output and diffs are missing", why);
  patch(summary, [
    from(title, detail.prompt?.trim() || taskTitle(task)),
    asDrawn(pager(trace)),
    asDrawn(el("div.facts", null, facts, el("span.downloads", null, downloads))),
    subagent ? asDrawn(subagentNote(trace, own)) : detail.reply && from(reply, detail.reply),
    !subagent && asDrawn(el("div.cards", null, timeCard(trace), costCard(model))),
    asDrawn(el("div.remarks", null, findingList(model, page), gapNotes(trace.gaps), lack)),
  ]);
}

/** A search led here for words that may lie deep in the prompt. @param {HTMLElement} summary */
export function openPrompt(summary) {
  const heading = summary.querySelector("h1");
  if (heading.scrollHeight > heading.clientHeight + 1)
    heading.parentElement.querySelector("button").click();
}

const title = (text) => clamped("prompt", el("h1", null, text));
const reply = (tree) => clamped("reply", markdown(tree));

/** Each commit leads to its call, and each pull request to its page. @param {Model} model @param {import("./page.js").TaskPage} page */
function results({ trace, byId }, page) {
  const made = trace.commits.filter(([step]) => byId.has(step));
  const commits = made.slice(-MOST_COMMITS).map(([step, hash]) => {
    const row = byId.get(step);
    const text = hash ? el("code", null, hash.slice(0, 7)) : timeOf(trace, row, "clock");
    return page.link(row, text, "timeline");
  });
  const requests = trace.pull_requests
    .filter((url) => /^https?:\/\//.test(url) && !trace.subagent)
    .map((href) => el("a", { href, title: href, rel: "noreferrer" }, `#${href.split("/").at(-1)}`));
  function listed(noun, links, all = links.length) {
    const spaced = [all > links.length && "The latest:", links.map((it) => [" ", it])];
    const title = format.plural(all, noun);
    if (links.length > NAMED_RESULTS) return disclosure(noun, title, el("p.results", null, spaced));
    return links.length && el("span.results", null, `${title}:`, spaced);
  }
  return [listed("commit", commits, made.length), listed("pull request", requests)];
}

/** @param {Trace} trace */
function pager({ task, detail }) {
  const step = (rel, other, label, arrow) =>
    other
      ? el(
          "a.button",
          {
            rel,
            href: taskLink({ ...task, task: other }),
            "aria-label": label,
            title: label,
            onclick: keepView,
          },
          arrow,
        )
      : el("span.button.disabled", { "aria-hidden": true }, arrow);
  return el(
    "nav.segments.pager",
    { "aria-label": "Tasks of this session" },
    step("prev", detail.previous, "Previous task", "‹"),
    el("a.button", { href: sessionLink(task.session) }, `Task ${task.number} of ${detail.of}`),
    step("next", detail.next, "Next task", "›"),
  );
}

function keepView({ currentTarget: anchor }) {
  const url = new URL(anchor.href);
  if (address().has("view")) url.searchParams.set("view", address().get("view"));
  else url.searchParams.delete("view");
  anchor.href = url.href;
}

/** @param {Trace} trace @param {import("./model.js").Row} [own] */
function subagentNote({ task, subagent }, own) {
  const which = own ? [agentName(own.agent), own.label && `: ${own.label}`] : subagent;
  const whole = el("a", { href: taskLink(task) }, "Show the whole task");
  return el("p.scope", null, "Only the subagent ", el("b", null, which), " is drawn. ", whole);
}

/**
 * @param {import("../shared/dom.js").Child} figure
 * @param {import("../shared/dom.js").Child} note
 * @param {HTMLElement} action
 * @param {{style: string, label: string, size: number, text: string, title?: string}[]} parts
 */
function card(figure, note, action, parts, named = parts.length) {
  const segment = ({ style, label, size, text }) =>
    styled(el(`i.${style}`, { title: `${label}: ${text}` }), { "flex-grow": size * 1e6 });
  const entry = ({ style, label, text, title = null }) => [
    el(`span.key.${style}`, { title }, label),
    text,
  ];
  const legend = definitions("legend", parts.slice(0, named).map(entry));
  legend.tabIndex = 0;
  const head = el("h2", null, el("strong", null, figure), " ", note);
  return el(
    "section.card",
    null,
    el("div.spread", null, head, action),
    parts.length && el("div.split", null, parts.map(segment)),
    legend,
  );
}

/** @param {Trace} trace @param {string} text @param {import("../shared/links.js").Parameters} changes */
function action({ task }, text, changes) {
  return el("a", { href: taskLink(task, changes), onclick: inPlace(() => go(changes)) }, text);
}

/** @param {Trace} trace */
function timeCard(trace) {
  const { task, detail } = trace;
  const approval = detail.approval_ms ?? 0;
  const parts = [
    { style: "model", label: "Model", size: detail.model_ms },
    { style: "tools", label: "Tools", size: detail.tool_ms },
    { style: "subagents", label: "Subagents", size: detail.subagent_ms },
    { style: "approval", label: "Approval", size: approval, title: "At a permission prompt" },
    {
      style: "waiting",
      label: "Waiting",
      size: detail.waiting_ms - approval,
      title: "For the owner",
    },
  ];
  return card(
    format.duration(task.ms),
    format.plural(task.calls, "call"),
    action(trace, "Slowest steps", { view: null, sort: "time" }),
    parts.filter(({ size }) => size > 0).map((it) => ({ ...it, text: format.duration(it.size) })),
  );
}

/** @param {Model} model */
function costCard(model) {
  const { task, gaps } = model.trace;
  const floor = gaps.find(({ kind }) => kind === "output_floor");
  const why = floor
    ? `${floor.missing} ${floor.shown_instead}`
    : "Some usage has no count or price.";
  const amount = format.dollars(task.cost);
  const tokens = `${format.tokens(task.tokens, task.tokens_are_floor)} tokens`;
  const parts = costByCause(model).map(({ cause, title, meaning, cost }) => {
    const text = format.dollars(cost);
    return { style: `cause-${cause}`, label: title, title: meaning, size: cost, text };
  });
  return card(
    task.cost === null
      ? "Unknown cost"
      : [task.cost_is_floor && el("abbr", { title: why }, "≥"), amount],
    task.cost === null ? tokens : `${tokens}, at list prices`,
    action(model.trace, "What it bought", { view: "cost" }),
    parts,
    NAMED_CAUSES,
  );
}
