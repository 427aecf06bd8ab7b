// The published tasks that an address's filters leave, as api/pages/overview.py narrows the record's.

import { RequestError } from "../shared/errors.js";
import { inRange } from "./dates.js";
import { contents, file } from "./files.js";
import { resolveSession } from "./prefixes.js";

export const key = ({ session, task }) => `${session} ${task}`;

/**
 * `narrow` gives places in the index, under every filter but the one that it is given.
 * @param {URLSearchParams} query
 * @param {Set<string>} [found] The keys of the tasks that a search found.
 */
export async function narrowing(query, found) {
  const isInRange = inRange(query);
  const site = await contents();
  const index = await file(site.index);
  const given = (name) => query.getAll(name).filter(Boolean);
  const fitting = (facet) => {
    const paths = index.facets[facet].map(([path]) => path);
    return given(facet).flatMap((name) => projectsNamed(name, paths));
  };
  if (given("project").length && site.text === "none") {
    const cause = "This site was published with no text, so projects were withheld.";
    throw new RequestError({ code: "withheld", cause, fix: "Choose by session or date." });
  }
  const sessions = await Promise.all(given("session").map(resolveSession));
  const meant = {
    session: sessions.map(({ root }) => root),
    project: fitting("project"),
    repository: fitting("repository"),
  };
  const isWanted = (name, value) => (meant[name] ?? given(name)).includes(value);
  const candidates = [...index.tasks.keys()].filter((place) => {
    const task = index.tasks[place];
    return (!found || found.has(key(task))) && isInRange(task.at);
  });

  /** @param {string} [except] @returns {number[]} */
  function narrow(except) {
    let places = candidates;
    for (const [name, values] of Object.entries(index.facets)) {
      if (name === except || !given(name).length) continue;
      const named = values.filter(([value]) => isWanted(name, value));
      const allowed = new Set(named.flatMap(([, its]) => its));
      places = places.filter((place) => allowed.has(place));
    }
    return places;
  }

  /** @type {import("../types.js").TaskSummary[]} */
  const tasks = narrow().map((place) => index.tasks[place]);
  return { index, tasks, narrow, isWanted };
}

/** The rule of api/sql/parts/fitting.sql. @param {string} given @param {string[]} paths */
function projectsNamed(given, paths) {
  const plain = (path) => path.replaceAll("\\", "/").replace(/\/+$/, "");
  const name = plain(given);
  const fitting = (fits) => paths.filter((path) => fits(plain(path)));
  // A link made on the server has the whole path, where the site has ~ for the home.
  const underHome = fitting((path) => /^~./.test(path) && name.endsWith(path.slice(1)));
  const found = [
    fitting((path) => path === name),
    fitting((path) => path.endsWith(name.replace(/^\/*/, "/"))),
    fitting((path) => path.includes(given.replaceAll("\\", "/"))),
  ].find(({ length }) => length);
  return found ?? underHome.sort((one, other) => other.length - one.length).slice(0, 1);
}
