// Buttons and menus that several parts of the page use.

import { el } from "../shared/dom.js";
import { address, go } from "./address.js";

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

/** Why something could not be fetched. @param {Error} error @param {() => void} retry */
export const failure = (error, retry) =>
  el("p.note", { role: "alert" }, error.message, " ", plainButton("Try again", retry));
