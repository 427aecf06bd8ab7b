// Buttons and menus that several parts of the page use.

import { el } from "../shared/dom.js";
import { address, go } from "./address.js";

const COPIED_MS = 2000;

/** @param {string} text @param {() => void} onclick @param {string} [title] */
export function button(text, onclick, title) {
  const isSymbol = text.length === 1;
  return el(
    "button",
    { type: "button", onclick, title, "aria-label": isSymbol ? title : null },
    text,
  );
}

/** One that looks like a link. @param {import("../shared/dom.js").Child} text @param {(event: Event) => void} onclick */
export const plainButton = (text, onclick) => el("button.plain", { type: "button", onclick }, text);

/**
 * A choice that lives in one parameter of the address.
 * @param {string} name
 * @param {string} label
 * @param {Record<string, string>} choices
 * @param {import("../shared/links.js").Parameters} [also] What else a choice changes.
 */
export function menu(name, label, choices, also) {
  const element = el(
    "select",
    { "aria-label": label, onchange: () => go({ [name]: element.value, ...also }) },
    Object.entries(choices).map(([value, text]) => el("option", { value }, text)),
  );
  function show() {
    element.value = Object.hasOwn(choices, address().get(name)) ? address().get(name) : "";
  }
  return { element, show };
}

/** @param {string} label @param {() => string} text */
export function copyButton(label, text) {
  async function onclick() {
    try {
      await navigator.clipboard.writeText(text());
      element.textContent = "Copied";
      setTimeout(() => element.replaceChildren(label), COPIED_MS);
    } catch {
      // The clipboard is closed to pages served over plain HTTP, so offer the text to copy by hand.
      const onblur = () => field.replaceWith(element);
      const field = el(
        "textarea.copy",
        { readonly: "", rows: 1, "aria-label": label, onblur },
        text(),
      );
      element.replaceWith(field);
      field.select();
    }
  }
  const element = el("button.copy", { type: "button", "aria-live": "polite", onclick }, label);
  return element;
}

/** Why something could not be fetched. @param {Error} error @param {() => void} retry */
export const failure = (error, retry) =>
  el("p.note", { role: "alert" }, error.message, " ", plainButton("Try again", retry));
