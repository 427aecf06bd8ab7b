// The time axis, and the lines, folds and markers that run down from it.

import { el, percent, styled } from "../shared/dom.js";
import { duration } from "../shared/format.js";

const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];
const STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 15, 30].map((seconds) => seconds * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12, 24, 48, 168, 720].map((hours) => hours * HOUR),
];
const TICK_GAP_PX = 84;
const LABEL_PX = 62;
const MARK_PX = 4;

/** Exact, so that neighbouring ticks differ however far in the view is. @param {number} ms */
export function elapsed(ms) {
  const size = Math.abs(ms);
  const parts = [
    [Math.floor(size / HOUR), "h"],
    [Math.floor(size / MINUTE) % 60, "m"],
    [(size % MINUTE) / SECOND, "s"],
  ];
  const text = parts.flatMap(([number, unit]) => (number ? `${number}${unit}` : [])).join(" ");
  return `${ms < 0 ? "−" : ""}${text || "0"}`;
}

/** To the second. @param {number} ms */
export const roughly = (ms) => elapsed(Math.round(ms / SECOND) * SECOND);

/**
 * @param {import("./scale.js").View} view
 * @param {number} width In pixels.
 * @param {import("./model.js").Row[]} landmarks Messages, compactions and failures.
 * @returns {{labels: HTMLElement[], guides: HTMLElement[]}}
 */
export function axisParts(view, width, landmarks) {
  const { scale } = view;
  const [first, last] = [scale.toTime(view.from), scale.toTime(view.to)];
  const wanted = (scale.msPerUnit * (view.to - view.from) * TICK_GAP_PX) / width;
  const step = STEPS.find((ms) => ms >= wanted) ?? wanted;
  const inSight = scale.stretches.filter(({ start, end }) => end > first && start < last);
  const [labels, guides, taken] = [[], [], []];
  const at = (tag, x, text) => styled(el(tag, null, text), { left: percent(x) });
  function label(tag, x, text, left) {
    const fits = left + LABEL_PX / 2 <= width;
    if (!fits || taken.some((other) => Math.abs(other - left) < LABEL_PX)) return;
    taken.push(left);
    labels.push(at(tag, x, text));
  }

  for (const { start, end } of inSight.filter(({ isFold }) => isFold)) {
    const [from, to] = [Math.max(view.x(start), 0), Math.min(view.x(end), 1)];
    guides.push(styled(at("i.fold", from), { width: percent(to - from) }));
    const middle = Math.min(
      Math.max(((from + to) / 2) * width, LABEL_PX / 2),
      width - LABEL_PX / 2,
    );
    label("span.wait", middle / width, duration(end - start), middle - LABEL_PX / 2);
  }
  for (const { start, end } of inSight.filter(({ isFold }) => !isFold)) {
    const stop = Math.min(end, last);
    for (let ms = Math.ceil(Math.max(start, first) / step) * step; ms <= stop; ms += step) {
      const x = view.x(ms);
      guides.push(at("i.tick", x));
      label("span", x, elapsed(Math.round(ms)), x * width);
    }
  }
  const marked = new Set();
  for (const row of landmarks.filter(({ start }) => start >= first && start <= last)) {
    const x = view.x(row.start);
    const isFailure = row.step !== "message" && row.step !== "compact";
    const tag = isFailure ? "i.problem" : `i.landmark.${row.step}`;
    const spot = `${tag} ${Math.round((x * width) / MARK_PX)}`;
    if (!marked.has(spot)) (isFailure ? labels : guides).push(at(tag, x));
    marked.add(spot);
  }
  return { labels, guides };
}
