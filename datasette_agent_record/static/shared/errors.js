// A request that cannot be met, and the page that says so.

import { el } from "./dom.js";
import { time } from "./format.js";
import { changed, link } from "./links.js";

export class RequestError extends Error {
  /**
   * @param {{code: string, cause: string, fix: string, choices?: Choice[]}} error
   * @typedef {{id: string, at: string | null, title: string | null}} Choice
   */
  constructor({ code, cause, fix, choices }) {
    super(cause);
    this.code = code;
    this.fix = fix;
    this.choices = choices ?? [];
  }
}

/**
 * Only an answer that is ok, or an error in JSON, comes back.
 * @param {Promise<Response>} asked
 */
export async function answer(asked) {
  const response = await asked.catch(() => null);
  if (response?.ok || response?.status === 400) return response;
  if (response?.status === 403) {
    const cause = "You are not signed in as someone who may see this.";
    throw new RequestError({ code: "forbidden", cause, fix: "Reload the page to sign in." });
  }
  throw new RequestError({
    code: "unavailable",
    cause: response
      ? `The server answered ${response.status} ${response.statusText}.`
      : "The server could not be reached.",
    fix: "Try again in a moment.",
  });
}

/** @param {RequestError} error */
export function errorView({ code, message, fix, choices }) {
  const parameter = code.endsWith("_task") ? "task" : "session";
  function choice({ id, at, title }) {
    const facts = el("span.facts", null, el("code", null, id), at && time(at, "day"));
    return el(
      "li",
      null,
      el("a", { href: changed({ [parameter]: id }) }, el("span.what", null, title), facts),
    );
  }
  return el(
    "section.notice",
    { role: "alert", "data-error": code },
    el("h1", null, choices.length ? `Which ${parameter}?` : "Nothing to show"),
    el("p", null, message),
    choices.length ? el("ul.choices", null, choices.map(choice)) : el("p.muted", null, fix),
    el("p", null, el("a", { href: link("overview") }, "Go to the overview")),
  );
}
