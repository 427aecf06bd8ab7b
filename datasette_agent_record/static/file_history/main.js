// A file's page: the tasks that changed it, latest first, each with its diffs.

import { activeFilters, dateFilter, unapplied } from "../lists/filters.js";
import { rowsOf } from "../lists/grid.js";
import { el, redraw, withCode } from "../shared/dom.js";
import { folderName, plural, shortId, time } from "../shared/format.js";
import { main, place, runPage, source } from "../shared/frame.js";
import { changed, currentQuery, FILTERS, filtered, taskLink } from "../shared/links.js";
import { diffBlock, fileNote, lineCounts } from "../trace/diff.js";

/** @typedef {import("../lists/grid.js").Row} Row */

const EDITS = 300;

const query = currentQuery();
const path = query.get("path");
const limit = Number(query.get("limit")) || EDITS;
const results = el("div.results");
/** Each task's element, kept so that a live page leaves open what was opened. */
const drawn = new Map();

/** @param {Row[]} edits One task's, latest first. @param {number} rank */
function taskChanges(edits, rank) {
  const [{ session, task, prompt, at, branch, repository }] = edits;
  const select = (edit) => taskLink({ session, task }, { view: "changes", select: edit.step_id });
  const diffs = el("div.diffs");
  const fold = el(
    "details",
    { ontoggle },
    el("summary", null, plural(edits.length, "edit")),
    diffs,
  );
  fold.open = rank === 0;

  async function ontoggle() {
    if (!fold.open || diffs.childElementCount) return;
    const { items = {}, absent } = await source
      .content({ task: { session, task } }, { kind: "diff" })
      .catch((error) => ({ items: {}, absent: error.message }));
    const blocks = edits.toReversed().flatMap((edit) => {
      const { files = [], absent: why } = items[edit.step_id] ?? {};
      const head = (file) =>
        el(
          "div.facts",
          null,
          el("a", { href: select(edit) }, time(edit.at, "exact")),
          fileNote(file),
          lineCounts(file),
        );
      const own = files.filter((file) => files.length === 1 || endAlike(file.path, edit.path));
      return why
        ? [el("p.muted", null, withCode(why))]
        : own.flatMap((file) => [head(file), diffBlock(file)]);
    });
    redraw(
      diffs,
      blocks.length ? blocks : el("p.muted", null, withCode(absent ?? "No diff was kept.")),
    );
  }
  const where = [repository && folderName(repository), branch].filter(Boolean).join(" · ");
  return el(
    "li.card",
    { "data-task": task },
    el("a.title", { href: select(edits.at(-1)) }, prompt?.trim() || `Task ${shortId(task)}`),
    el("div.facts", null, time(at, "day"), el("span", { title: repository }, where)),
    fold,
  );
}

/** A diff has the path as its client wrote it. @param {string} one @param {string} other */
function endAlike(one, other) {
  const [shorter, longer] = [one, other]
    .map((it) => `/${it.replaceAll("\\", "/")}`)
    .sort((a, b) => a.length - b.length);
  return longer.endsWith(shorter);
}

/** @param {import("../types.js").Report} report */
function draw(report) {
  place(folderName(path));
  const byTask = [...Map.groupBy(rowsOf(report), ({ session, task }) => `${session} ${task}`)];
  const tasks = byTask.map(([task, edits], rank) => {
    const key = `${task} ${edits.length}`;
    if (!drawn.has(key)) drawn.set(key, taskChanges(edits, rank));
    return drawn.get(key);
  });
  const size = `${report.has_more ? "The latest " : ""}${plural(report.rows.length, "edit")} in ${plural(tasks.length, "task")}`;
  redraw(
    results,
    activeFilters(query, { names: report.takes.filter((name) => FILTERS.includes(name)) }),
    unapplied(query, report.takes),
    el("div.facts", null, el("span", null, size), source.reportLinks(report, query)),
    tasks.length
      ? el("ul.history", null, tasks)
      : el("p.empty", null, "No task changed this file with a file tool."),
    report.has_more && el("a.button.more", { href: changed({ limit: limit * 4 }) }, "Show more"),
  );
  if (!results.isConnected)
    redraw(
      main,
      el("div.page-head", null, el("div", null, el("h1", null, path)), dateFilter(query)),
      results,
    );
}

if (path)
  runPage(
    () => source.report("file_history", new URLSearchParams([...query, ["limit", String(limit)]])),
    draw,
  );
else location.replace(filtered("files_changed"));
