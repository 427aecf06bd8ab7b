// Tasks in a table, and the line of facts about their session.

import { el, percent, styled } from "./dom.js";
import * as format from "./format.js";
import { link, sessionLink, taskLink } from "./links.js";

/** @typedef {import("../types.js").TaskSummary} TaskSummary */

/** @param {TaskSummary} task */
export const taskTitle = (task) => task.prompt?.trim() || `Task ${task.number}`;

/** @param {{id: string, title: string | null}} session */
export const sessionTitle = (session) => session.title || `Session ${format.shortId(session.id)}`;

/**
 * @param {TaskSummary[]} tasks
 * @param {{inSession?: boolean, filters?: import("./links.js").Parameters}} options
 *   `filters` are carried to each timeline.
 */
export function taskTable(tasks, { inSession, filters }) {
  const dearest = tasks.reduce((most, task) => Math.max(most, task.cost ?? 0), 0);
  const heading = (text, title) => el("th.figure", { scope: "col", title }, text);
  const head = el("tr", null, el("th", { scope: "col" }, "Task"), [
    heading("Time"),
    heading("Calls"),
    heading("Tokens"),
    heading("Cost", format.ESTIMATE),
  ]);
  function row(task) {
    const share = styled(el("span.share"), { width: percent((task.cost ?? 0) / (dearest || 1)) });
    const title = el("a.title", { href: taskLink(task, filters) }, taskTitle(task));
    return el(
      "tr",
      { "data-task": task.task },
      el(
        "td",
        null,
        title,
        el("div.facts", null, facts(task, inSession), el("span.badges", null, problems(task))),
      ),
      el("td.figure", null, format.duration(task.ms)),
      el("td.figure", null, format.count(task.calls)),
      el("td.figure", null, format.tokens(task.tokens, task.tokens_are_floor)),
      el("td.figure", null, format.cost(task), share),
    );
  }
  return el("table.tasks", null, el("thead", null, head), el("tbody", null, tasks.map(row)));
}

/** @param {TaskSummary} task @param {boolean} [inSession] */
function facts(task, inSession) {
  const session = { href: sessionLink(task.session), title: `Session ${task.session}` };
  const title = sessionTitle({ id: task.session, title: task.session_title });
  const home = task.repository ?? task.project;
  const where = [home && format.folderName(home), task.branch, task.client].filter(Boolean);
  return [
    inSession && el("span", null, `#${task.number}`),
    format.time(task.at, "day"),
    !inSession && [el("span", { title: home }, where.join(" · ")), el("a.session", session, title)],
    inSession && task.subagents && el("span", null, format.plural(task.subagents, "subagent")),
  ];
}

/** Each leads to the steps that it counts. @param {TaskSummary} task */
function problems(task) {
  const badge = (style, filters, number, noun, verb) =>
    number &&
    el(`a.badge.${style}`, { href: taskLink(task, filters) }, format.plural(number, noun), verb);
  return [
    badge(
      "failed.solid",
      PROBLEMS.failed_subagent.filters,
      task.failed_subagents,
      "subagent",
      " failed",
    ),
    badge("failed", PROBLEMS.failed_call.filters, task.failed_calls, "call", " failed"),
    badge(
      "refused",
      PROBLEMS.refused_call.filters,
      task.refused_calls - task.invalid_calls,
      "call",
      " denied",
    ),
    badge("invalid", PROBLEMS.invalid_call.filters, task.invalid_calls, "call", " invalid"),
  ];
}

/** What can go wrong in a task, and the timeline filters that show it. */
export const PROBLEMS = {
  failed_subagent: { label: "A subagent failed", filters: { step: "agent", outcome: "failed" } },
  failed_call: { label: "A call failed", filters: { step: "tool", outcome: "failed" } },
  refused_call: { label: "A call was denied", filters: { step: "tool", outcome: "refused" } },
  invalid_call: { label: "A call was invalid", filters: { step: "tool", outcome: "invalid" } },
  blocked: { label: "A hook blocked it", filters: { outcome: "refused" } },
};

/** @param {import("../types.js").Session} session */
export function sessionFacts(session) {
  const { client, version, project, repository, branch, host, continues } = session;
  const facet = (name, text) =>
    el("a", { href: link("overview", { [name]: session[name] }), title: session[name] }, text);
  const earlier = continues && `Continues session ${format.shortId(continues)}`;
  return [
    repository
      ? facet("repository", format.folderName(repository))
      : project && facet("project", format.folderName(project)),
    branch && el("a", { href: link("overview", { repository, branch }) }, `branch ${branch}`),
    client && el("span", null, [client, version].join(" ")),
    host && el("span", null, "on ", facet("host", host)),
    earlier &&
      (session.continues_is_recorded
        ? el("a", { href: sessionLink(continues) }, earlier)
        : el("span", { title: continues }, `${earlier}, which is not in the record`)),
  ];
}

/** @param {import("../types.js").Totals} totals */
export function totalsLine(totals) {
  const figure = (value, label, title) =>
    el("p", { title }, el("strong", null, value), " ", el("span.muted", null, label));
  return el(
    "div.totals",
    null,
    figure(format.count(totals.tasks), totals.tasks === 1 ? "task" : "tasks"),
    totals.tasks && [
      figure(format.tokens(totals.tokens, totals.tokens_are_floor), "tokens"),
      figure(format.cost(totals), "estimated at list prices", format.ESTIMATE),
    ],
  );
}
