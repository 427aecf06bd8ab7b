// A button that copies text.

import { el } from "./dom.js";

const COPIED_MS = 2000;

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
