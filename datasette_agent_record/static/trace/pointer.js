// The mouse, trackpad and touch: select, collapse, zoom and pan.

import { percent, styled } from "../shared/dom.js";

const DRAG_PX = 4;

/** @param {Event} event @param {string} selector */
const hits = ({ target }, selector) => /** @type {Element} */ (target).closest(selector);

/** @param {import("./timeline.js").Timeline} timeline */
export function listenForPointer(timeline) {
  const { ruler, waterfall, page } = timeline;
  function across({ clientX }) {
    const { left, width } = ruler.plot.getBoundingClientRect();
    return (clientX - left) / width;
  }

  let clicked = null;
  waterfall.element.addEventListener("click", (event) => {
    const row = page.model.byId.get(hits(event, ".line")?.id.slice("row-".length));
    const isTwisty = hits(event, "[aria-expanded] .twisty, .reads .who");
    clicked = isTwisty ? null : row;
    if (row && isTwisty) timeline.toggle(row);
    else if (row) page.jumpTo(row.id, null);
  });
  // The first click of two opens the panel, so the second may land on anything.
  addEventListener("mousedown", (event) => {
    if (event.detail !== 2 || !clicked) {
      clicked = null;
      return;
    }
    event.preventDefault();
    ruler.fit(clicked);
    addEventListener("click", (second) => second.stopPropagation(), { capture: true, once: true });
  });

  function jumpToTime(event) {
    const away = (row) => Math.abs(ruler.view.x(row.start) - across(event));
    const rows = page.matches.filter((row) => row.step !== "thinking");
    const nearest = rows.reduce((best, row) => (away(row) < away(best) ? row : best), rows[0]);
    if (nearest) page.jumpTo(nearest.id, null);
  }

  function onWheel(event) {
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (event.ctrlKey || event.metaKey) {
      const turn = Math.min(Math.max(event.deltaY, -40), 40);
      ruler.zoom(Math.exp(-turn / 100), Math.min(Math.max(across(event), 0), 1));
    } else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) {
      ruler.pan(sideways / ruler.plot.clientWidth);
    } else {
      return;
    }
    event.preventDefault();
  }
  for (const element of [waterfall.element, ruler.plot]) {
    element.addEventListener("wheel", onWheel, { passive: false });
  }

  onDrag(waterfall.element, ".track", {
    moved: (_start, last, now) => ruler.pan(across(last) - across(now)),
  });
  const range = (...events) => events.map(across).sort((one, other) => one - other);
  onDrag(ruler.plot, ".plot", {
    moved(start, _last, now) {
      const [from, to] = range(start, now);
      styled(ruler.brush, { left: percent(from), width: percent(to - from) }).hidden = false;
    },
    ended(start, end) {
      ruler.brush.hidden = true;
      if (end.type === "pointerup") ruler.look(...range(start, end));
    },
    tapped: jumpToTime,
  });
}

/**
 * A press that moves sideways. Capturing the pointer only then leaves a plain click its target.
 * @param {HTMLElement} element
 * @param {string} handle
 * @param {object} listeners
 * @param {(start: PointerEvent, last: PointerEvent, now: PointerEvent) => void} listeners.moved
 * @param {(start: PointerEvent, end: PointerEvent) => void} [listeners.ended]
 * @param {(event: PointerEvent) => void} [listeners.tapped] For a press that did not move.
 */
function onDrag(element, handle, { moved, ended, tapped }) {
  let [start, last] = [null, null];
  element.addEventListener("pointerdown", (event) => {
    [start, last] = [event.button === 0 && hits(event, handle) ? event : null, null];
  });
  element.addEventListener("pointermove", (event) => {
    if (!start || !event.buttons) return;
    if (!last && Math.abs(event.clientX - start.clientX) < DRAG_PX) return;
    element.setPointerCapture(event.pointerId);
    moved(start, last ?? start, event);
    last = event;
  });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    element.addEventListener(type, (event) => {
      if (last) ended?.(start, event);
      else if (start && type === "pointerup") tapped?.(event);
      [start, last] = [null, null];
    });
  }
}
