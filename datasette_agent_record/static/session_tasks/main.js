// The session page: its tasks, latest last.

import { copyButton } from "../shared/copy.js";
import { el, redraw } from "../shared/dom.js";
import { time } from "../shared/format.js";
import { main, place, runPage, source } from "../shared/frame.js";
import { gapNotes } from "../shared/gaps.js";
import { currentQuery } from "../shared/links.js";
import { sessionFacts, sessionTitle, taskTable, totalsLine } from "../shared/tasks.js";

/** @param {import("../types.js").SessionPage} page */
function draw({ session, totals, tasks, gaps, resume }) {
  place(sessionTitle(session));
  const facts = [session.at && time(session.at, "full"), sessionFacts(session)];
  const copy =
    resume &&
    el(
      "span",
      { title: resume },
      copyButton("Copy resume command", () => resume),
    );
  redraw(
    main,
    el("div.page-head", null, el("div", null, el("h1", null, sessionTitle(session))), copy),
    el("div.facts", null, facts, el("code", null, session.id)),
    totalsLine(totals),
    gapNotes(gaps),
    tasks.length
      ? taskTable(tasks, { inSession: true })
      : el("p.empty", null, "This session has no task: nothing was asked or done in it."),
  );
}

runPage(() => source.session(currentQuery()), draw);
