// Tasks and tokens by day. Each day is a link to its tasks.

import { DAY_MS, isoDay } from "../lists/filters.js";
import { el, percent, styled } from "../shared/dom.js";
import * as format from "../shared/format.js";
import { changed } from "../shared/links.js";

const FEWEST_DAYS = 14;
const MOST_DAYS = 90;

const dayFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const dayName = (day) => dayFormat.format(new Date(day));

/** @param {Record<string, import("../types.js").Totals>} days @param {string} tz */
export function dayCharts(days, tz) {
  const known = Object.keys(days).sort();
  const last = Date.parse(known.at(-1));
  const span = (last - Date.parse(known[0])) / DAY_MS + 1;
  const length = Math.min(Math.max(span, FEWEST_DAYS), MOST_DAYS);
  const shown = Array.from({ length }, (_, day) => isoDay(last - (length - 1 - day) * DAY_MS));

  function chart(figure, title, describe) {
    const height = (day) => days[day]?.[figure] ?? 0;
    const peak = shown.reduce(
      (most, day) => (height(day) > height(most) ? day : most),
      known.at(-1),
    );
    const bars = shown.map((day) => {
      if (!days[day]) return el("span");
      const label = `${dayName(day)}: ${describe(days[day])}, ${format.cost(days[day])}`;
      const bar = styled(el("i"), { height: percent(height(day) / (height(peak) || 1)) });
      const href = changed({ since: day, until: day, tz });
      // One chart is enough for the keyboard: both lead to the same days.
      const tabindex = figure === "tasks" ? null : -1;
      return el("a", { href, title: label, "aria-label": label, tabindex }, bar);
    });
    const ends = [shown[0], shown.at(-1)].map((day) => el("span", null, dayName(day)));
    const most = el("span.muted", null, `peak ${describe(days[peak])}`);
    return el(
      `section.card.days.${figure}`,
      null,
      el(
        "div.spread",
        null,
        el(
          "h2",
          { title: `By the day on which a task began, in ${tz}` },
          title,
          span > length && `, last ${length}`,
        ),
        most,
      ),
      el("div.bars", null, bars),
      el("div.spread.muted", null, ends),
    );
  }
  return el(
    "div.charts",
    null,
    chart("tasks", "Tasks by day", (day) => format.plural(day.tasks, "task")),
    chart(
      "tokens",
      "Tokens by day",
      (day) => `${format.tokens(day.tokens, day.tokens_are_floor)} tokens`,
    ),
  );
}
