// Building elements. A string child always becomes a text node, so no text is ever markup.

/** @typedef {Node | string | number | null | undefined | false | Child[]} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name | `${Name}.${string}`} tag With any classes, as "span.badge.failed".
 * @param {Record<string, unknown> | null} [attributes] Those named "on..." are listeners.
 * @param {...Child} children
 */
export function el(tag, attributes, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(/** @type {Name} */ (name));
  if (classes.length) element.className = classes.join(" ");
  for (const key in attributes) {
    const value = attributes[key];
    if (value instanceof Function) element.addEventListener(key.slice(2), (it) => value(it));
    else if (value != null) element.setAttribute(key, String(value));
  }
  element.append(...present(children));
  return element;
}

/** @param {Child} child @returns {(Node | string)[]} */
function present(child) {
  if (Array.isArray(child)) return child.flatMap(present);
  return child ? [child instanceof Node ? child : String(child)] : [];
}

/** One of our own sentences, with its `commands` set as code. @param {string | null} sentence */
export const withCode = (sentence) =>
  sentence?.split("`").map((part, index) => (index % 2 ? el("code", null, part) : part));

/**
 * Set CSS properties through the CSSOM, which a strict Content-Security-Policy allows.
 * @template {HTMLElement | SVGElement} Styled
 * @param {Styled} element
 * @param {Record<string, string | number>} properties
 */
export function styled(element, properties) {
  for (const name in properties) element.style.setProperty(name, String(properties[name]));
  return element;
}

/** As the styles have it. */
export const isPhone = () => matchMedia("(width < 720px)").matches;

/** @param {number} fraction */
export const percent = (fraction) => `${(fraction * 100).toFixed(3)}%`;

/**
 * Replace an element's content, keeping the keyboard where it was.
 * @param {HTMLElement} parent
 * @param {...Child} children
 */
export function redraw(parent, ...children) {
  const controls = () =>
    /** @type {HTMLElement[]} */ ([...parent.querySelectorAll("a, button, summary")]);
  const focused = controls().findIndex((it) => it.isSameNode(document.activeElement));
  parent.replaceChildren(...present(children));
  if (focused >= 0) controls()[focused]?.focus({ preventScroll: true });
}

/** What the reader has opened stays open when a live page is drawn again. */
const opened = new Set();

/**
 * @param {string} key
 * @param {Child} summary
 * @param {...Child} children
 */
export function disclosure(key, summary, ...children) {
  const ontoggle = (event) => (event.target.open ? opened.add(key) : opened.delete(key));
  const open = opened.has(key) ? "" : null;
  return el("details", { open, ontoggle }, el("summary", null, summary), children);
}

/**
 * An element cut to a few lines, with a button to show the rest when there is more.
 * @param {string} key
 * @param {HTMLElement} element
 */
export function clamped(key, element) {
  const onclick = () => {
    if (!opened.delete(key)) opened.add(key);
    show();
  };
  const button = el("button.plain", { type: "button", hidden: "", onclick });
  function show() {
    element.classList.toggle("clamped", !opened.has(key));
    button.textContent = opened.has(key) ? "Less" : "More";
    button.ariaLabel = `${button.textContent} of the ${key}`;
  }
  show();
  new ResizeObserver(() => {
    button.hidden = !opened.has(key) && element.scrollHeight <= element.clientHeight + 1;
  }).observe(element);
  return el(`div.clamp.${key}`, null, element, button);
}

/**
 * A definition list of the pairs that have a value.
 * @param {string} className
 * @param {Child[][]} pairs
 */
export function definitions(className, pairs) {
  const filled = pairs.filter(([, value]) => value);
  const pair = ([term, value]) => el("div", null, el("dt", null, term), el("dd", null, value));
  return el(`dl.${className}`, null, filled.map(pair));
}
