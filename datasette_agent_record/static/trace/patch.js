// Redrawing only what changed, so that a live update leaves scrolling, focus and selected text alone.

/** @type {WeakMap<Element, Map<string, HTMLElement>>} */
const drawnIn = new WeakMap();

/**
 * @typedef {[key: string, build: () => HTMLElement]} Part Two parts with one key look the same.
 *
 * @param {HTMLElement} parent
 * @param {(Part | false | null | undefined)[]} parts
 * @returns {Map<string, HTMLElement>} The children, by key.
 */
export function patch(parent, parts) {
  const wanted = new Map(parts.filter((it) => Array.isArray(it)));
  const drawn = drawnIn.get(parent) ?? new Map();
  drawnIn.set(parent, drawn);
  for (const [key, element] of drawn) {
    if (wanted.has(key)) continue;
    element.remove();
    drawn.delete(key);
  }
  let next = parent.firstChild;
  for (const [key, build] of wanted) {
    const element = drawn.get(key) ?? build();
    drawn.set(key, element);
    if (element === next) next = next.nextSibling;
    else parent.insertBefore(element, next);
  }
  return drawn;
}

/** A part that is cheap to build, and is its own key. @param {HTMLElement | null} element @returns {Part} */
export const asDrawn = (element) => element && [element.outerHTML, () => element];

/**
 * A part that is built again only when its data differs.
 * @template Data
 * @param {(data: Data) => HTMLElement} build
 * @param {Data} data
 * @returns {Part}
 */
export const from = (build, data) => [build.name + JSON.stringify(data), () => build(data)];

/** A function that says whether its arguments differ from those of its last call. */
export function changeDetector() {
  let last = [];
  return (...now) => {
    const hasChanged = now.length !== last.length || now.some((it, index) => it !== last[index]);
    last = now;
    return hasChanged;
  };
}
