// The task page.

import { el, redraw } from "../shared/dom.js";
import { main, place, runPage } from "../shared/frame.js";
import { sessionLink } from "../shared/links.js";
import { sessionTitle, taskTitle } from "../shared/tasks.js";
import { address, amend, here, onAddress } from "./address.js";
import { keepMarked } from "./find.js";
import { drawHeader, openPrompt } from "./header.js";
import { listenForKeys } from "./keys.js";
import { loadTask, makeModel } from "./model.js";
import { TaskPage } from "./page.js";

const summary = el("div.summary");
const page = new TaskPage();
keepMarked(main);
listenForKeys(page);

/** @param {Awaited<ReturnType<typeof loadTask>>} loaded */
async function draw(loaded) {
  const model = makeModel(loaded);
  const { session, task, subagent } = model.trace;
  const isFirst = !summary.isConnected;
  if (!isFirst && !isAsked(model)) return;
  // Stay on this task, even when a later one begins or the prefix stops being the only match.
  amend({ session: subagent ?? session.id, task: !subagent && task.task });
  place(taskTitle(task).slice(0, 80), [sessionTitle(session), sessionLink(session.id)]);

  const at = address().get("at");
  const message = at && messageAt(model, at);
  if (at) amend({ at: null, select: message?.id });
  await page.show(model, () => {
    drawHeader(summary, model, page);
    if (isFirst) redraw(main, summary, page.element);
    if (at && !message) openPrompt(summary);
  });
  if (isFirst) await page.reveal();
}

/** @param {import("./model.js").Model} model */
const isAsked = ({ trace }) => Boolean(trace.subagent) || trace.task.task === address().get("task");

/** A search result knows a follow-up message only by its time. @param {import("./model.js").Model} model */
function messageAt({ trace, rows }, at) {
  const start = Date.parse(at) - Date.parse(trace.task.at);
  return rows.find((row) => row.step === "message" && row.start === start);
}

// The conversation runs on into later tasks, and selecting a step there makes its task the page's.
onAddress(() => {
  if (page.model && !isAsked(page.model))
    loadTask(address()).then(draw, () => location.assign(here()));
});

function load() {
  page.conversation.followLastTask();
  return loadTask(address());
}

runPage(load, draw);
